"""Reading what people type: files as editors save them, and names as they get misspelt."""

import difflib
import math
import tomllib
from collections.abc import Iterable
from typing import Any, NamedTuple


class NotText(ValueError):
    """The error for a file that is not text. Its message is worded to follow the file's name."""


class Reading(NamedTuple):
    encoding: str
    text: str
    # How unlike real text charset-normalizer finds it, from 0.
    mess: float


def decode_text(data: bytes) -> str:
    """Decode UTF-8 or UTF-16 (BOM or not), or else Windows-1252, and normalise line endings."""
    # Latin-1 has every byte, so that a comment in some other encoding does no harm.
    return readings(data, ("cp1252", "latin_1"))[0].text


def readings(data: bytes, legacy: Iterable[str]) -> list[Reading]:
    """List each way to decode `data`, as Unicode or in a `legacy` encoding, the best first."""
    from charset_normalizer import from_bytes

    # The lowest wins. On a short file the library's own ranking can take UTF-8 for Windows-1252.
    ranks = {encoding: rank for rank, encoding in enumerate(["utf_8", "utf_16", *legacy])}
    ranks |= dict.fromkeys(("utf_16_le", "utf_16_be"), len(ranks))
    matches = from_bytes(
        data, cp_isolation=list(ranks), threshold=math.inf, preemptive_behaviour=False
    )
    found = [each for m in matches for each in (m, *m.submatch) if "\0" not in str(each)]
    # A stray NUL leaves only UTF-16, in which the lines would run together as nonsense.
    lines = data.count(b"\n")
    found = [each for each in found if each.bom or str(each).count("\n") >= 0.9 * lines]
    if not found:
        raise NotText("is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    found.sort(key=lambda match: (ranks[match.encoding], len(match.output())))
    return [Reading(each.encoding, _tidy(str(each)), each.chaos) for each in found]


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML. If it was copied with the fence of a Markdown code block, the error says so."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        if any(line.lstrip().startswith("```") for line in text.splitlines()):
            raise ValueError("lines that start with ``` are Markdown, so delete them") from None
        raise


def suggest(word: str, known: Iterable[str]) -> str:
    """Write a sentence that offers the nearest known word, or else lists the first few."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1)
    if close:
        return f"Did you mean {by_folded[close[0]]}?"
    names = list(by_folded.values())
    return f"Known: {', '.join(names[:15])}{', …' if len(names) > 15 else '.'}" if names else ""
