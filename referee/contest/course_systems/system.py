"""The parts of a course system's description."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.contest.course_systems.hand_in import DownloadedFile, Files, HandIn
from referee.contest.course_systems.students import Students


@dataclass(frozen=True)
class GradesForm:
    """What a course system's import of grades asks for. Headings are as its export has them."""

    # The roster's columns that it takes, in its order. None for all that identify a student.
    columns: Sequence[str] | None = None
    # It refuses a file without these. Each has its value for a roster that lacks it.
    required: Mapping[str, str] = field(default_factory=dict)
    # A row that has none of these stops the whole import.
    row_ids: Sequence[str] = ()
    # The column for marks, if that is always the same.
    marks_column: str | None = None
    # What the heading of a new column of marks ends with, and that of each of our columns.
    marks_suffix: str = ""
    own_suffix: str = ""
    # The heading and the value of a column that must come last.
    last_column: tuple[str, str] | None = None
    quotes_every_cell: bool = False


@dataclass(frozen=True)
class CourseSystem:
    name: str
    # Removes the files that it recognises from a download, and gives them as hand-ins.
    take_hand_ins: Callable[[Files, Students], list[HandIn]] | None = None
    # A roster is this system's if it has all the headings of one of these sets.
    signs: Sequence[set[str]] = ()
    # Those that this description looks up, beside the signs and the form's.
    other_headings: Sequence[str] = ()
    # Corrects which column of its roster holds which field, given the headings and the rows.
    correct_fields: (
        Callable[[dict[str, int], Sequence[str], Sequence[Sequence[str]]], None] | None
    ) = None
    # Its roster writes this before each id and login.
    id_prefix: str = ""
    # Matches the login of the made-up student that its courses have.
    test_login: re.Pattern[str] | None = None
    # Matches what follows an assignment's name in the heading of its marks.
    marks_ending: re.Pattern[str] | None = None
    # None if it imports no grades.
    grades_form: GradesForm | None = None

    @property
    def headings(self) -> set[str]:
        """All the headings that this description names."""
        form = self.grades_form or GradesForm()
        in_form = [*(form.columns or ()), *form.required, *form.row_ids]
        return {*self.other_headings, *in_form}.union(*self.signs)


class NamedFile(NamedTuple):
    """A file of a download, with the parts of its path."""

    parts: re.Match[str]
    file: DownloadedFile

    @property
    def own_name(self) -> str:
        """The part of the path that the student chose."""
        return self.parts["own"]

    @property
    def top(self) -> str:
        """The file or folder at the top of the download that this is, or is in."""
        return self.parts.string.partition("/")[0]


def take_matching(files: Files, pattern: re.Pattern[str], key: str) -> dict[str, list[NamedFile]]:
    """Remove the files whose paths match, and group them by the pattern's group called `key`."""
    groups = defaultdict(list)
    for path in list(files):
        if parts := pattern.fullmatch(path):
            groups[parts[key]].append(NamedFile(parts, files.pop(path)))
    return groups
