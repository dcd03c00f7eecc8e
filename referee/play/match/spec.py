"""The input and the result of a match."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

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
    # Matches with the same key at the same table share the bot's process, and its clock.
    key: str
    prepared: PreparedBot
    # How long its process is kept once it has no match.
    idle_seconds: float = 120.0


@dataclass(frozen=True)
class Table:
    """All that the matches of a block have in common."""

    rules: Rules
    seats: int
    limits: Limits
    # With one, the results say how lucky each bot was.
    luck_model: bytes | None = None
    # With its network, the reference player takes the seats that a lineup leaves.
    reference: bytes | None = None
    # Whether the results give each bot's peak memory, and its own timing.
    measures_usage: bool = False


class MatchSpec(NamedTuple):
    table: Table
    lineup: tuple[MatchBot, ...]
    deal_key: bytes
    first: int
    games: int
    # The bots are told that their time to warm up has gone, to see what pace they can keep.
    tests_pace: bool = False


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


@dataclass(slots=True)
class Usage:
    """What a bot's process has used since its last match ended, in all its games."""

    decisions: int = 0
    # How long its games waited for its answers.
    seconds: float = 0.0
    # What its clock was charged, and what its decisions and games added to the clock.
    cpu_seconds: float = 0.0
    earned_seconds: float = 0.0
    peak_memory: int = 0
    # The longest wait for a new sandbox's first answer.
    startup_seconds: float = 0.0
    # These two are of its decisions alone, as the bot reports them.
    own_cpu_seconds: float = 0.0
    slowest: SlowestDecision | None = None


@dataclass(slots=True)
class BotResult:
    # Why the bot could not start, if it never did.
    start_error: str | None = None
    wins: int = 0
    fault_counts: dict[str, int] = field(default_factory=dict)
    # Only the first few faults of a match are kept with their messages.
    faults: list[Fault] = field(default_factory=list)
    # What its process has printed since the last log was taken, in all its games.
    log: str = ""
    usage: Usage = field(default_factory=Usage)
    notes: Notes = field(default_factory=dict)
    # The start of what it printed at each decision. The log has it too.
    printed: Notes = field(default_factory=dict)


@dataclass(frozen=True)
class MatchResult:
    bots: tuple[BotResult, ...]
    record: bytes
    # By game: the winner's position in the lineup, or -1 if nobody won.
    winners: NDArray[np.int64] = field(compare=False)
    # By game and position.
    luck: NDArray[np.float64] | None = field(compare=False)
