"""A class list, as a spreadsheet saves it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from arena_sdk._text import NotText, decode_text
from referee.errors import InputError
from referee.limits import MB
from referee.text import clean_name, name_key

MAX_SIZE = 10 * MB
MAX_ROWS = 20_000
_SEPARATORS = ",;\t|"
# Headings without their case, spaces and punctuation. The first group that is present is used.
_USERNAME = ("username", "user", "login", "loginid", "userid", "netid", "handle")
_NAME = ("name", "fullname", "student", "studentname", "displayname")
_FIRST = ("firstname", "first", "givenname", "forename")
_LAST = ("lastname", "last", "surname", "familyname")
_EMAIL = ("email", "emailaddress", "mail")
_ID = ("id", "studentid", "studentnumber", "idnumber")
_HEADINGS = {*_USERNAME, *_NAME, *_FIRST, *_LAST, *_EMAIL, *_ID}
_TOTALS = ("total", "totals", "grandtotal")
_TITLE_ROWS = 5

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Roster:
    # Each name, with its email address or "".
    people: dict[str, str]
    source: str


def read_roster(path: Path, column: str | None = None) -> Roster:
    """`column` is a heading, or a number from 1."""
    rows = _rows(_text(path), path)
    headings, rows = _split_heading(rows, column)
    if rows and _plain(rows[-1][1][0]) in _TOTALS:
        rows.pop()
    if not rows:
        raise InputError(f"{path} has no names in it.")
    columns = _name_columns(headings, rows, column, path)
    email = _find(headings, _EMAIL)
    people: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, cells in rows:
        where = f"{path}, line {line}"
        if headings and len(cells) > len(headings):
            raise InputError(f"{where} has more cells than there are headings. Quote its commas.")
        try:
            name = clean_name(" ".join(_cell(cells, index) for index in columns), "user")
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        if (earlier := lines.setdefault(name_key(name), line)) != line:
            raise InputError(
                f"{where} has {name}, as line {earlier} does. If they are two people, choose a "
                "column that tells them apart with --column. If not, delete one of the rows."
            )
        people[name] = "" if email is None else _cell(cells, email)
    source = " and ".join(headings[i] if headings else f"column {i + 1}" for i in columns)
    return Roster(people, source)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_SIZE:
        raise InputError(f"{path} is larger than {MAX_SIZE // MB} MB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook. Save it as CSV first.")
    try:
        return decode_text(data)
    except NotText as error:
        raise InputError(f"{path} {error}") from None


def _rows(text: str, path: Path) -> list[Row]:
    """Split by the separator that gives the most rows more than one cell."""
    separators = _SEPARATORS
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):
        separators, text = hint[1], text[hint.end() :]
    splits, failure = [], None
    for separator in separators:
        try:
            splits.append(_split(text, separator))
        except (csv.Error, ValueError) as error:
            failure = failure or error
    if not splits:
        raise InputError(f"{path} cannot be read as CSV: {failure}. Look for a stray quote.")
    rows = max(splits, key=lambda rows: (_heading_count(rows), sum(len(c) > 1 for _, c in rows)))
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS:,} rows.")
    for _, cells in rows:
        while not cells[-1]:
            cells.pop()
    return rows


def _split(text: str, separator: str) -> list[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    for raw in reader:
        if any(cells := [" ".join(cell.split()) for cell in raw]):
            rows.append((reader.line_num, cells))
        if len(rows) > MAX_ROWS:
            break
    return rows


def _heading_count(rows: list[Row]) -> int:
    counts = (sum(_plain(cell) in _HEADINGS for cell in cells) for _, cells in rows[:_TITLE_ROWS])
    return max(counts, default=0)


def _split_heading(rows: list[Row], column: str | None) -> tuple[list[str], list[Row]]:
    known = _HEADINGS | ({_plain(column)} if column and not column.isdecimal() else set())
    for index, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        # Only a row that is wider than those above it can be the heading under a title.
        is_widest = all(len(above) < len(cells) for _, above in rows[:index])
        if is_widest and any(_plain(cell) in known for cell in cells):
            return cells, rows[index + 1 :]
    return [], rows


def _name_columns(
    headings: list[str], rows: list[Row], column: str | None, path: Path
) -> list[int]:
    if column and column.isdecimal() and 1 <= int(column[:6]) <= len(headings or rows[0][1]):
        return [int(column) - 1]
    choices: list[list[tuple[str, ...]]] = (
        [[(_plain(column),)]]
        if column
        else [[_USERNAME], [_NAME], [_FIRST, _LAST], [_EMAIL], [_ID], [_FIRST], [_LAST]]
    )
    for groups in choices:
        found = [index for group in groups if (index := _find(headings, group)) is not None]
        if len(found) == len(groups):
            return found
    if not column and all(len(cells) == 1 for _, cells in rows):
        return [0]
    first_row = ", ".join(f"{cell:.40}" for cell in (headings or rows[0][1])[:12])
    problem = f"has no column {column!r}" if column else "does not say which column holds the names"
    raise InputError(
        f"{path} {problem}. It begins: {first_row}. Give a heading or a number as --column."
    )


def _find(headings: list[str], group: tuple[str, ...]) -> int | None:
    plain = list(map(_plain, headings))
    return next((plain.index(word) for word in group if word in plain), None)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""
