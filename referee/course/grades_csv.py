"""Grades as a file that a course system takes back, and that Excel opens with its accents."""

import csv
import io
import re

from referee.course.reports import Grades
from referee.text import printable, spreadsheet_safe

_FIELDS = ("bot", "team", "elo", "low", "high", "rank", "late")
_LAST_FIELDS = ("status", "attempts", "user")
# Moodle's "-" for no mark, and a negative mark, are no formulas, and must go back as they came.
_HARMLESS = re.compile(r"-[\d.]*")


def grades_csv(grades: Grades, with_marks: bool = True) -> bytes:
    """UTF-8 with a byte order mark, without which Excel would read it in another encoding."""
    columns = [each for each in grades.columns if with_marks or each not in grades.mark_columns]
    own = [*_FIELDS, *(f"beats_{name}" for name in grades.house_bots), *_LAST_FIELDS]
    rows: list[list[object]] = [[*(f"{c} (roster)" if c in own else c for c in columns), *own]]
    for student in grades.students:
        rows.append(
            [
                *(student.roster.get(column, "") for column in columns),
                *(getattr(student, field) for field in _FIELDS),
                *(student.beats[name] for name in grades.house_bots),
                *(getattr(student, field) for field in _LAST_FIELDS),
            ]
        )
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and not _HARMLESS.fullmatch(value):
        return spreadsheet_safe(printable(value))
    return value
