"""Brightspace. It names an attempt `41010-7702 - Bo Li - Apr 29, 2035 911 AM`.

The first number is its own id for the student, which no roster has. The student's id or their
group's name may stand before the name. The files are in a folder of that name, or follow a dash.
"""

import re
from datetime import datetime

from referee.contest.course_systems.hand_in import Author, Files, HandIn
from referee.contest.course_systems.students import Students
from referee.contest.course_systems.system import CourseSystem, GradesForm, take_matching
from referee.contest.person import without_accents

_PATH = re.compile(
    r"(?P<attempt>(?P<id>\d+)-\d+ - (?P<who>[^/]+?) ?- "
    r"(?P<time>(?:(?! - )[^/]){0,20}?\d{4}(?:(?! - )[^/]){4,20}))(?:/| - )(?P<own>.+)"
)
_INDEX = "index.html"
_TIME = re.compile(
    r"(?P<date>.+) (?P<hour>\d\d?)[h_.:]?(?P<minute>\d\d)(?:\s?(?P<half>[ap])\.? ?m\.?)?"
)
# How each month's name begins, in English, French, Spanish, Portuguese, Dutch and German.
_MONTHS = (
    "jan|ene", "fe[bv]", "mar|mrt|maa", "a[pvb]r", "ma[yi]|mei", "jun|juin", "jul|juil",
    "aug|ago|aou", "se[pt]", "o[cku]t", "nov", "d[ei][cz]",
)  # fmt: skip


def _take_hand_ins(files: Files, students: Students) -> list[HandIn]:
    found = []
    for named in take_matching(files, _PATH, "attempt").values():
        parts = named[0].parts
        hand_in = HandIn(
            named[0].top,
            [_author(parts["who"], parts["id"], students)],
            {each.own_name: each.file for each in named},
        )
        hand_in.set_time(read_time(parts["time"]))
        found.append(hand_in)
    if found:
        files.pop(_INDEX, None)
    return found


def _author(who: str, id: str, students: Students) -> Author:
    before, _, name = who.rpartition(" - ")
    if by_id := students.with_identifier(before, "student_id", "login"):
        return Author(name, by_id)
    if team := students.team_named(before):
        return Author(before, team)
    named = students.person_or_team(who)
    if before and not named:
        # Someone who has another id is only a namesake.
        is_id = " " not in before and any(map(str.isdecimal, before))
        named = [
            each for each in students.with_name(name) if not (is_id and each.person.student_id)
        ]
    return Author(name, named, unknown_id=id)


def read_time(text: str) -> datetime | None:
    """Read a time such as "Apr 29, 2035 911 AM" or "29 avril 2035 0911". None if it is neither."""
    parts = _TIME.fullmatch(without_accents(text))
    if not parts:
        return None
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    numbers = [int(each) for each in re.findall(r"\d+", parts["date"])]
    months = [n for n, name in enumerate(_MONTHS, 1) if re.search(rf"\b({name})", parts["date"])]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    try:
        # With the year last and no name, the day could be taken for the month. That fails here.
        year, month, day = numbers
        return datetime(year, month, day, hour, int(parts["minute"]))
    except (ValueError, OverflowError):
        return None


BRIGHTSPACE = CourseSystem(
    "Brightspace",
    _take_hand_ins,
    signs=[{"End-of-Line Indicator"}, {"OrgDefinedId"}],
    id_prefix="#",
    test_login=re.compile(r"(zz)?demo\.(zz)?student.*", re.IGNORECASE),
    marks_ending=re.compile(r" (Points Grade|Grade Symbol|Text Grade)( <[^<>]*>)?$"),
    grades_form=GradesForm(
        columns=("OrgDefinedId", "Username", "Last Name", "First Name", "Email"),
        marks_suffix=" Points Grade",
        own_suffix=" Text Grade",
        last_column=("End-of-Line Indicator", "#"),
    ),
)
