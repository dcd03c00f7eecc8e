"""Canvas. It names a file `libo_LATE_502_9001_bot.py`: name, lateness, user, file, own name."""

import re
from collections.abc import Sequence
from contextlib import suppress

from referee.common.errors import Rejected
from referee.common.limits import MB
from referee.contest.course_systems.hand_in import Author, Files, HandIn
from referee.contest.course_systems.students import Student, Students, letters_of
from referee.contest.course_systems.system import CourseSystem, GradesForm, NamedFile, take_matching
from referee.contest.person import identifier_key, name_words
from referee.play.languages.known import SOURCE_SUFFIXES

_PATH = re.compile(
    r"(?P<name>[^/ ]*?)_(?P<late>late_)?(?P<id>\d+)_"
    r"(?:(?P<number>\d{1,18})_|(?=(?:text|link)\.html))(?P<own>.+)",
    re.IGNORECASE,
)
# A file that is handed in again gets a number or a UUID before its ending.
_ADDED = re.compile(
    r"(?<=.)(-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+)(?=(\.\w+)?$)", re.IGNORECASE
)


def _take_hand_ins(files: Files, students: Students) -> list[HandIn]:
    authors = _Authors(students)
    return [
        HandIn(
            named[0].top,
            [authors.find(named[0].parts["name"], id)],
            _under_own_names(named),
            marked_late=any(each.parts["late"] for each in named),
            # Canvas numbers all files in the order in which they came.
            number=max(int(each.parts["number"] or 0) for each in named),
        )
        for id, named in take_matching(files, _PATH, "id").items()
    ]


def _under_own_names(named: Sequence[NamedFile]) -> Files:
    """Take off what Canvas added to each name, unless it may be the student's own."""
    given = {each.own_name: each.file for each in named}
    code = b""
    for name, file in given.items():
        with suppress(Rejected):
            is_code = name.lower().endswith(SOURCE_SUFFIXES)
            code += file.read() if is_code and len(code) + file.size < MB else b""
    files: Files = {}
    for name, file in given.items():
        top, slash, below = name.partition("/")
        plain = _ADDED.sub("", top) + slash + below
        is_own = plain in given or plain in files or top.encode() in code
        files[name if is_own else plain] = file
    return files


class _Authors:
    """Canvas gives its own id, and the words of a student's or a group's name run together."""

    def __init__(self, students: Students) -> None:
        self._by_id = students.index(lambda each: [identifier_key(each.person.canvas_id)])
        self._by_letters = students.index(
            lambda each: [] if each.person.canvas_id else map(letters_of, _names_of(each))
        )
        self._by_team = students.index(lambda each: [letters_of(each.team or "")])

    def find(self, name: str, id: str) -> Author:
        key, spelling = identifier_key(id), "".join(name_words(name))
        if key in self._by_id:
            return Author(name, self._by_id[key])
        named = [
            student
            for student in self._by_letters.get(letters_of(name), [])
            if any(_spells(spelling, each) for each in _names_of(student))
        ]
        members = self._by_team.get(letters_of(name), [])
        teams = {each.team: each for each in members if _spells(spelling, each.team or "")}
        named += [member for team, member in teams.items() if all(team != n.team for n in named)]
        # A roster may have Canvas's ids under a plain "ID", and that tells namesakes apart.
        with_id = [each for each in named if key in each.person.identifiers().values()]
        return Author(name, with_id) if with_id else Author(name, named, unknown_id=id)


def _names_of(student: Student) -> list[str]:
    return student.person.names or [student.name]


def _spells(spelling: str, name: str) -> bool:
    """Whether `spelling` is made of the words of a name that has the same letters."""
    return all(word in spelling for word in name_words(name))


def _correct_gradebook(
    fields: dict[str, int], headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> None:
    """The ID is Canvas's own, and not the university's."""
    fields["canvas_id"] = headings.index("ID")
    if fields["student_id"] == fields["canvas_id"]:
        del fields["student_id"]


def _correct_groups(
    fields: dict[str, int], headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> None:
    """The list of groups calls the student's id a user id."""
    own = {"canvas_id": "canvas_user_id", "student_id": "user_id", "team": "group_name"}
    fields |= {field: headings.index(name) for field, name in own.items() if name in headings}


CANVAS_GROUPS = CourseSystem(
    "Canvas",
    signs=[{"canvas_user_id"}],
    other_headings=["user_id", "group_name"],
    correct_fields=_correct_groups,
)
CANVAS = CourseSystem(
    "Canvas",
    _take_hand_ins,
    signs=[{"ID", "SIS Login ID"}, {"ID", "SIS User ID"}],
    correct_fields=_correct_gradebook,
    marks_ending=re.compile(r" ?\(\d+\)$|^Override (Score|Grade)$"),
    grades_form=GradesForm(
        columns=(
            "Student",
            "LastName",
            "FirstName",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Integration ID",
            "Root Account",
            "Section",
        ),
        required={"Section": ""},
    ),
)
