"""A game's source of randomness."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, Protocol


class Chance(Protocol):
    def shuffle(self, cards: Sequence[int]) -> Sequence[int]:
        """Shuffle the cards into a stock, whose last element is on top."""

    def slips(self, seat: int, probability: float) -> bool:
        """Decide whether this seat, which is out, is dealt into the next round by mistake."""


class RandomChance:
    def __init__(self, rng: random.Random) -> None:
        self._random = rng.random

    def __reduce__(self) -> tuple[Any, ...]:
        # `deepcopy` would keep the bound method as it is, and so share the generator.
        return RandomChance, (self._random.__self__,)  # type: ignore[attr-defined]

    def shuffle(self, cards: Sequence[int]) -> list[int]:
        # Quicker than random.shuffle.
        random = self._random
        return sorted(cards, key=lambda _: random())

    def slips(self, seat: int, probability: float) -> bool:
        return self._random() < probability
