"""Moodle. It names a hand-in `Bo Li_503_assignsubmission_file`, with a number for the student.

That number belongs to the assignment, and only the assignment's grading worksheet says whose it is.
A group's hand-in has the group's name and number, or in older versions `Group-Bo Li_503`.
"""

import re

from referee.contest.course_systems.hand_in import Author, Files, HandIn
from referee.contest.course_systems.students import Student, Students
from referee.contest.course_systems.system import CourseSystem, GradesForm, take_matching
from referee.contest.person import name_words

_PATH = re.compile(
    r"(?P<who>(?P<name>[^/]+?)(?:_(?P<number>\d+))?)_assignsubmission_[a-z]+_?/?(?P<own>.+)"
)
# The name of a group, and that of a student, may have dashes too.
_MAX_DASHES = 10
# A worksheet's status ends as in "2 hours 5 mins late".
_LATE = re.compile(r"\d \w+ late\b")


def _take_hand_ins(files: Files, students: Students) -> list[HandIn]:
    groups = take_matching(files, _PATH, "who").values()
    by_number = students.index(lambda student: [_number_of(student)])
    found = []
    for named in groups:
        name, number = named[0].parts["name"], named[0].parts["number"] or ""
        by_name = _named(name, students)
        # A group's number may happen to be someone's too. Blind marking leaves out the names.
        certain = [
            each
            for each in by_number.get(number, [])
            if each in by_name
            or name_words(f"{name} {number}") == name_words(each.cell("Identifier"))
        ]
        hand_in = HandIn(
            named[0].top,
            [Author(name, certain) if certain else Author(name, by_name, unknown_id=number)],
            {each.own_name: each.file for each in named},
            marked_late=any(_LATE.search(each.cell("Status")) for each in certain),
        )
        found.append(hand_in)
    if any(
        not author.unknown_id and author.candidates for each in found for author in each.authors
    ):
        for hand_in in found:
            hand_in.authors = [_unless_numbered_otherwise(each) for each in hand_in.authors]
    return found


def _number_of(student: Student) -> str:
    """The 503 of "Participant 503"."""
    parts = re.fullmatch(r"\D+(\d+)", student.cell("Identifier"))
    return parts[1] if parts else ""


def _named(label: str, students: Students) -> list[Student]:
    if found := students.person_or_team(label):
        return found
    parts = label.split("-", _MAX_DASHES)
    return [
        student
        for start in range(1, len(parts))
        for student in students.with_name("-".join(parts[start:]))
        if name_words("-".join(parts[:start])) == name_words(student.team or "")
    ]


def _unless_numbered_otherwise(author: Author) -> Author:
    """With this assignment's worksheet, a student who has another number is only a namesake."""
    if not author.unknown_id:
        return author
    possible = [
        each
        for each in author.candidates
        if not _number_of(each) or name_words(each.team or "") == name_words(author.label)
    ]
    return author._replace(candidates=possible)


# Marks go back through the assignment's worksheet, or through the course's gradebook.
MOODLE = CourseSystem(
    "Moodle",
    _take_hand_ins,
    signs=[{"Identifier", "Grade"}],
    other_headings=["Status"],
    grades_form=GradesForm(
        required={"Last modified (grade)": "-"}, row_ids=["Identifier"], marks_column="Grade"
    ),
)
MOODLE_GRADEBOOK = CourseSystem(
    "Moodle",
    signs=[{"Last downloaded from this course"}, {"ID number", "Email address"}],
    marks_ending=re.compile(r" ?\((real|percentage|letter|feedback)\)$", re.IGNORECASE),
    grades_form=GradesForm(row_ids=["ID number", "Email address", "Username"]),
)
