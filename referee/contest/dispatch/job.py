"""A job is one piece of work that is done once. A task is this process's attempt at it."""

import threading
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple, TypeAlias

from referee.common.text import name_key
from referee.play.match.pool import Cancelled
from referee.play.tasks.executor import HostState

# A user's id. A bot that no user owns counts as an owner itself, by its name.
Owner: TypeAlias = int | str


def owner_of(user_id: int | None, bot_name: str) -> Owner:
    return name_key(bot_name) if user_id is None else user_id


def entry_key(tournament_id: int, version_id: int) -> str:
    """Give the key by which match hosts know an entry."""
    return f"{tournament_id} {version_id}"


class Kind(StrEnum):
    # Their ids are those of a submission, of a block's matches, and of a tournament.
    CHECK = auto()
    MATCH = auto()
    PLAN = auto()


class JobBot(NamedTuple):
    """An entry in a tournament."""

    key: str
    # None for a house bot.
    owner: Owner | None


@dataclass(frozen=True)
class Job:
    kind: Kind
    # Only a block has more than one. Its matches begin in this order.
    ids: tuple[int, ...]
    # Only a check has one.
    owner: Owner | None = None
    # Only a block has them. By the key of each bot: how many of its matches wait.
    matches_to_come: Mapping[str, int] = field(default_factory=dict)


class Task:
    """An attempt at a job. The dispatcher says what is still wanted, and its thread obeys."""

    def __init__(self, job: Job, host: HostState | None = None, lost_workers: int = 0) -> None:
        self.job = job
        # Where it is done. A plan has none.
        self.host = host
        # For a job that is suspected of killing workers: how many have vanished with it.
        self.lost_workers = lost_workers
        self.started = time.monotonic()
        # Those of the job's ids that are neither done nor taken back. Only the dispatcher sets it.
        self.ids = frozenset(job.ids)
        # For a block: the ids that need no more play.
        self.settled: deque[int] = deque()
        self.has_settled_any = False
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def tick(self) -> None:
        self.sleep(0)

    def sleep(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Cancelled
