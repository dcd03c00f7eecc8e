"""The ways in which a roster's bytes can plausibly be read as text."""

from arena_sdk._text import NotText, readings
from referee.common.errors import InputError
from referee.contest.people.roster_file import RosterFile

# What spreadsheets save besides Unicode. Of two that read a file alike, the first is named.
LEGACY = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp949": "Korean",
    "cp950": "Traditional Chinese",
    "mac_roman": "Western European, from a Mac",
}
# A reading is plausible if it is at most this much messier than the best.
_MESS_MARGIN = 0.15


def plausible_texts(file: RosterFile) -> dict[str, str]:
    """Decode the file in each plausible encoding. Unicode, or a given one, leaves only one."""
    if file.encoding:
        return {file.encoding: _decode(file, file.encoding)}
    try:
        found = readings(file.data, LEGACY)
    except NotText as error:
        raise InputError(f"{file.filename} {error}") from None
    if (best := found[0]).encoding not in LEGACY:
        return {"UTF-8" if best.encoding == "utf_8" else "UTF-16": best.text}
    found = [each for each in found if each.encoding in LEGACY]
    most = min(each.mess for each in found) + _MESS_MARGIN
    encodings = {each.text: each.encoding for each in reversed(found) if each.mess <= most}
    return {each.encoding: each.text for each in found if encodings.get(each.text) == each.encoding}


def _decode(file: RosterFile, encoding: str) -> str:
    try:
        return file.data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{file.filename} is not in the encoding {encoding}.") from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r:.40}. Some are: utf-8, cp1250, cp1251, gbk."
        ) from None
