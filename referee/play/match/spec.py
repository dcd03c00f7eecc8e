"""The input and the result of a match."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from arena_sdk import Rules
from arena_sdk._engine import FaultReason
from referee.common.limits import Limits
from referee.play.match.notes import Notes
from referee.play.sandbox.base import PreparedBot

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class MatchBot:
    # A warm sandbox is reused only for the same key.
    key: str
    prepared: PreparedBot


@dataclass(frozen=True)
class MatchSpec:
    rules: Rules
    limits: Limits
    lineup: tuple[MatchBot, ...]
    deal_key: bytes
    first: int
    games: int
    # Whether the result gives each bot's `Usage`.
    measures_usage: bool = False
    keep_warm: bool = True
    # Seats for people or for the reference player, in addition to the lineup.
    other_seats: int = 0
    # With its network, the reference player takes those seats.
    reference: bytes | None = None
    # With one, the result says how lucky each bot was.
    luck_model: bytes | None = None

    @property
    def memory(self) -> int:
        """The most memory that the match's sandboxes can hold together."""
        return len(self.lineup) * self.limits.memory_size


class MatchProgress(NamedTuple):
    # Games in flight count as fractions.
    games: float
    # The position in the lineup of the bot that is starting up or deciding.
    waiting_on: int


# It may raise, to abandon the match.
ReportProgress: TypeAlias = Callable[[MatchProgress], None]


@dataclass(frozen=True)
class Orders:
    """What a pool tells a match host. They hold until the next ones."""

    # Bytes for all of the host's sandboxes, busy or warm.
    memory: int
    paused: bool = False


@dataclass(frozen=True)
class Fault:
    game: int
    seat: int
    turn: int
    reason: FaultReason
    message: str


class SlowestDecision(NamedTuple):
    cpu_seconds: float
    game: int
    turn: int


@dataclass
class Usage:
    peak_memory: int = 0
    # The longest wait for a new sandbox's first answer.
    startup_seconds: float = 0.0
    # What its clock was charged, also as a share of what the clock allowed.
    cpu_seconds: float = 0.0
    clock_share: float = 0.0
    # These two are of its decisions alone, as the bot reports them.
    own_cpu_seconds: float = 0.0
    slowest: SlowestDecision | None = None


@dataclass
class BotResult:
    started: bool = False
    wins: int = 0
    fault_counts: dict[str, int] = field(default_factory=dict)
    # Only the first few faults of a match are kept with their messages.
    faults: list[Fault] = field(default_factory=list)
    log: str = ""
    decisions: int = 0
    # How long the match waited for its answers.
    seconds: float = 0.0
    usage: Usage = field(default_factory=Usage)
    notes: Notes = field(default_factory=dict)


@dataclass(frozen=True)
class MatchResult:
    bots: tuple[BotResult, ...]
    record: bytes
    # By game: the winner's position in the lineup, or -1 if nobody won.
    winners: NDArray[np.int64] = field(compare=False)
    # By game and position.
    luck: NDArray[np.float64] | None = field(compare=False)
