"""Lists of people that are no tables: addresses from a mail program, and a name to a line."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from referee.contest.people.headings import count_known

# A line's number, and its cells.
NumberedCells: TypeAlias = tuple[int, list[str]]

# A list of addresses is given a heading. That is on no line of the file, so it has this number.
ADDED_LINE = 0
_HEADING: NumberedCells = (ADDED_LINE, ["Name", "Email"])
_PART = r"""[^\s<>()\[\],;:"|@]++"""
_ADDRESS = re.compile(
    rf"""(?: (?P<bracket> [<(\[] ) \ ? | (?<![^\s,;:"|]) ) (?:mailto:)? (?P<email> {_PART}@{_PART} )
    (?(bracket) \ ? [>)\]] | (?: \ \( (?P<name_after> [^()@]*+ ) \) )? )""",
    re.VERBOSE,
)
_BULLET = re.compile(r"^\s*+([-*•–]|\d{1,5}[.)])\s+")
_HEADER = re.compile(r"^(to|cc|bcc|from):", re.IGNORECASE)
# A table has these between its cells. In a name, a comma is followed by a space.
_SEPARATOR = re.compile(r"[;\t|]|,(?! )")
# As in "van der Berg", which is one surname.
_PARTICLES = re.compile(r"\b(d[aeiu]|de[lnr]|dos|van|von|te[nr]|l[ae]|al|el|bin|st\.?) ", re.I)


class Addressee(NamedTuple):
    name: str
    email: str


class _IsTable(Exception):
    """The text is no list, after all."""


def read_list(text: str) -> list[NumberedCells] | None:
    """Read a list of people as the rows of a table. None if the text is a table already."""
    stripped = (_BULLET.sub("", line).strip() for line in io.StringIO(text, newline=None))
    lines = ((number, line) for number, line in enumerate(stripped, start=1) if line)
    try:
        return [_HEADING, *_addresses(lines)] if "@" in text else _names(lines)
    except _IsTable:
        return None


def addressee_in(cell: str) -> Addressee | None:
    """Split a cell such as `Bo Li <bli@example.org>`."""
    found = _ADDRESS.search(cell) if "<" in cell else None
    if not (found and found["bracket"] and found.end() == len(cell)):
        return None
    return Addressee(_unquoted(cell[: found.start()]), found["email"])


def _addresses(lines: Iterator[tuple[int, str]]) -> list[NumberedCells]:
    rows: list[NumberedCells] = []
    # A mail program may fold a long line between a name and its address.
    folded = ""
    is_list = False
    for number, line in lines:
        if folded and not line.startswith("<"):
            raise _IsTable
        addressees, rest = _split_line(folded + _HEADER.sub("", line))
        rows += [(number, list(each)) for each in addressees]
        is_list |= any(each.name for each in addressees) or ("<" in line and bool(addressees))
        folded = f"{rest} " if addressees and rest else ""
        if rest and not addressees:
            rows.append((number, [rest]))
    # Bare addresses may share a single line. On several lines, they may be one person's each.
    is_one_line = len(rows) > 1 and rows[0][0] == rows[-1][0]
    if folded or not (is_list or is_one_line):
        raise _IsTable
    return rows


def _split_line(line: str) -> tuple[list[Addressee], str]:
    """Find the people in a line, and what follows the last address."""
    addressees: list[Addressee] = []
    end = 0
    for found in _ADDRESS.finditer(line):
        before, end = line[end : found.start()].lstrip(",; \t"), found.end()
        name, email = _unquoted(before), found["email"].strip("'")
        if _SEPARATOR.search(name) or (name and before.rstrip(' "').endswith(tuple(",;|\t"))):
            raise _IsTable
        # Some programs repeat the address in place of a name.
        if not (addressees and addressees[-1] == ("", email)):
            addressees.append(Addressee(name or found["name_after"] or "", email))
    rest = _unquoted(line[end:].lstrip(",; \t"))
    if _SEPARATOR.search(rest) or _is_heading_row(rest):
        raise _IsTable
    return addressees, rest


def _unquoted(name: str) -> str:
    return name.rstrip("-–:,; \t").strip("\"'“” ").replace('\\"', '"')


def _is_heading_row(line: str) -> bool:
    cells = line.split(",")
    return len(cells) > 1 and not count_known([line]) and count_known(cells) > 0


def _names(lines: Iterator[tuple[int, str]]) -> list[NumberedCells]:
    """Take each line for one name, even with a comma in it, as in "Li, Bo"."""
    rows: list[NumberedCells] = []
    for number, line in lines:
        if _SEPARATOR.search(line) or line.startswith('"') or (not rows and _is_heading_row(line)):
            raise _IsTable
        rows.append((number, [line.replace(" ,", ",")]))
    with_comma = [cells[0].split(", ") for _, cells in rows if ", " in cells[0]]
    if with_comma and not (count_known(rows[0][1]) or _are_surname_first(with_comma)):
        raise _IsTable
    return rows


def _are_surname_first(lines: list[list[str]]) -> bool:
    """Tell "Li, Bo" from "Bo Li, Red", from "Bo Li, Zoë Ash", and from "Bo, 2001"."""
    likely = sum(
        len(parts) == 2
        and " " not in _PARTICLES.sub("", parts[0])
        and not re.search(r"\d", "".join(parts))
        for parts in lines
    )
    # A word that very many lines end with is no first name.
    commonest = Counter(parts[1] for parts in lines).most_common(1)[0][1]
    return 2 * likely >= len(lines) and commonest <= max(2, len(lines) // 5)
