"""The axis that ratings are drawn along."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from referee.contest.results.reports import Standing, VersionReport
from referee.play.ratings.elo import CENTRE

_MAX_TICKS = 6
_STEPS = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def of(cls, rated: Iterable[Standing | VersionReport]) -> "Scale":
        """Make a scale on which all these ratings' intervals fit."""
        ends = [end for each in rated for end in (each.low, each.high) if end is not None]
        return cls(min(ends, default=CENTRE) - 5, max(ends, default=CENTRE) + 5)

    def __call__(self, elo: float) -> str:
        return f"{4 + 92 * (elo - self.low) / (self.high - self.low):.1f}%"

    @property
    def ticks(self) -> range:
        step = next(step for step in _STEPS if (self.high - self.low) / step < _MAX_TICKS)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)
