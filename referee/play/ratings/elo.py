"""Elo ratings by maximum likelihood, in the model P(i wins) = w_i / sum of w over the table.

Heads-up this is the Bradley-Terry model, which is Elo's curve. Abilities are log w.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ELO_PER_ABILITY = 400 / math.log(10)
CENTRE = 1500.0
Z95 = 1.959964
# A normal prior this wide is worth a quarter of a game, and keeps 200-0 finite.
PRIOR_DEVIATION = 4.0

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Fit:
    abilities: Floats
    covariance: Floats
    # Fisher's, without the prior.
    information: Floats

    @property
    def weights(self) -> Floats:
        """Each bot's share of the information. They sum to 1."""
        shares: Floats = np.diag(self.information) / np.trace(self.information)
        return shares

    @property
    def elo(self) -> Floats:
        """Each bot's Elo rating, centred by precision so that a little-known bot moves nobody."""
        centred: Floats = self.abilities - self.weights @ self.abilities
        return CENTRE + ELO_PER_ABILITY * centred

    @property
    def elo_errors(self) -> Floats:
        """The standard error of each rating's distance from the centre, in Elo."""
        with_centre = self.covariance @ self.weights
        variances = np.diag(self.covariance) - 2 * with_centre + self.weights @ with_centre
        errors: Floats = np.sqrt(np.maximum(variances, 0))
        return ELO_PER_ABILITY * errors

    def difference_error(self, one: int, other: int) -> float:
        """The standard error of the difference of two abilities."""
        c = self.covariance
        return math.sqrt(max(c[one, one] + c[other, other] - 2 * c[one, other], 0))

    def tells_apart(self, one: int, other: int) -> bool:
        gap = abs(self.abilities[one] - self.abilities[other])
        return bool(gap > Z95 * self.difference_error(one, other))


def fit(
    bots: int,
    lineups: Integers,
    wins: Integers | Floats,
    prior: float = PRIOR_DEVIATION,
    start: Floats | None = None,
) -> Fit:
    """Fit the bots' abilities. Each row of `lineups` has bot numbers, and of `wins` their wins."""
    # In one order, the sums are rounded the same way however the results came.
    order = np.lexsort(lineups.T[::-1])
    lineups, won = lineups[order], wins[order].astype(float)
    games = won.sum(axis=1, keepdims=True)

    abilities = np.zeros(bots) if start is None else start.copy()
    for _ in range(200):
        chances = chances_at(abilities[lineups])
        slope = sum_by_bot(bots, lineups, won - games * chances) - abilities / prior**2
        information = sum_by_pair(bots, lineups, games[:, :, None] * covariances(chances))
        precision = information + np.eye(bots) / prior**2
        step = np.linalg.solve(precision, slope)
        # Far from the optimum, a whole Newton step can overshoot.
        abilities += step / max(np.abs(step).max(), 1)
        if np.ptp(step) < 1e-9:
            break
    return Fit(abilities, np.linalg.inv(precision).astype(np.float64), information)


def chances_at(abilities: Floats) -> Floats:
    """Each bot's chance to win, with a row for each table."""
    odds = np.exp(abilities - abilities.max(axis=1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def covariances(chances: Floats) -> Floats:
    """The covariance of one game's result at each table, which is diag(p) - p pᵀ."""
    return chances[:, :, None] * (np.eye(chances.shape[1]) - chances[:, None, :])


def sum_by_bot(bots: int, lineups: Integers, values: Floats) -> Floats:
    return np.bincount(lineups.ravel(), values.ravel(), bots).astype(np.float64)


def sum_by_pair(bots: int, lineups: Integers, blocks: Floats) -> Floats:
    """Add up a square matrix for each lineup into one matrix for the whole field."""
    pairs = lineups[:, :, None] * bots + lineups[:, None, :]
    return sum_by_bot(bots**2, pairs, blocks).reshape(bots, bots)


def elo_from_score(score: float) -> float:
    return ELO_PER_ABILITY * math.log(score / (1 - score))


def share_interval(wins: int, games: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of wins."""
    centre = (wins + Z95**2 / 2) / (games + Z95**2)
    margin = Z95 * math.sqrt(wins * (games - wins) / games + Z95**2 / 4) / (games + Z95**2)
    return max(centre - margin, 0), min(centre + margin, 1)
