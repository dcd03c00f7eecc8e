"""From a roster's bytes to its rows of cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from arena_sdk._text import suggest
from referee.common.errors import InputError
from referee.common.text import name_key
from referee.contest.people.encodings import LEGACY, plausible_texts
from referee.contest.people.headings import TITLE_ROWS, count_known
from referee.contest.people.roster_file import (
    MAX_COLUMNS,
    MAX_LINES,
    MAX_ROWS,
    RosterFile,
    check_size,
)
from referee.contest.people.typed_lists import read_list
from referee.contest.people.workbook import is_workbook, read_workbook

_SEPARATORS = ",;\t|"
# Characters that show as nothing or control a terminal. Joiners are part of some scripts' names.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)
_LAST_LINE = "the end of the file"


class Row(NamedTuple):
    line: int
    # Trimmed, and with no empty ones at the end.
    cells: list[str]

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    # Those that are not blank.
    rows: list[Row]
    # Of a text file.
    encoding: str | None = None
    is_encoding_guessed: bool = False
    # Of a workbook.
    name: str | None = None
    other_rosters: list[str] = field(default_factory=list)


def sheet_readers(file: RosterFile) -> list[Callable[[], Sheet]]:
    """List a function for each plausible way to read the file. Each may raise `InputError`."""
    check_size(file.data, file.filename)
    if is_workbook(file.data):
        return [partial(_choose_sheet, file)]
    if max(map(file.data.count, (b"\n", b"\r"))) > MAX_LINES:
        raise InputError(f"{file.filename} has more than {MAX_LINES:,} lines, blank ones included.")
    texts = plausible_texts(file)
    return [partial(_read_text, text, encoding, file) for encoding, text in texts.items()]


def _read_text(text: str, encoding: str, file: RosterFile) -> Sheet:
    text = _without_empty_end(text)
    listed = None if file.column or file.team_column else read_list(text)
    rows = _split_best(text, file.filename) if listed is None else _tidy(listed)
    _check_shape(rows, file.filename)
    return Sheet(rows, encoding, is_encoding_guessed=not file.encoding and encoding in LEGACY)


def _without_empty_end(text: str) -> str:
    """Excel can save a million empty rows below the last name."""
    end = text.find("\n", len(text.rstrip(f"{_SEPARATORS} \r\n")))
    return text if end < 0 else text[: end + 1]


def _choose_sheet(file: RosterFile) -> Sheet:
    """The first that has a roster's headings, or else the first that has anything."""
    sheets = {
        name: _tidy(enumerate(rows, start=1))
        for name, rows in read_workbook(file.data, file.filename).items()
    }
    if file.sheet:
        names = [name for name in sheets if name_key(name) == name_key(file.sheet)]
        if not names:
            hint = suggest(file.sheet, sheets)
            raise InputError(f"{file.filename} has no sheet {file.sheet!r:.60}. {hint}")
    else:
        names = [name for name, rows in sheets.items() if _known_headings(rows)]
        names = names or [name for name, rows in sheets.items() if rows]
    if not names:
        return Sheet([])
    _check_shape(sheets[names[0]], file.filename)
    return Sheet(sheets[names[0]], name=names[0], other_rosters=names[1:])


def _split_best(text: str, filename: str) -> list[Row]:
    """By the separator that gives the most headings, and then the most rows of several cells."""
    separators = _SEPARATORS
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):
        separators, text = hint[1], text[hint.end() :]
    splits, failure = [], None
    for separator in separators:
        try:
            splits.append(_split(text, separator))
        except (csv.Error, ValueError) as error:
            failure = error
    # The separator that failed may be the right one, unless another gives a roster's headings.
    if failure and not any(map(_known_headings, splits)):
        raise InputError(f"{filename} cannot be read as CSV: {failure}. Look for a stray quote.")
    rows = max(splits, key=lambda r: (_known_headings(r), sum(len(row.cells) > 1 for row in r)))
    if len(rows) <= MAX_ROWS + TITLE_ROWS and (last := rows.pop()).cells != [_LAST_LINE]:
        raise InputError(f"{filename}, line {last.line} has a quote that is never closed.")
    return rows


def _split(text: str, separator: str) -> list[Row]:
    """An extra last line shows whether a quote has swallowed the end of the text."""
    lines = io.StringIO(f"{text}\n{_LAST_LINE}", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first_lines = iter(lambda: reader.line_num + 1, None)
    return _tidy(zip(first_lines, reader, strict=False))


def _tidy(numbered: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows: list[Row] = []
    for line, raw in numbered:
        cells = [cell and _tidy_cell(cell) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(line, cells))
        if len(rows) > MAX_ROWS + TITLE_ROWS:
            break
    return rows


def _tidy_cell(cell: str) -> str:
    """Some systems write an id as ="007", to keep its zeros."""
    cell = " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _known_headings(rows: list[Row]) -> int:
    return max((count_known(row.cells[:MAX_COLUMNS]) for row in rows[:TITLE_ROWS]), default=0)


def _check_shape(rows: list[Row], filename: str) -> None:
    if len(rows) > MAX_ROWS + TITLE_ROWS:
        raise InputError(f"{filename} has more than {MAX_ROWS:,} rows.")
    if any(len(row.cells) > MAX_COLUMNS for row in rows):
        raise InputError(f"{filename} has more than {MAX_COLUMNS:,} columns.")
