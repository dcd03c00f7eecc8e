"""What a `MatchPool` and its match hosts say to each other."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from referee.common.errors import ArenaError
from referee.play.match.spec import MatchResult, MatchSpec

Outcome: TypeAlias = MatchResult | ArenaError


class Ticket(NamedTuple):
    """A match's name in a host: the number of its block, and the caller's own id for it."""

    block: int
    id: int


@dataclass(frozen=True)
class NewBlock:
    number: int
    # By id. They are all at one table, and begin in this order.
    matches: Mapping[int, MatchSpec]


@dataclass(frozen=True)
class Drop:
    block: int
    ids: Collection[int]


@dataclass(frozen=True)
class Orders:
    """They hold until the next ones."""

    # How many cores its bots may think on, and the bytes for all its sandboxes.
    cores: int
    memory: int
    # By key: how many matches each bot has to come. It decides who is stopped when memory is short.
    matches_to_come: Mapping[str, int] = field(default_factory=dict)


class BotStatus(NamedTuple):
    """What is known of a live bot. If it has several processes, this is of the oldest."""

    # Seconds a decision, or None until that is known.
    pace: float | None
    # None until it is measured.
    memory: int | None


@dataclass(frozen=True)
class Status:
    # By key.
    bots: Mapping[str, BotStatus] = field(default_factory=dict)
    # By block and id: the games done, of each match that has begun.
    progress: Mapping[int, Mapping[int, float]] = field(default_factory=dict)
    # Its budget of memory, which is less than it was given if the machine has run out.
    memory: int = 0
    # By key: the seconds for which each bot was waited for, since the last status.
    waited: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Ended:
    # By block and id.
    outcomes: Mapping[int, Mapping[int, Outcome]]
