"""Blackboard. It names a file `Bots_bli_attempt_2035-04-29-09-11-30_bot.py`.

That is the assignment, the student's login or the group's name, the time, and the file's own name.
Beside the files of each attempt is a receipt, whose name ends in `.txt` after the time.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from referee.common.errors import Rejected
from referee.common.limits import MB
from referee.contest.course_systems.hand_in import Author, Files, HandIn
from referee.contest.course_systems.labels import authors_after_prefix
from referee.contest.course_systems.students import Student, Students
from referee.contest.course_systems.system import CourseSystem, GradesForm, NamedFile, take_matching

# The word before the time is "attempt" in the course's language.
_PATH = re.compile(
    r"(?P<attempt>(?P<label>[^/]+?)_[^/_\d]+_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<own>.+))"
)
# In a receipt: "Name: Bo Li (bli)", and "Date Submitted: Monday, … 9:11:30 AM EDT".
_LOGIN = re.compile(r"\A.*\((.+)\)$", re.MULTILINE)
_ZONE = re.compile(r"\A(?:.*\n){1,4}?.*\d:\d\d.* (?![AP]M$)([A-Z]{3,5})$", re.MULTILINE)
# Blackboard respells a name that has unusual characters, and lists both in the receipt.
_RENAMED = re.compile(r"^\t[^:\n]+: (.+)\n\t[^:\n]+: (.+)$", re.MULTILINE)


def _take_hand_ins(files: Files, students: Students) -> list[HandIn]:
    def find(text: str) -> list[Student]:
        return students.with_identifier(text, "login", "email") or students.team_named(text)

    attempts = take_matching(files, _PATH, "attempt").values()
    authors = authors_after_prefix({named[0].parts["label"] for named in attempts}, "_", find)
    found = []
    for named in attempts:
        label, receipt = named[0].parts["label"], _receipt(named)
        login, zone = _LOGIN.match(receipt), _ZONE.match(receipt)
        is_named = login and label.endswith(f"_{login[1]}")
        author = Author(label, find(login[1])) if login and is_named else authors[label]
        originals: dict[str, str] = {
            stored: original for original, stored in _RENAMED.findall(receipt)
        }
        handed_in = [each for each in named if each.own_name]
        hand_in = HandIn(
            (handed_in or named)[0].top,
            [author],
            {originals.get(each.parts.string, each.own_name): each.file for each in handed_in},
            zone_hint=zone[1] if zone else "",
        )
        try:
            hand_in.set_time(datetime.strptime(named[0].parts["time"], "%Y-%m-%d-%H-%M-%S"))
        except ValueError:
            hand_in.set_time(None)
        found.append(hand_in)
    return found


def _receipt(named: Sequence[NamedFile]) -> str:
    for each in named:
        if not each.own_name and each.file.size < MB:
            with suppress(Rejected):
                lines = each.file.read().decode("utf-8-sig", errors="replace").splitlines()
                return "\n".join(line[:1000].rstrip() for line in lines)
    return ""


BLACKBOARD = CourseSystem(
    "Blackboard",
    _take_hand_ins,
    signs=[{"Username", "Last Access"}, {"Username", "Availability"}],
    test_login=re.compile(r".*_previewuser", re.IGNORECASE),
    marks_ending=re.compile(r" ?(\[[^\[\]]*\])? ?\|\d+$"),
    grades_form=GradesForm(
        columns=("Last Name", "First Name", "Username", "Student ID"), quotes_every_cell=True
    ),
)
