"""Which row of a roster is its heading, and which column holds what."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from referee.common.errors import InputError
from referee.contest.course_systems.known import respelled, systems_with
from referee.contest.course_systems.system import CourseSystem
from referee.contest.people.headings import TITLE_ROWS, USERNAMES, count_known, find_fields, plain
from referee.contest.people.roster_file import RosterFile
from referee.contest.people.sheet import Row
from referee.contest.people.typed_lists import ADDED_LINE
from referee.contest.person import IDENTIFIERS

_NAME_FIELDS = ("name", "first_name", "preferred_name", "last_name")


@dataclass(frozen=True)
class Layout:
    # The rows above the heading, the heading if there is one, and the rows below.
    title: list[Row]
    heading: Row | None
    body: list[Row]
    # One for each column, and each different.
    headings: list[str]
    # By field, as in `headings.find_fields`. "user_name" is a column that names the users.
    fields: dict[str, int]
    # The course system that exported it, if its headings show that.
    system: CourseSystem | None


class _Shape(NamedTuple):
    """What a cell looks like. A heading seldom looks like the cells below it."""

    is_email: bool
    has_digit: bool
    has_space: bool
    is_capitalised: bool

    @classmethod
    def of(cls, cell: str) -> "_Shape":
        last_word = cell.rpartition(" ")[2]
        return cls("@" in cell, bool(re.search(r"\d", cell)), " " in cell, last_word[:1].isupper())


def find_layout(rows: list[Row], file: RosterFile) -> Layout:
    lacks_heading = file.has_heading is False and rows[0].line != ADDED_LINE
    index = None if lacks_heading else _known_heading(rows, file)
    if index is None and (
        file.has_heading or (file.has_heading is None and _is_heading(rows, file))
    ):
        index = 0
    heading = None if index is None else rows[index]
    title, body = ([], rows) if index is None else (rows[:index], rows[index + 1 :])
    cells = respelled(heading.cells if heading else [])
    headings = _distinct(cells, max(len(row.cells) for row in [heading or body[0], *body]))
    fields = find_fields(cells)
    system = next(iter(systems_with(cells)), None)
    if system and system.correct_fields:
        system.correct_fields(fields, cells, [row.cells for row in body])
    if _counts_rows(body, fields.get("student_id")):
        headings[fields.pop("student_id")] += " (row number)"
    if file.team_column:
        fields["team"] = _column(file.team_column, headings, rows[index or 0], file)
    if not fields.keys() & {*_NAME_FIELDS, *IDENTIFIERS}:
        fields |= _emails(body, len(headings))
    fields |= _naming(fields, headings, rows[index or 0], file)
    return Layout(title, heading, body, headings, fields, system)


def _known_heading(rows: list[Row], file: RosterFile) -> int | None:
    """The first of the top rows that has the most headings that are known, or were given."""
    given = {
        plain(each) for each in (file.column, file.team_column) if each and not each.isdecimal()
    }
    counts = [
        count_known(row.cells) + sum(plain(cell) in given for cell in row.cells)
        for row in rows[:TITLE_ROWS]
    ]
    index = counts.index(max(counts))
    # A single such word lower down in a table is a value, such as the role Student.
    is_in_table = any(len(row.cells) >= max(len(rows[index].cells), 2) for row in rows[:index])
    return index if counts[index] >= (2 if is_in_table else 1) else None


def _is_heading(rows: list[Row], file: RosterFile) -> bool:
    """Whether the first row is a heading, though it has no word that is known."""
    first, below = rows[0], rows[1:200]
    is_odd = False
    for index, cell in enumerate(first.cells):
        shape, others = _Shape.of(cell), [_Shape.of(r.cell(index)) for r in below if r.cell(index)]
        if shape.is_email:
            return False
        if others and all(other.is_email for other in others):
            return True
        is_odd |= bool(others) and any(
            all(other[trait] and not shape[trait] for other in others)
            or (len(others) > 1 and all(shape[trait] and not other[trait] for other in others))
            for trait in range(len(shape))
        )
    if is_odd:
        raise InputError(
            f"{file.filename} begins with {_begins(first)}, which is unlike the rows below it. "
            "Say whether that is a heading or a person.",
            field="has_heading",
        )
    return False


def _distinct(cells: list[str], width: int) -> list[str]:
    seen: Counter[str] = Counter()
    headings = []
    for index in range(width):
        text = (cells[index] if index < len(cells) else "") or f"column {index + 1}"
        seen[text] += 1
        headings.append(text if seen[text] == 1 else f"{text} #{seen[text]}")
    return headings


def _counts_rows(body: list[Row], index: int | None) -> bool:
    """Ids that run 1, 2, 3 would be other people's in the next file."""
    ids = [cell for row in body if (cell := row.cell(index)).isdecimal()]
    return bool(ids) and ids == [str(number) for number in range(1, len(ids) + 1)]


def _emails(body: list[Row], width: int) -> dict[str, int]:
    """The one column that holds nothing but email addresses, if there is one."""
    columns = [i for i in range(width) if body and all("@" in row.cell(i) for row in body)]
    return {"email": columns[0]} if len(columns) == 1 else {}


def _naming(
    fields: dict[str, int], headings: list[str], first: Row, file: RosterFile
) -> dict[str, int]:
    """The fields that it takes to name the users."""
    has_names = bool(fields.keys() & set(_NAME_FIELDS))
    if file.column:
        index = _column(file.column, headings, first, file)
        return {"user_name": index} | (
            {} if has_names or index in fields.values() else {"name": index}
        )
    plains = list(map(plain, headings))
    if username := next((word for word in USERNAMES if word in plains), None):
        return {"user_name": plains.index(username)}
    if has_names or (count_known(headings) and fields.keys() & IDENTIFIERS.keys()):
        return {}
    if len(headings) == 1:
        return {} if fields.keys() & IDENTIFIERS.keys() else {"name": 0}
    raise InputError(
        f"{file.filename} does not say which column holds the names. It begins: {_begins(first)}. "
        "Give that column's heading or number, or add a row of headings.",
        field="column",
    )


def _column(given: str, headings: list[str], first: Row, file: RosterFile) -> int:
    """`given` is a heading, or a number from 1."""
    if given.isdecimal() and 1 <= int(given[:6]) <= len(headings):
        return int(given) - 1
    if plain(given) in (plains := list(map(plain, headings))):
        return plains.index(plain(given))
    raise InputError(
        f"{file.filename} has no column {given!r:.60}. It begins: {_begins(first)}. "
        "Give a heading or a number."
    )


def _begins(row: Row) -> str:
    return ", ".join(f"{cell:.40}" for cell in row.cells[:12])
