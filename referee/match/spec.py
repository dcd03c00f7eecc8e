"""What a match is given, and what it gives back."""

import random
from dataclasses import dataclass, field

from arena_sdk import Game, Rules
from arena_sdk._events import FaultReason
from referee.limits import Limits
from referee.sandbox.base import Launch

MAX_GAMES_PER_MATCH = 1000
_EVENTS_PER_MATCH = 1_500_000


@dataclass(frozen=True)
class Contender:
    # Only a contender with the same key is ever given this one's sandbox.
    key: str
    launch: Launch


@dataclass(frozen=True)
class MatchSpec:
    rules: Rules
    limits: Limits
    lineup: tuple[Contender, ...]
    deal_key: bytes
    first: int
    games: int
    measure_memory: bool = False


@dataclass(frozen=True)
class Fault:
    game: int
    seat: int
    turn: int
    reason: FaultReason
    message: str


@dataclass
class BotResult:
    wins: int = 0
    fault_counts: dict[str, int] = field(default_factory=dict)
    # Only the first few of a match are kept in words.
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
    rng = random.Random(0)
    longest = 0
    for _ in range(3):
        game = Game(rules, seats, rng)
        while not game.is_over:
            game.play(min(game.moves, key=lambda move: move.count))
        longest = max(longest, len(game._engine.events))
    return max(min(_EVENTS_PER_MATCH // longest, MAX_GAMES_PER_MATCH), 1)
