from itertools import combinations

import numpy as np
import pytest

from referee.play.ratings import elo
from referee.play.ratings.elo import CENTRE, ELO_PER_ABILITY, Z95

# Citations among four statistics journals: Stigler (1994), as fitted by Turner and Firth,
# "Bradley-Terry Models in R: The BradleyTerry2 Package", J. Stat. Softw. 48(9), 2012.
CITED = [[0, 730, 498, 221], [33, 0, 68, 17], [320, 813, 0, 142], [284, 276, 325, 0]]
JOURNALS = {(a, b): (CITED[a][b], CITED[b][a]) for a, b in combinations(range(4), 2)}


def fitted(bots, wins, **options):
    return elo.fit(bots, np.array(list(wins)), np.array(list(wins.values())), **options)


def test_it_reproduces_the_published_abilities_and_standard_errors():
    exact, ours = fitted(4, JOURNALS, prior=1e3), fitted(4, JOURNALS)
    for result, within in ((exact, 1e-6), (ours, 2e-3)):
        abilities = result.abilities[1:] - result.abilities[0]
        errors = [result.difference_error(0, other) for other in (1, 2, 3)]
        assert abilities == pytest.approx([-2.9490725, -0.4795698, 0.2689541], abs=within)
        assert errors == pytest.approx([0.1025453, 0.0605887, 0.0708300], abs=within)


def test_the_order_of_the_results_makes_no_difference():
    assert list(fitted(4, dict(reversed(JOURNALS.items()))).elo) == list(fitted(4, JOURNALS).elo)


def test_200_to_0_is_finite():
    result = fitted(2, {(0, 1): (200, 0)})
    assert 800 < result.elo[0] - result.elo[1] < 2000
    assert np.isfinite(result.elo_errors).all()
    assert result.tells_apart(0, 1)


def test_a_bot_that_loses_every_game_moves_nobody():
    before = fitted(4, JOURNALS)
    after = fitted(5, JOURNALS | {(bot, 4): (1000, 0) for bot in range(4)})
    assert after.elo[:4] == pytest.approx(before.elo, abs=2)
    assert Z95 * after.elo_errors[:4] == pytest.approx(Z95 * before.elo_errors, abs=2)


@pytest.mark.parametrize("seats", [2, 4])
def test_the_intervals_cover_the_truth_95_times_in_100(seats):
    rng, covered = np.random.default_rng(seats), []
    for _ in range(400):
        truth = rng.normal(0, 0.6, 7)
        wins = {}
        for lineup in combinations(range(7), seats):
            odds = np.exp(truth[list(lineup)])
            wins[lineup] = rng.multinomial(100, odds / odds.sum())
        result = fitted(7, wins)
        true_elo = CENTRE + ELO_PER_ABILITY * (truth - result.weights @ truth)
        covered += list(abs(result.elo - true_elo) <= Z95 * result.elo_errors)
    print(f"coverage at {seats} seats: {np.mean(covered):.3f}")
    assert 0.93 <= np.mean(covered) <= 0.97
