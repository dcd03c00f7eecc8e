"""A job is one piece of work that is done once. A task is this process's attempt at it."""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Self, TypeAlias

from referee.common.limits import Limits
from referee.common.text import name_key
from referee.play.match.pool import Cancelled, MatchPool
from referee.play.match.spec import MatchProgress, MatchResult, MatchSpec

# A user's id. A bot that no user owns counts as an owner itself, by its name.
Owner: TypeAlias = int | str


def owner_of(user_id: int | None, bot_name: str) -> Owner:
    return name_key(bot_name) if user_id is None else user_id


class Kind(StrEnum):
    # Each has the id of a submission, a match and a tournament, in that order.
    CHECK = auto()
    MATCH = auto()
    PLAN = auto()


class JobBot(NamedTuple):
    """A bot that a job runs: an entry in a tournament, or an upload."""

    key: str
    # None for a house bot.
    owner: Owner | None


HOUSE = JobBot("house", None)


class Needs(NamedTuple):
    memory: int
    cpus: int

    @classmethod
    def of(cls, seats: int, limits: Limits) -> Self:
        """Work out a table's needs. Every seat has a sandbox, but only one thinks at a time."""
        return cls(seats * limits.memory_size, math.ceil(limits.cpus))


_NOTHING = Needs(0, 0)


@dataclass(frozen=True)
class Job:
    kind: Kind
    id: int
    # By position in the lineup.
    bots: tuple[JobBot, ...] = ()
    needs: Needs = _NOTHING
    games: int = 0

    @property
    def key(self) -> tuple[Kind, int]:
        return self.kind, self.id


class State(Enum):
    NEW = auto()
    RUNNING = auto()
    PAUSED = auto()
    CANCELLED = auto()


class Task:
    """An attempt at a job. The scheduler sets its state; its thread obeys and notes progress."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.state = State.NEW
        self.turn_started = 0.0
        # The bots that the job is waiting for now, and how long it has waited for each in all.
        self.waiting_on = job.bots
        self.seconds: defaultdict[JobBot, float] = defaultdict(float)
        self.games_played = 0.0
        # Cancelled tasks, whose memory this one was given.
        self.predecessors: Sequence[Task] = ()
        self._cancelled = threading.Event()
        self._has_sandboxes = threading.Lock()

    def cancel(self) -> None:
        self.state = State.CANCELLED
        self._cancelled.set()

    def tick(self) -> None:
        self.sleep(0)

    def sleep(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise Cancelled

    def play(self, pool: MatchPool, spec: MatchSpec) -> MatchResult:
        while self.state is State.PAUSED or any(
            task._has_sandboxes.locked() for task in self.predecessors
        ):
            self.sleep(0.05)
        self.predecessors = ()
        with self._has_sandboxes:
            self.tick()
            return pool.play(spec, self._note, lambda: self.state is State.PAUSED)

    def _note(self, progress: MatchProgress) -> None:
        self.tick()
        self.waiting_on = (self.job.bots[progress.waiting_on],)
        self.games_played = progress.games
