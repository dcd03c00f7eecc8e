"""The input and the result of a match."""

import random
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from arena_sdk import Game, Move, Rules
from arena_sdk._engine import Engine, FaultReason, engine_of
from referee.limits import Limits
from referee.sandbox.base import PreparedBot

MAX_GAMES_PER_MATCH = 1000
_EVENTS_PER_MATCH = 1_500_000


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
    measure_memory: bool = False
    keep_warm: bool = True
    # Seats for human players, in addition to the lineup.
    humans: int = 0

    @property
    def memory(self) -> int:
        """The most that its sandboxes can hold together."""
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


@dataclass
class BotResult:
    started: bool = False
    wins: int = 0
    fault_counts: dict[str, int] = field(default_factory=dict)
    # Only the first few faults of a match are kept with their messages.
    faults: list[Fault] = field(default_factory=list)
    log: str = ""
    decisions: int = 0
    seconds: float = 0.0
    peak_memory: int = 0


@dataclass(frozen=True)
class MatchResult:
    bots: tuple[BotResult, ...]
    record: bytes


def games_per_match(rules: Rules, seats: int) -> int:
    """A match is held in memory whole, so rules that make long games get shorter matches."""
    longest = max(len(game.events) for game in _sample_games(rules, seats, 3, min))
    return max(min(_EVENTS_PER_MATCH // longest, MAX_GAMES_PER_MATCH), 1)


def decisions_per_game(rules: Rules, seats: int) -> float:
    """A rough figure, from a few games between bots that play for the highest count."""
    return statistics.fmean(game.plays for game in _sample_games(rules, seats, 20, max))


def _sample_games(
    rules: Rules, seats: int, games: int, pick: Callable[..., Move]
) -> Iterator[Engine]:
    rng = random.Random(0)
    for _ in range(games):
        game = Game(rules, seats, rng)
        while not game.is_over:
            game.play(pick(game.moves, key=lambda move: move.count))
        yield engine_of(game)
