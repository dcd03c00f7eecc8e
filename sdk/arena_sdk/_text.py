"""Reading what people type: files as editors save them, and names as they get misspelt."""

import difflib
import math
from collections.abc import Iterable

# The lowest wins. On a short file the library's own ranking can take UTF-8 for Windows-1252.
# Latin-1 has every byte, so that a comment in some other encoding does no harm.
_PREFERENCE = {"utf_8": 0, "utf_16": 0, "cp1252": 1, "latin_1": 2, "utf_16_le": 3, "utf_16_be": 3}


class NotText(ValueError):
    """The message follows the file's name."""


def decode_text(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a BOM, or else Windows-1252; any line ending."""
    return decode_with_encoding(data)[0]


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """The text as `decode_text` gives it, and the encoding that it was read in."""
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data, cp_isolation=list(_PREFERENCE), threshold=math.inf, preemptive_behaviour=False
    )
    readings = [each for m in matches for each in (m, *m.submatch) if "\0" not in str(each)]
    # A stray NUL leaves only UTF-16, in which the lines would run together as nonsense.
    lines = data.count(b"\n")
    readings = [each for each in readings if each.bom or str(each).count("\n") >= 0.9 * lines]
    if not readings:
        raise NotText("is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    best = min(readings, key=lambda match: (_PREFERENCE[match.encoding], len(match.output())))
    text = str(best).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return text, best.encoding


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists the first few."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1)
    if close:
        return f"Did you mean {by_folded[close[0]]}?"
    names = list(by_folded.values())
    return f"Known: {', '.join(names[:15])}{', …' if len(names) > 15 else '.'}" if names else ""
