"""What each bot chose in each situation, which is a count and a hand."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import CARDS, SUITS, codes
from arena_sdk._engine.arrays import Bools, Ints
from referee.play.models.features import rank_table
from referee.play.replay.replay import Replay
from referee.play.review.costs import effect_ids
from referee.play.review.recorded_games import RecordedGames

# Many authors find these for themselves. `_follows` has them in this order.
PLAIN_STRATEGIES = (
    "keep their safe cards and otherwise play for the highest count, as hoarder does",
    "play for the highest count, as greedy and the scaffold do",
    "keep their safe cards and otherwise play for the lowest count",
    "play for the lowest count",
)
_MULTIPLIER = 0x5851F42D4C957F2D


class Choices(NamedTuple):
    """Bots' choices as arrays, with a row for each decision between moves that differ in effect."""

    bot: Ints
    # These three are hashes. Only in the exact situation do cards that do the same differ.
    situation: Ints
    exact_situation: Ints
    move: Ints
    # A column for each plain strategy.
    follows: Bools

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def joint_key(first: Ints, *others: Ints) -> Ints:
    """Hash each row of these columns into one number."""
    key = first
    for column in others:
        key = (key ^ key >> 29) * _MULTIPLIER + column
    return key


def read_choices(replays: Sequence[Replay], numbers: Mapping[str, int]) -> Choices:
    """Collect the choices that bots made in the replays. `numbers` has each bot's, by name."""
    rules, seats = replays[0].rules, len(replays[0].seats)
    bots = np.array([[numbers[name] for name in replay.seats] for replay in replays])
    # The last is that of no card.
    effects = np.append(effect_ids(rules, seats), len(CARDS))
    is_safe = rank_table(rules).is_safe
    recorded, nothing = RecordedGames(replays), np.zeros(0, np.int64)
    engine = recorded.engine
    parts = [
        Choices(nothing, nothing, nothing, nothing, np.zeros((0, len(PLAIN_STRATEGIES)), bool))
    ]
    for games, played, _ in recorded.turns():
        moves = engine.moves[games]
        options, chosen = (
            joint_key(codes.value_of(each), effects[codes.card_of(each)])
            for each in (moves, played)
        )
        had_choice = (played != 0) & ((moves != 0) & (options != chosen[:, None])).any(axis=1)
        games, moves, played = games[had_choice], moves[had_choice], played[had_choice]
        seat, count = engine.turn[games], engine.count[games]
        hands = engine.hands[games, seat]
        situation, exact = (joint_key(count, *np.sort(each).T) for each in (effects[hands], hands))
        follows = _follows(moves, played, is_safe)
        parts.append(Choices(bots[games, seat], situation, exact, chosen[had_choice], follows))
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
