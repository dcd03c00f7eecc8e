"""Elo ratings with the luck of the cards taken out, as a control variate.

In one game, y is 1 for the winner and 0 for the others, and L is each bot's luck, which averages
zero. The adjusted score is y - A·L, with A = seats · (diag(p) - p pᵀ) · diag(u). There p has each
bot's chance to win by raw results, so luck counts for less where the result is hardly in doubt,
and u has a fitted scale for each bot. docs/ratings.md gives the whole method.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from referee.play.ratings import elo
from referee.play.ratings.elo import Fit, Floats, Integers

# The prior for the scales: all lie near one value, which lies near this one.
_PRIOR_SCALE = 0.9
_COMMON_DEVIATION = 0.3
_OWN_DEVIATION = 0.15
# About how much of a result's variance luck leaves. It weighs the games against that prior.
_UNEXPLAINED = 0.3
# A bot with this much information has a variance that is half measured and half binomial.
_LITTLE_INFORMATION = 1.75


@dataclass(frozen=True)
class AdjustedFit:
    fit: Fit
    # By bot: the wins that the cards gave it, or below 0 took from it.
    lucky_wins: Floats


def luck_sums(winners: Integers, luck: Floats) -> NDArray[np.float32]:
    """Sum up games into all that `fit` needs: ΣL, then the rows of Σy·Lᵀ, then those of ΣL·Lᵀ.

    Both arguments have a row for each game, and go by position. A winner below 0 is none.
    """
    won = winners[:, None] == np.arange(luck.shape[1])
    sums: Floats = np.column_stack([np.ones(len(luck)), won, luck]).T @ luck
    return sums.astype(np.float32)


def fit(raw: Fit, lineups: Integers, wins: Integers, sums: Floats) -> AdjustedFit:
    """Refit the ratings with luck taken out.

    `raw` is the fit by wins alone. `sums` has the `luck_sums` of each lineup.
    """
    bots, seats = len(raw.abilities), lineups.shape[1]
    total, with_wins, squares = sums[:, 0], sums[:, 1 : 1 + seats], sums[:, 1 + seats :]
    chances = elo.chances_at(raw.abilities[lineups])
    slopes = seats * elo.covariances(chances)
    with_surprise = np.diagonal(_with_surprise(with_wins, chances), axis1=1, axis2=2)
    scales = _scales(
        elo.sum_by_pair(bots, lineups, seats * slopes * squares),
        elo.sum_by_bot(bots, lineups, seats * with_surprise),
    )
    coefficients = slopes * scales[lineups][:, None, :]
    lucky_wins = (coefficients * total[:, None, :]).sum(axis=2)
    adjusted = elo.fit(bots, lineups, wins - lucky_wins, start=raw.abilities)

    chances = elo.chances_at(adjusted.abilities[lineups])
    transposed = coefficients.swapaxes(1, 2)
    cross = _with_surprise(with_wins, chances) @ transposed
    explained = cross + cross.swapaxes(1, 2) - coefficients @ squares @ transposed
    games = wins.sum(axis=1, keepdims=True)
    spreads = _about_own_mean(
        _surprise_squares(wins, chances) - explained, wins - lucky_wins - games * chances, games
    )
    measured = elo.sum_by_pair(bots, lineups, spreads)
    return AdjustedFit(
        replace(adjusted, covariance=_sandwich(adjusted, measured)),
        elo.sum_by_bot(bots, lineups, lucky_wins),
    )


def _with_surprise(with_wins: Floats, chances: Floats) -> Floats:
    """Σ(y - p)·Lᵀ, over the games that had a winner."""
    products: Floats = with_wins - chances[:, :, None] * with_wins.sum(axis=1, keepdims=True)
    return products


def _surprise_squares(wins: Integers, chances: Floats) -> Floats:
    """Σ(y - p)·(y - p)ᵀ, over the games that had a winner."""
    by_winner = np.eye(wins.shape[1]) - chances[:, None, :]
    squares: Floats = by_winner.swapaxes(1, 2) @ (wins[:, :, None] * by_winner)
    return squares


def _about_own_mean(squares: Floats, totals: Floats, games: Integers) -> Floats:
    """Sums of squares with Bessel's correction, in each lineup that has more than one game.

    A lineup whose results the ratings explain badly is no noisier for that.
    """
    n = games[:, :, None]
    centred = (n * squares - totals[:, :, None] * totals[:, None, :]) / np.maximum(n - 1, 1)
    return np.where(n > 1, centred, squares)


def _scales(squares: Floats, products: Floats) -> NDArray[Any]:
    """Ridge regression of the surprises on the luck, from its normal equations."""
    bots = len(products)
    common = 1 / (bots + (_OWN_DEVIATION / _COMMON_DEVIATION) ** 2)
    prior = _UNEXPLAINED / _OWN_DEVIATION**2 * (np.eye(bots) - common)
    return np.linalg.solve(squares + prior, products + _PRIOR_SCALE * prior.sum(axis=1))


def _sandwich(adjusted: Fit, measured: Floats) -> Floats:
    """The covariance of the abilities, from that of each bot's total of adjusted scores.

    A bot that has hardly won, lost or played would measure as certain. So its share of the
    variance is taken as binomial, until it has some information.
    """
    information, identity = adjusted.information, np.eye(len(measured))
    own = np.diag(information)
    distrust = 1 / (1 + (np.minimum.outer(own, own) / _LITTLE_INFORMATION) ** 2)
    totals = measured + distrust * (information - measured)
    # The scores at a table always sum to 1, so each row must sum to 0.
    totals -= identity * totals.sum(axis=1)
    return adjusted.covariance @ (totals + identity / elo.PRIOR_DEVIATION**2) @ adjusted.covariance
