"""What each bot chose in each situation. A situation is a count and a hand, without suits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import CARDS, SUITS, codes
from arena_sdk._engine.vector import Bools, Ints
from referee.models.features import rank_table
from referee.replay.replay import Replay
from referee.review.costs import effect_ids
from referee.review.recorded_games import RecordedGames

# Many authors find these for themselves. `_follows` has them in this order.
PLAIN_STRATEGIES = (
    "keep their safe cards and otherwise play for the highest count, as hoarder does",
    "play for the highest count, as greedy and the scaffold do",
    "keep their safe cards and otherwise play for the lowest count",
    "play for the lowest count",
)
# Keys are hashes: an overflow does no harm.
_PRIME = 1_000_003


@dataclass(frozen=True)
class Choices:
    """A row for each decision between moves that do different things."""

    bot: Ints
    situation: Ints
    # Its key also holds the situation.
    choice: Ints
    # A column for each plain strategy.
    follows: Bools

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        columns = zip(*((p.bot, p.situation, p.choice, p.follows) for p in parts), strict=True)
        return cls(*map(np.concatenate, columns))


class _NoRecorder:
    def record(self, *event: Any, **fields: Any) -> None:
        pass

    record_deal = record


def read_choices(replays: Sequence[Replay], numbers: Mapping[str, int]) -> Choices:
    """`numbers` gives each bot's, by name."""
    rules, seats = replays[0].rules, len(replays[0].seats)
    bots = np.array([[numbers[name] for name in replay.seats] for replay in replays])
    # The last is that of no card.
    effects = np.append(effect_ids(rules, seats), len(CARDS))
    is_safe = rank_table(rules).is_safe
    recorded, nothing = RecordedGames(replays, _NoRecorder()), np.zeros(0, np.int64)
    engine = recorded.engine
    parts = [Choices(nothing, nothing, nothing, np.zeros((0, len(PLAIN_STRATEGIES)), bool))]
    for games, played, _ in recorded.turns():
        moves = engine.moves[games]
        options = codes.value_of(moves) * _PRIME + effects[codes.card_of(moves)]
        chosen = codes.value_of(played) * _PRIME + effects[codes.card_of(played)]
        had_choice = (played != 0) & ((moves != 0) & (options != chosen[:, None])).any(axis=1)
        games, moves, played = games[had_choice], moves[had_choice], played[had_choice]
        seat, situation = engine.turn[games], engine.count[games].astype(np.int64)
        for effect in np.sort(effects[engine.hands[games, seat]], axis=1).T:
            situation = situation * _PRIME + effect
        choice = situation * _PRIME**2 + chosen[had_choice]
        parts.append(
            Choices(bots[games, seat], situation, choice, _follows(moves, played, is_safe))
        )
    return Choices.joined(parts)


def _follows(moves: Ints, played: Ints, is_safe: NDArray[Any]) -> Bools:
    """Which safe card to spend, when one must go, is left open."""
    is_move, counts = moves != 0, codes.value_of(moves)
    is_spare = is_move & ~is_safe[codes.card_of(moves) // len(SUITS)]
    count, spends = codes.value_of(played), is_safe[codes.card_of(played) // len(SUITS)]
    columns = []
    for sign in (1, -1):
        is_better = sign * counts > sign * count[:, None]
        keeps = ~(is_spare & (is_better | spends[:, None])).any(axis=1)
        columns += [keeps, ~(is_move & is_better).any(axis=1)]
    return np.column_stack(columns)
