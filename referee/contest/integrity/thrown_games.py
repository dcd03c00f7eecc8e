"""Pairs whose result is far from what their ratings predict.

Of the n games that either of two bots won, one wins each with the chance p that their ratings give.
The chance of a share as low as q is at most exp(-n·KL(q‖p)), which is Chernoff's bound.
Bonferroni's correction allows for the number of pairs.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from referee.contest.integrity.reports import Finding
from referee.play.ratings import elo
from referee.play.ratings.elo import Floats, Integers

# The chance of any finding at all, if every pair is within the tolerance.
_FALSE_ALARM = 0.02
# Some honest styles do worse against each other than their ratings say: by so many Elo, and then
# by this share of the games, which matters where one of them hardly ever wins.
_TOLERANCE_ELO, _TOLERANCE_SHARE = 110, 0.02
# Against one opponent, a bot may forfeit this many times as often as it does in all.
_USUAL_FORFEITS = 1.5
MAX_FINDINGS = 50


def thrown_games(
    names: Sequence[str], lineups: Integers, wins: Integers, forfeits: Integers
) -> Iterator[Finding]:
    """Find the pairs in which one bot lost to the other far more than their ratings predict.

    Each row has a match's bots, as indexes into `names`, and each one's wins and forfeits. Thrown
    games also bend the two ratings, so each pair that is found is left out of the next fit.
    """
    bots = len(names)
    won = _wins_by_pair(bots, lineups, wins)
    if not (tests := np.count_nonzero(won + won.T)):
        return
    earned = _without_usual_forfeits(bots, lineups, wins, forfeits)
    earned_by_pair = _wins_by_pair(bots, lineups, earned)
    decided = earned_by_pair + earned_by_pair.T
    abilities = elo.fit(bots, lineups, earned).abilities
    for _ in range(MAX_FINDINGS):
        surprise = _surprise(earned_by_pair, abilities)
        loser, winner = divmod(int(surprise.argmax()), bots)
        if surprise[loser, winner] < math.log(tests / _FALSE_ALARM):
            return
        has_both = (lineups == loser).any(axis=1) & (lineups == winner).any(axis=1)
        won_by_forfeit = won[loser, winner] - earned_by_pair[loser, winner]
        lineups, earned = lineups[~has_both], earned[~has_both]
        earned_by_pair = _wins_by_pair(bots, lineups, earned)
        abilities = elo.fit(bots, lineups, earned, start=abilities).abilities
        games = won[loser, winner] + won[winner, loser]
        chance = 1 / (1 + math.exp(abilities[winner] - abilities[loser]))
        expected = won_by_forfeit + chance * decided[loser, winner]
        yield Finding(
            kind="thrown-games",
            bots=[names[loser], names[winner]],
            evidence=f"{names[loser]} won {won[loser, winner]:,.0f} of {games:,.0f} against "
            f"{names[winner]}, where {expected:,.0f} were expected.",
        )


def _without_usual_forfeits(
    bots: int, lineups: Integers, wins: Integers, forfeits: Integers
) -> Floats:
    """A bot that often crashes loses to the weakest too, which no rating predicts."""
    games = np.broadcast_to(wins.sum(axis=1, keepdims=True), wins.shape)
    forfeited, played = (elo.sum_by_bot(bots, lineups, n.astype(float)) for n in (forfeits, games))
    rates = forfeited / np.maximum(played, 1)
    usual = np.minimum(forfeits, _USUAL_FORFEITS * rates[lineups] * games)
    # Each bot's forfeits come off the others' wins, in proportion.
    shares = usual / np.maximum(games - wins, 1)
    earned: Floats = wins * np.maximum(1 - (shares.sum(axis=1, keepdims=True) - shares), 0)
    return earned


def _wins_by_pair(bots: int, lineups: Integers, wins: Integers | Floats) -> Floats:
    """What the bot of the row won with that of the column at the table."""
    seats = lineups.shape[1]
    return elo.sum_by_pair(bots, lineups, wins[:, :, None] * (1 - np.eye(seats)))


def _surprise(won: Floats, abilities: Floats) -> Floats:
    """By pair: minus the log of the bound on the chance that the row's bot wins so few."""
    games = won + won.T
    lead = np.subtract.outer(abilities, abilities) - _TOLERANCE_ELO / elo.ELO_PER_ABILITY
    expected = np.maximum(1 / (1 + np.exp(-lead)) - _TOLERANCE_SHARE, 1e-9)
    share = np.clip(won / np.maximum(games, 1e-9), 1e-12, expected)
    divergence = share * np.log(share / expected) + (1 - share) * np.log(
        (1 - share) / (1 - expected)
    )
    surprise: Floats = games * divergence
    return surprise
