"""The shuffles and slips of `deals.py`, for the vector engine."""

import math

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import CARDS
from referee.play.match.deals import keyed_bytes


class VectorDeals:
    """The shuffles and dealer slips of a run of games, whose row 0 is game `first`."""

    def __init__(self, key: bytes, first: int, games: int, seats: int) -> None:
        self._key = key
        self._first = first
        self._seats = seats
        self._shuffles = np.zeros(games, np.int64)

    def shuffle_keys(self, games: NDArray[np.int64]) -> NDArray[np.uint64]:
        keys = self._integers(b"shuffle", games, len(CARDS))
        self._shuffles[games] += 1
        return keys

    def slips(self, games: NDArray[np.int64], probability: float) -> NDArray[np.bool_]:
        # Compared as integers: NumPy would round each one to a float.
        return self._integers(b"slip", games, self._seats) < math.ceil(probability * 2**64)

    def _integers(self, purpose: bytes, games: NDArray[np.int64], count: int) -> NDArray[np.uint64]:
        positions = zip((self._first + games).tolist(), self._shuffles[games].tolist(), strict=True)
        streams = [
            keyed_bytes(self._key, purpose, game, index, 8 * count) for game, index in positions
        ]
        return np.frombuffer(b"".join(streams), ">u8").astype(np.uint64).reshape(-1, count)
