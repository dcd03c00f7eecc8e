"""The events of many games, in one array."""

from typing import Any

import numpy as np

from arena_sdk._engine import codes
from arena_sdk._engine.vector import NO_CARD, Ints

_FIRST_CAPACITY = 256


class EventLog:
    """The events of many games in one array, in which each game has a stretch of its own.

    A game moves to a larger stretch when its own is full, so one very long game costs the others
    no memory.
    """

    def __init__(self, games: int) -> None:
        self.lengths = np.zeros(games, np.int64)
        self._capacities = np.full(games, _FIRST_CAPACITY)
        self._starts = np.arange(games) * _FIRST_CAPACITY
        self._allotted = games * _FIRST_CAPACITY
        self._events = np.zeros(self._allotted, np.int64)

    def record(
        self, games: Ints, kind: int, seats: Any = 0, cards: Any = 0, values: Any = 0
    ) -> None:
        places = self._extend(games, 1)
        self._events[places] = codes.pack(kind, seats, cards, values)

    def record_deal(self, games: Ints, hands: Ints) -> None:
        is_dealt, seats = hands != NO_CARD, np.arange(hands.shape[1])[:, None]
        totals = is_dealt.sum(axis=(1, 2))
        places = _ranges(self._extend(games, totals), totals)
        self._events[places] = codes.pack(codes.DEAL, seats, hands)[is_dealt]

    def read(self, games: Ints, skipped: Ints | int = 0) -> Ints:
        """Read these games' events end to end, leaving out the first `skipped` of each."""
        return self._events[_ranges(self._starts[games] + skipped, self.lengths[games] - skipped)]

    def _extend(self, games: Ints, totals: Ints | int) -> Ints:
        """Make room for more events, and return where each game's first one goes."""
        before = self.lengths[games]
        after = before + totals
        if (is_full := after > self._capacities[games]).any():
            self._move(games[is_full], 2 * after[is_full])
        self.lengths[games] = after
        return self._starts[games] + before

    def _move(self, games: Ints, capacities: Ints) -> None:
        starts = self._allotted + capacities.cumsum() - capacities
        self._allotted += int(capacities.sum())
        if self._allotted > len(self._events):
            self._events = np.pad(self._events, (0, 2 * self._allotted - len(self._events)))
        self._events[_ranges(starts, self.lengths[games])] = self.read(games)
        self._starts[games], self._capacities[games] = starts, capacities


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """All of `range(start, start + length)` for each pair, joined."""
    offsets: Ints = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return offsets + np.arange(len(offsets))
