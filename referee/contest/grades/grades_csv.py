"""Grades as a file that a course system takes back, and that Excel opens with its accents."""

import csv
import io
import re
from collections.abc import Sequence

from referee.common.errors import InputError, Remedy
from referee.common.text import name_key, printable, spreadsheet_safe
from referee.contest.grades.reports import Grades

_FIELDS = ("bot", "team", "elo", "low", "high", "rank", "late")
_LAST_FIELDS = ("status", "attempts", "faults", "user")
# Moodle's "-" for no mark, and a negative mark, are no formulas, and must go back as they came.
_HARMLESS = re.compile(r"-[\d.]*")


def grades_csv(
    grades: Grades,
    *,
    provisional: bool = False,
    column: str | None = None,
    all_columns: bool = False,
) -> bytes:
    """Make the grades' CSV: the identifying columns, an empty `column` for marks, and then ours.

    The roster's other columns are as old as its import, so they come only with `all_columns`. It is
    UTF-8 with a byte order mark, without which Excel would read it in another encoding.
    """
    if grades.provisional and not provisional:
        raise _not_final(grades)
    own = [*_FIELDS, *(f"beats_{name}" for name in grades.house_bots), *_LAST_FIELDS]
    columns = list(grades.columns if all_columns else grades.id_columns)
    blank = None if column is None else _assignments_column(grades, column, own)
    if blank and blank not in columns:
        columns.append(blank)
    rows: list[list[object]] = [[*(f"{c} (roster)" if c in own else c for c in columns), *own]]
    for student in grades.students:
        rows.append(
            [
                *("" if each == blank else student.roster.get(each, "") for each in columns),
                *(getattr(student, field) for field in _FIELDS),
                *(student.beats[name] for name in grades.house_bots),
                *(getattr(student, field) for field in _LAST_FIELDS),
            ]
        )
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _not_final(grades: Grades) -> InputError:
    reasons = "".join(f"\n  {reason}" for reason in grades.provisional)
    return InputError(
        f"The grades of {grades.tournament} are not final.{reasons}",
        Remedy.FINISH_FINAL if grades.final_of else Remedy.PLAY_FINAL,
        Remedy.TAKE_PROVISIONAL,
        tournament=grades.tournament,
        source=grades.final_of or "",
    )


def _assignments_column(grades: Grades, given: str, own: Sequence[str]) -> str:
    """Its heading as the roster spells it, or as given if the roster has no such column."""
    if not name_key(given):
        raise InputError("The assignment's column needs a heading.")
    heading = {name_key(each): each for each in grades.columns}.get(name_key(given), given)
    if heading in grades.id_columns or heading in own:
        raise InputError(f"The file has a column {heading!r:.80} already. Name the assignment's.")
    return heading


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and not _HARMLESS.fullmatch(value):
        return spreadsheet_safe(printable(value))
    return value
