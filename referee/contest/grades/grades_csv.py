"""Grades as a file that a course system takes back, and that Excel opens with its accents."""

import csv
import io
import re

from referee.common.errors import InputError, Remedy
from referee.common.text import printable, spreadsheet_safe
from referee.contest.grades.file_layout import lay_out
from referee.contest.grades.reports import Grades, Marking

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
    marking: Marking | None = None,
) -> bytes:
    """Make the grades' CSV: the identifying columns, the `column` for marks, and then ours.

    That column is empty, unless a `marking` fills it.
    The roster's other columns are as old as its import, so they come only with `all_columns`. It is
    UTF-8 with a byte order mark, without which Excel would read it in another encoding.
    """
    if grades.provisional and not provisional:
        raise _not_final(grades)
    layout = lay_out(grades, column_for(column, marking), all_columns=all_columns)
    form, last = layout.form, layout.form.last_column or ()
    fields = [*_FIELDS, *(f"beats_{name}" for name in grades.house_bots), *_LAST_FIELDS]
    own = [field + form.own_suffix for field in fields]
    if layout.marks in own:
        raise InputError(f"The file has a column {layout.marks!r} already. Name the assignment's.")
    theirs = [f"{each} (roster)" if each in own else each for each in layout.columns]
    rows: list[list[object]] = [[*theirs, *own, *last[:1]]]
    for student in layout.students:
        cells = {**form.required, **student.roster}
        if layout.marks:
            cells[layout.marks] = f"{marking.marks[student.user].points:.10g}" if marking else ""
        rows.append(
            [
                *(cells.get(each, "") for each in layout.columns),
                *(getattr(student, field) for field in _FIELDS),
                *(student.beats[name] for name in grades.house_bots),
                *(getattr(student, field) for field in _LAST_FIELDS),
                *last[1:],
            ]
        )
    text = io.StringIO()
    writer = csv.writer(
        text, quoting=csv.QUOTE_ALL if form.quotes_every_cell else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def column_for(column: str | None, marking: Marking | None) -> str | None:
    """Choose the heading for the marks: the one given, or else the rubric's, or else our own."""
    return (marking.column or "mark") if marking and column is None else column


def _not_final(grades: Grades) -> InputError:
    reasons = "".join(f"\n  {reason}" for reason in grades.provisional)
    return InputError(
        f"The grades of {grades.tournament} are not final.{reasons}",
        Remedy.FINISH_FINAL if grades.final_of else Remedy.PLAY_FINAL,
        Remedy.TAKE_PROVISIONAL,
        tournament=grades.tournament,
        source=grades.final_of or "",
    )


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and not _HARMLESS.fullmatch(value):
        return spreadsheet_safe(printable(value))
    return value
