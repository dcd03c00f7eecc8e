"""Pairs whose result is far from what their ratings predict.

Of the n games that either of two bots won, one wins each with the chance p that their ratings give.
The chance of a share as low as q is at most exp(-n·KL(q‖p)), which is Chernoff's bound.
Bonferroni's correction allows for the number of pairs.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from referee.integrity.reports import Finding
from referee.ratings import elo
from referee.ratings.elo import Floats, Integers

# The chance of any finding at all, if every pair is within the tolerance.
_FALSE_ALARM = 0.02
# Some honest styles do better against each other than their ratings say.
_TOLERANCE_ELO = 60
MAX_FINDINGS = 50


def thrown_games(names: Sequence[str], lineups: Integers, wins: Integers) -> Iterator[Finding]:
    """Each row has a match's bots, as indexes into `names`, and the games that each of them won.

    Thrown games also bend the two ratings, so each pair that is found is left out of the next fit.
    """
    bots = len(names)
    won = _wins_by_pair(bots, lineups, wins)
    if not (tests := np.count_nonzero(won + won.T)):
        return
    abilities = elo.fit(bots, lineups, wins).abilities
    for _ in range(MAX_FINDINGS):
        surprise = _surprise(_wins_by_pair(bots, lineups, wins), abilities)
        loser, winner = divmod(int(surprise.argmax()), bots)
        if surprise[loser, winner] < math.log(tests / _FALSE_ALARM):
            return
        has_both = (lineups == loser).any(axis=1) & (lineups == winner).any(axis=1)
        lineups, wins = lineups[~has_both], wins[~has_both]
        abilities = elo.fit(bots, lineups, wins, start=abilities).abilities
        games = won[loser, winner] + won[winner, loser]
        expected = games / (1 + math.exp(abilities[winner] - abilities[loser]))
        yield Finding(
            kind="thrown-games",
            bots=[names[loser], names[winner]],
            evidence=f"{names[loser]} won {won[loser, winner]:,.0f} of {games:,.0f} against "
            f"{names[winner]}, where {expected:,.0f} were expected.",
        )


def _wins_by_pair(bots: int, lineups: Integers, wins: Integers) -> Floats:
    """What the bot of the row won with that of the column at the table."""
    seats = lineups.shape[1]
    return elo.sum_by_pair(bots, lineups, wins[:, :, None] * (1 - np.eye(seats)))


def _surprise(won: Floats, abilities: Floats) -> Floats:
    """By pair: minus the log of the bound on the chance that the row's bot wins so few."""
    games = won + won.T
    lead = np.subtract.outer(abilities, abilities) - _TOLERANCE_ELO / elo.ELO_PER_ABILITY
    expected = np.clip(1 / (1 + np.exp(-lead)), 1e-9, 1 - 1e-9)
    share = np.clip(won / np.maximum(games, 1), 1e-12, expected)
    divergence = share * np.log(share / expected) + (1 - share) * np.log(
        (1 - share) / (1 - expected)
    )
    surprise: Floats = games * divergence
    return surprise
