"""`learning.encode` and `encode_rich`, for all the games of a vector engine at once."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import codes
from arena_sdk._engine.cards import RANKS, SUITS
from arena_sdk._engine.vector import NO_CARD, Ints, VectorEngine
from arena_sdk.learning import _ROOM_STEPS

# By card: 1 under its rank. The row for `NO_CARD` is all zeros.
_ONE_HOT = np.eye(len(RANKS) + 1, len(RANKS), dtype=np.float32).repeat(len(SUITS), axis=0)


class Observer:
    """A recorder that keeps what observations need of each game's history, all of it public."""

    def __init__(self, seats: int, games: int) -> None:
        # By game. `_played` also goes by rank, and is since the last shuffle.
        self._count = np.zeros(games, np.int64)
        self._top_card = np.zeros(games, np.int64)
        self._played = np.zeros((games, len(RANKS)), np.float32)
        # By game and seat: its last play in this round, and the count that it was made at.
        self._last_card = np.full((games, seats), NO_CARD)
        self._last_count = np.zeros((games, seats), np.int64)
        # By game and seat: when it last played and last bust, as a number of calls to `record`.
        self._played_at = np.zeros((games, seats), np.int64)
        self._bust_at = np.zeros((games, seats), np.int64)
        self._now = 0

    def forget(self, games: Ints) -> None:
        """Clear the busts remembered for these games, before new ones are dealt."""
        self._bust_at[games] = 0

    def record(
        self, games: Ints, kind: int, seats: Any = 0, cards: Any = 0, values: Any = 0
    ) -> None:
        self._now += 1
        if kind == codes.PLAY:
            self._last_card[games, seats] = self._top_card[games] = cards
            self._last_count[games, seats] = self._count[games]
            self._played_at[games, seats] = self._now
            self._played[games, cards // len(SUITS)] += 1
            self._count[games] = values
        elif kind == codes.SHUFFLE:
            self._played[games] = _ONE_HOT[self._top_card[games]]
        elif kind == codes.BUST:
            self._bust_at[games, seats], self._count[games] = self._now, 0
        elif kind == codes.ROUND:
            self._played[games] = self._count[games] = self._last_count[games] = 0
            self._last_card[games] = NO_CARD

    def record_deal(self, games: Ints, hands: Ints) -> None:
        """Ignore a deal, since a seat's own hand is read from the engine."""

    def encode(self, engine: VectorEngine, is_rich: bool) -> NDArray[np.float32]:
        """Encode each game as a row of numbers, as its seat to play sees it."""
        rules, games = engine.rules, np.arange(len(engine.turn))
        steps = np.arange(engine.seats) * engine.direction[:, None]
        # Indexes a flattened array by game and seat, from this seat on in the direction of play.
        order = games[:, None] * engine.seats + (engine.turn[:, None] + steps) % engine.seats
        count, lives = engine.count[:, None], engine.lives.take(order)
        columns = [
            _ONE_HOT.take(engine.hands[games, engine.turn].T, axis=0).sum(axis=0) / len(SUITS),
            self._played / len(SUITS),
            rules.limit - count <= np.arange(_ROOM_STEPS),
            np.maximum(count, 0) / rules.limit,
            engine.stock_size[:, None] / len(rules.deck),
            engine.direction[:, None] == 1,
            lives / rules.lives,
            engine.hand_sizes.take(order) / rules.hand_size,
        ]
        if is_rich:
            others, is_alive = order[:, 1:], lives[:, 1:] > 0
            last_cards = np.where(is_alive, self._last_card.take(others), NO_CARD)
            columns += [
                _ONE_HOT.take(last_cards, axis=0).reshape(len(games), -1),
                np.maximum(self._last_count.take(others), 0) * is_alive / rules.limit,
                self._bust_at.take(others) > self._played_at.take(order[:, :1]),
            ]
        return np.concatenate(columns, axis=1, dtype=np.float32)
