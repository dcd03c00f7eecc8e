"""Gradescope. An index in its download says who handed in each folder, and when."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import yaml

from referee.common.errors import InputError
from referee.common.limits import MB
from referee.contest.course_systems.hand_in import Author, DownloadedFile, Files, HandIn
from referee.contest.course_systems.students import Students
from referee.contest.course_systems.system import CourseSystem, take_matching

_INDEX = "submission_metadata.yml"
MAX_INDEX_SIZE = 20 * MB
_PATH = re.compile(r"(?P<folder>submission_\d+)/(?P<own>.+)")


def _take_hand_ins(files: Files, students: Students) -> list[HandIn]:
    if _INDEX not in files:
        return []
    listed = _read_index(files.pop(_INDEX), students)
    found = []
    for folder, named in take_matching(files, _PATH, "folder").items():
        hand_in = listed.get(folder) or HandIn(folder, [Author(folder, [])])
        hand_in.files = {each.own_name: each.file for each in named}
        found.append(hand_in)
    return found


def _read_index(index: DownloadedFile, students: Students) -> dict[str, HandIn]:
    if index.size > MAX_INDEX_SIZE:
        raise InputError(f"{_INDEX} is larger than {MAX_INDEX_SIZE // MB} MB.")
    try:
        listed = yaml.load(index.read(), yaml.BaseLoader)
        return {folder: _hand_in(folder, facts, students) for folder, facts in listed.items()}
    except (yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError, ValueError):
        raise InputError(f"{_INDEX} is not as Gradescope writes it.") from None


def _hand_in(folder: str, facts: Mapping[str, Any], students: Students) -> HandIn:
    authors = [_author(each, students) for each in facts[":submitters"]]
    hand_in = HandIn(folder, authors or [Author(folder, [])], names_all_authors=True)
    if created := facts.get(":created_at"):
        # As in 2035-04-30 16:58:02.000000000 Z.
        time = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", created))
        hand_in.set_time(time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC))
    return hand_in


def _author(submitter: Mapping[str, str], students: Students) -> Author:
    name, id, email = (str(submitter.get(key, "")) for key in (":name", ":sid", ":email"))
    by_id = students.with_identifier(id, "student_id", "login")
    by_email = students.with_identifier(email, "email", "login")
    if by_id or by_email:
        return Author(name, list(dict.fromkeys(by_id + by_email)))
    # Someone who has another id or email is only a namesake.
    possible = [
        each
        for each in students.with_name(name)
        if not (id and each.person.student_id) and not (email and each.person.email)
    ]
    return Author(name, possible, unknown_id=email or id)


GRADESCOPE = CourseSystem("Gradescope", _take_hand_ins)
