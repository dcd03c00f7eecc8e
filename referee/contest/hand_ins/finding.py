"""Which files of a download are one hand-in, and whom the download names as its authors."""

from dataclasses import replace
from typing import NamedTuple

from referee.contest.course_systems.hand_in import Author, Files, HandIn
from referee.contest.course_systems.known import SYSTEMS
from referee.contest.course_systems.students import Student, Students
from referee.play.bundle.archives import archive_stem
from referee.play.bundle.layout import inside

# How many folders may enclose the whole of a download.
_MAX_WRAPPERS = 8


class Reading(NamedTuple):
    """One way to read a download."""

    # The course system that named most of its files, if one did.
    system: str | None
    hand_ins: list[HandIn]

    @property
    def authors_found(self) -> int:
        return sum(bool(author.candidates) for each in self.hand_ins for author in each.authors)


def find_hand_ins(files: Files, students: Students) -> Reading:
    """Read a download. It may lie in a folder, unless that folder is itself someone's hand-in."""
    readings = [_read(files, students)]
    while not readings[-1].authors_found and len(readings) <= _MAX_WRAPPERS:
        tops = {path.partition("/")[0] for path in files}
        if len(tops) != 1 or tops == files.keys():
            return next((each for each in readings if each.system), readings[-1])
        files = dict(inside(files, f"{tops.pop()}/"))
        readings.append(_read(files, students))
    return readings[-1]


def _read(files: Files, students: Students) -> Reading:
    reading, rest = _read_as_systems(files, students)
    by_label: dict[str, HandIn] = {}
    for path, file in rest.items():
        top, _, below = path.partition("/")
        label = top if below else archive_stem(top)
        if label not in by_label:
            named = students.with_identifier(label) or students.person_or_team(label)
            by_label[label] = HandIn(top, [Author(label, named)])
        by_label[label].files[below or top] = file
    for hand_in in by_label.values():
        reading.hand_ins.extend(_moved_into(hand_in) or [hand_in])
    return reading


def _read_as_systems(files: Files, students: Students) -> tuple[Reading, Files]:
    """Let the system that recognises most files take them, then the next, and so on.

    Also give the files that none of them takes.
    """
    untried = {each.name: each.take_hand_ins for each in SYSTEMS if each.take_hand_ins}
    readings: list[Reading] = []
    while files and untried:
        options = []
        for name, take_hand_ins in untried.items():
            rest = dict(files)
            options.append((Reading(name, take_hand_ins(rest, students)), rest))
        best, rest = min(options, key=lambda option: (len(option[1]), -option[0].authors_found))
        if len(rest) == len(files):
            break
        readings.append(best)
        untried = {name: take for name, take in untried.items() if name != best.system}
        files = rest
    hand_ins = [hand_in for reading in readings for hand_in in reading.hand_ins]
    return Reading(readings[0].system if readings else None, hand_ins), files


def _moved_into(folder: HandIn) -> list[HandIn]:
    """Find the hand-ins that were moved into a student's folder, to say whose they are.

    They keep their times, and their files get back their own names.
    """
    candidates: list[Student] = list(folder.authors[0].candidates)
    reading, rest = _read_as_systems(folder.files, Students(candidates))
    if rest:
        return []
    return [
        replace(each, path=f"{folder.path}/{each.path}", authors=folder.authors)
        for each in reading.hand_ins
    ]
