"""Reading what people type: files as editors save them, and names as they get misspelt."""

import codecs
import difflib
from collections.abc import Iterable


def decode_text(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a BOM, or else Windows-1252; any line ending."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists the first few."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1)
    if close:
        return f"Did you mean {by_folded[close[0]]}?"
    names = list(by_folded.values())
    return f"Known: {', '.join(names[:15])}{', …' if len(names) > 15 else '.'}" if names else ""
