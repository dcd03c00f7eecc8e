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
    # Each bot's share of the information. They sum to 1.
    weights: Floats

    @property
    def elo(self) -> Floats:
        """Centred by precision, so that a bot about which little is known moves nobody."""
        centred: Floats = self.abilities - self.weights @ self.abilities
        return CENTRE + ELO_PER_ABILITY * centred

    @property
    def elo_errors(self) -> Floats:
        """Standard errors of the distance from the centre."""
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


def fit(bots: int, lineups: Integers, wins: Integers, prior: float = PRIOR_DEVIATION) -> Fit:
    """Each row of `lineups` has bot numbers, and that row of `wins` how many games each won."""
    # In one order, the sums are rounded the same way however the results came.
    order = np.lexsort(lineups.T[::-1])
    lineups, won = lineups[order], wins[order].astype(float)
    games = won.sum(axis=1, keepdims=True)
    pairs = (lineups[:, :, None] * bots + lineups[:, None, :]).ravel()

    abilities = np.zeros(bots)
    for _ in range(200):
        at_table = abilities[lineups]
        chances = np.exp(at_table - at_table.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        expected = games * chances
        slope = np.bincount(lineups.ravel(), (won - expected).ravel(), bots) - abilities / prior**2
        blocks = expected[:, :, None] * (np.eye(lineups.shape[1]) - chances[:, None, :])
        information = np.bincount(pairs, blocks.ravel(), bots**2).reshape(bots, bots)
        precision = information + np.eye(bots) / prior**2
        step = np.linalg.solve(precision, slope)
        # Far from the optimum, a whole Newton step can overshoot.
        abilities += step / max(np.abs(step).max(), 1)
        if np.ptp(step) < 1e-9:
            break
    weights = np.diag(information) / np.trace(information)
    return Fit(abilities, np.linalg.inv(precision).astype(np.float64), weights)


def elo_from_score(score: float) -> float:
    return ELO_PER_ABILITY * math.log(score / (1 - score))
