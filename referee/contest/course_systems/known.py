"""The course systems that the arena knows, and telling them by a roster's headings."""

from collections.abc import Iterable, Sequence

from referee.contest.course_systems.blackboard import BLACKBOARD
from referee.contest.course_systems.brightspace import BRIGHTSPACE
from referee.contest.course_systems.canvas import CANVAS, CANVAS_GROUPS
from referee.contest.course_systems.github_classroom import GITHUB_CLASSROOM
from referee.contest.course_systems.gradescope import GRADESCOPE
from referee.contest.course_systems.moodle import MOODLE, MOODLE_GRADEBOOK
from referee.contest.course_systems.system import CourseSystem

# Where a download or a roster fits several equally well, the earlier one counts.
SYSTEMS = (
    GRADESCOPE,
    BRIGHTSPACE,
    CANVAS,
    CANVAS_GROUPS,
    MOODLE,
    BLACKBOARD,
    MOODLE_GRADEBOOK,
    GITHUB_CLASSROOM,
)


def systems_with(headings: Iterable[str]) -> list[CourseSystem]:
    """List the systems whose rosters these headings come from."""
    given = set(headings)
    return [system for system in SYSTEMS if any(sign <= given for sign in system.signs)]


def respelled(headings: Sequence[str]) -> list[str]:
    """Give a course system's headings the spelling that it writes, and that its import needs."""
    keys = list(map(_key, headings))
    given, spellings = set(keys), dict[str, str]()
    for system in SYSTEMS:
        own = {_key(heading): heading for heading in system.headings}
        found = {own[key] for key in own.keys() & given}
        if any(sign <= found for sign in system.signs):
            spellings |= own
    return [spellings.get(key, heading) for key, heading in zip(keys, headings, strict=True)]


def assignment_in(heading: str) -> str | None:
    """Give the assignment's name if this heading is that of a column of marks, and else None."""
    for system in SYSTEMS:
        if system.marks_ending and (ending := system.marks_ending.search(heading[-200:])):
            return heading.removesuffix(ending[0])
    return None


def _key(heading: str) -> str:
    return heading.casefold().replace("_", "").replace(" ", "")
