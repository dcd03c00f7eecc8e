"""What a course system's download says of one hand-in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeAlias

from referee.contest.course_systems.students import Student

_YEARS = range(1990, 2200)


@dataclass(frozen=True)
class DownloadedFile:
    size: int
    # Its type and permissions, or 0 if they are not known.
    mode: int
    # Raises `Rejected` if it cannot be read.
    read: Callable[[], bytes]


# By path.
Files: TypeAlias = dict[str, DownloadedFile]


class Author(NamedTuple):
    """One of those who handed something in."""

    # As the download calls them.
    label: str
    # Everyone whom that could mean. One member stands for a team.
    candidates: Sequence[Student]
    # The course system's own id for them, if the candidates were found by name alone.
    unknown_id: str = ""
    # The candidates fit the end of the label, which could also be the end of another's name.
    is_ending_only: bool = False


@dataclass
class HandIn:
    """One attempt of a student or a group."""

    # Its first file or folder in the download.
    path: str
    authors: Sequence[Author]
    # By the names that the student gave them.
    files: Files = field(default_factory=dict)
    # The download names every member of a group, and not just the one who handed it in.
    names_all_authors: bool = False
    marked_late: bool = False
    # The course system's own, which is greater for a later attempt. 0 if it gives none.
    number: int = 0
    # When it was handed in. It has no zone if the download names none.
    time: datetime | None = None
    # An abbreviation such as EDT, if the download has one for a time with no zone.
    zone_hint: str = ""
    # The download gives a time, in a form that is not known.
    has_unreadable_time: bool = False

    def set_time(self, time: datetime | None) -> None:
        """Keep the time that the download gives. None, or an absurd year, is an unreadable one."""
        self.has_unreadable_time = time is None or time.year not in _YEARS
        self.time = None if self.has_unreadable_time else time

    @property
    def order(self) -> int:
        """A number that is greater for a later attempt, in whichever zone the times are read."""
        return int(f"{self.time:%Y%m%d%H%M%S}") if self.time else self.number
