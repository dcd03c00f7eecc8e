"""Matching a download of 2,000 hand-ins, beside one of 200, for each course system."""

import gc
import itertools
import random
import string
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Row, median_of
from referee.common.limits import Limits
from referee.contest.course_systems.students import Student, Students
from referee.contest.hand_ins.bot import bot_in
from referee.contest.hand_ins.download import open_download
from referee.contest.hand_ins.finding import find_hand_ins
from referee.contest.hand_ins.owners import match_owners
from referee.contest.hand_ins.partners import plan_teams
from referee.contest.people.roster import read_roster
from referee.contest.people.roster_file import RosterFile
from referee.contest.person import Person
from referee.play.bundle.examples import example

_SIZES = (200, 2000)


class _System(NamedTuple):
    """Templates, in which `id`, `first` and `last` are a student's."""

    heading: str
    row: str
    path: str
    # A student's part of submission_metadata.yml, if it has one.
    metadata: str = ""


_SYSTEMS = {
    "Canvas": _System(
        "Student,ID,SIS Login ID", '"{last}, {first}",{id},u{id}', "{last}{first}_{id}_9{id}_bot.py"
    ),
    "Moodle": _System(
        "Identifier,Full name,Grade",
        "Participant {id},{first} {last},",
        "{first} {last}_{id}_assignsubmission_file/bot.py",
    ),
    "Gradescope": _System(
        "Name,SID",
        "{first} {last},{id}",
        "submission_{id}/bot.py",
        "submission_{id}:\n  :submitters:\n  - :name: {first} {last}\n    :sid: '{id}'\n"
        "  :created_at: 2035-04-30 16:58:02.000000000 Z\n",
    ),
    "Blackboard": _System(
        "Last Name,First Name,Username,Last Access",
        "{last},{first},u{id},",
        "Bots_u{id}_attempt_2035-04-30-16-58-02_bot.py",
    ),
    "Brightspace": _System(
        "OrgDefinedId,Last Name,First Name",
        "#{id},{last},{first}",
        "4{id}-77 - {first} {last} - Apr 30, 2035 458 PM/bot.py",
    ),
    "GitHub Classroom": _System("identifier,github_username", "{id},u{id}", "bots-u{id}/bot.py"),
}


def measure() -> Iterator[Row]:
    # Or else only the large download would pay for a garbage collection over all imported modules.
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        for name, system in _SYSTEMS.items():
            small, large = (
                median_of(5, _course(system, size, Path(folder, "all.zip"))) for size in _SIZES
            )
            yield Row(
                f"{name}: matching 200, and 2,000",
                f"{small * 1000:.0f} ms, {large * 1000:.0f} ms ({large / small:.1f} times)",
            )
    gc.unfreeze()


def _course(system: _System, size: int, download: Path) -> Callable[[], float]:
    """Write a class's download, and give the function that times its matching."""
    rng = random.Random(size)
    words = ("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in itertools.count())
    pupils = [{"id": 1000 + n, "first": next(words), "last": next(words)} for n in range(size)]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for pupil in pupils:
            archive.writestr(system.path.format_map(pupil), example("greedy").files["bot.py"].data)
        if system.metadata:
            index = "".join(map(system.metadata.format_map, pupils))
            archive.writestr("submission_metadata.yml", index)
    roster = "\n".join([system.heading, *map(system.row.format_map, pupils)])
    listings = read_roster(RosterFile(data=roster.encode())).listings
    return partial(_time_matching, {each.user_name: each.person for each in listings}, download)


def _time_matching(people: dict[str, Person], download: Path) -> float:
    """Open the download, find whose each hand-in is, and read its bot."""
    started = time.perf_counter()
    students = Students([Student(name, None, person) for name, person in people.items()])
    with open_download(download) as files:
        matches = plan_teams(
            match_owners(find_hand_ins(files, students).hand_ins), students
        ).matches
        limits = Limits()
        bots = [bot_in(match.hand_in, limits).digest for match in matches if match.owners]
    if len(bots) != len(people):
        raise RuntimeError("Not every hand-in was matched.")
    return time.perf_counter() - started
