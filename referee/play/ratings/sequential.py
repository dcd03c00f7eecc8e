"""Is one bot better than another? A test that may be looked at after every game.

The interval is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and
Ramdas, "Time-uniform central limit theory and asymptotic confidence sequences", arXiv:2103.06476:

    mean ± deviation · sqrt(2 (t ρ² + 1) / (t² ρ²) · log(sqrt(t ρ² + 1) / α))
"""

import math
from typing import Literal, TypeAlias

from referee.play.ratings.elo import ELO_PER_ABILITY, Z95, elo_from_score

Verdict: TypeAlias = Literal["better", "worse", "equal", "undecided"]

EQUAL_WITHIN = 10.0
ALPHA = 0.05
# The bound rests on the central limit theorem, which needs some games first.
MIN_GAMES = 40
# Any ρ is valid. This one makes the interval tightest at about 1,000 games.
_RHO_SQUARED = 0.008
# Pseudo-observations with a fair coin's variance, so that 200-0 does not look like certainty.
_PRIOR_GAMES = 4
# The prior for the coefficient on luck, with about the weight of ten games.
_PRIOR_SCALE = 0.8
_PRIOR_WEIGHT = 1.5


class _Mean:
    """Welford's running mean and spread."""

    def __init__(self) -> None:
        self.count = 0
        self.mean = self._squares = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        gap = value - self.mean
        self.mean += gap / self.count
        self._squares += gap * (value - self.mean)

    @property
    def error(self) -> float:
        variance = (self._squares + _PRIOR_GAMES / 4) / (self.count + _PRIOR_GAMES - 1)
        return math.sqrt(variance / self.count)


def sequence_width(games: int) -> float:
    """The half-width of the interval after so many games, in standard errors."""
    spread = games * _RHO_SQUARED + 1
    return math.sqrt(2 * spread / (spread - 1) * math.log(math.sqrt(spread) / ALPHA))


class Score:
    """One bot's mean score, raw and with its luck taken out."""

    def __init__(self) -> None:
        self.raw = _Mean()
        self.adjusted = _Mean()
        self._luck_squares = _PRIOR_WEIGHT
        self._luck_products = _PRIOR_WEIGHT * _PRIOR_SCALE

    def add(self, score: float, luck: float = 0.0) -> float:
        """Count one game's score, and return that score with its luck taken out."""
        # The scale comes from earlier games only, so the term taken off still averages zero.
        self.adjusted.add(adjusted := score - self._luck_products / self._luck_squares * luck)
        self.raw.add(score)
        self._luck_squares += luck * luck
        self._luck_products += luck * (score - self.raw.mean)
        return adjusted


class Comparison(Score):
    """A test of whether one bot is better than another that has all the other seats.

    Add games in the order of their numbers. The order of finishing would be biased.
    If the number of games was fixed beforehand, the ordinary, narrower interval is valid.
    """

    def __init__(self, watched: bool = True, seats: int = 2) -> None:
        super().__init__()
        self._watched = watched
        self._seats = seats
        # The mean whose interval decides.
        self._tested = self.adjusted

    def elo(self) -> tuple[float, float, float]:
        """The estimated difference in Elo, and the two ends of its 95% interval."""
        games, mean = self._tested.count, self._tested.mean
        margin = self._tested.error * (sequence_width(games) if self._watched else Z95)
        return self._elo_at(mean), self._elo_at(mean - margin), self._elo_at(mean + margin)

    def _elo_at(self, mean: float) -> float:
        return elo_from_score(self._possible(mean)) + ELO_PER_ABILITY * math.log(self._seats - 1)

    def _possible(self, score: float) -> float:
        """A perfect score counts as if half of one more game had been lost."""
        edge = 0.5 / (self._tested.count + 1)
        return min(max(score, edge), 1 - edge)

    def verdict(self) -> Verdict:
        if self.adjusted.count < (MIN_GAMES if self._watched else 10):
            return "undecided"
        _, low, high = self.elo()
        if low >= -EQUAL_WITHIN and high <= EQUAL_WITHIN:
            return "equal"
        return "better" if low > 0 else "worse" if high < 0 else "undecided"


class FieldComparison(Comparison):
    """A test of two bots that meet the same others: at one table, or heads-up each at its own.

    The gap between their scores is tested. To turn it into Elo, the sum of their scores is taken
    as known, which can only widen the interval.
    """

    def __init__(self, watched: bool, seats: int) -> None:
        super().__init__(watched, seats)
        self.old = Score()
        self._tested = _Mean()

    def add_both(self, new: tuple[float, float], old: tuple[float, float]) -> None:
        """Count one game for each bot. `new` and `old` are each a score and its luck."""
        self._tested.add(self.add(*new) - self.old.add(*old))

    def _elo_at(self, mean: float) -> float:
        # If both never win, or always do, no gap would be possible, and they would seem equal.
        least = abs(mean) + 1 / (self._tested.count + 1)
        total = min(max(self.adjusted.mean + self.old.adjusted.mean, least), 2 - least)
        new, old = self._possible((total + mean) / 2), self._possible((total - mean) / 2)
        if self._seats == 2:
            return elo_from_score(new) - elo_from_score(old)
        return ELO_PER_ABILITY * math.log(new / old)
