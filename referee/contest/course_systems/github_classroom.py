"""GitHub Classroom. A repository `bots-heron` has the assignment's name, and whose it is."""

import re
from collections.abc import Sequence

from referee.contest.course_systems.hand_in import Files, HandIn
from referee.contest.course_systems.labels import authors_after_prefix
from referee.contest.course_systems.students import Student, Students
from referee.contest.course_systems.system import CourseSystem

_ACCOUNT = "github_username"
# What a roster's identifiers look like, if they are not logins.
_LOOKS = {"email": "@", "name": " ", "student_id": r"^[A-Za-z]?\d+$"}


def _take_hand_ins(files: Files, students: Students) -> list[HandIn]:
    by_account = students.index(lambda student: [student.cell(_ACCOUNT).casefold()])
    if not by_account:
        return []

    def find(text: str) -> list[Student]:
        return students.add_teams_named(text, by_account.get(text.casefold(), []))

    folders = {path.partition("/")[0] for path in files if "/" in path}
    found = {}
    for folder, author in authors_after_prefix(folders, "-", find).items():
        # Some tools name each folder by the account alone.
        if candidates := list(dict.fromkeys([*author.candidates, *find(folder)])):
            found[folder] = HandIn(folder, [author._replace(candidates=candidates)])
    for path in list(files):
        folder, _, own = path.partition("/")
        if folder in found:
            found[folder].files[own] = files.pop(path)
    return list(found.values())


def _correct_fields(
    fields: dict[str, int], headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> None:
    """The teacher chose what the identifiers are. `name` is whatever a student put on GitHub."""
    column = headings.index("identifier")
    cells = [row[column] for row in rows if len(row) > column and row[column]]
    fields.pop("name", None)

    def half_match(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, cell)) for cell in cells) >= len(cells)

    kind = next((field for field, pattern in _LOOKS.items() if half_match(pattern)), "login")
    fields[kind] = column
    if "group_name" in headings:
        fields["team"] = headings.index("group_name")


GITHUB_CLASSROOM = CourseSystem(
    "GitHub Classroom",
    take_hand_ins=_take_hand_ins,
    signs=[{"identifier", _ACCOUNT}],
    other_headings=["group_name"],
    correct_fields=_correct_fields,
)
