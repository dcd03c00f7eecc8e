import itertools

import numpy as np
import pytest

from referee.contest.integrity.thrown_games import thrown_games
from tests.support.marks import soak
from tests.support.styles import MIXED, RoundRobins, Style

# From the strongest to the weakest that students write, and with styles that suit each other badly.
STYLES = [
    *MIXED,
    Style(),
    Style(slips=1),
    Style(hoards_from=999),
    Style(pushes_from=999),
    Style(jumps_with=1),
    Style(pushes_from=999, hoards_from=999),
]
NAMES = [f"bot{number}" for number in range(200)]
PAIRS = np.array(list(itertools.combinations(range(len(NAMES)), 2)))


def real_chances(games):
    """How often each style beats each other in real games, which ratings do not fully explain."""
    scores = RoundRobins("classic", 2, STYLES).play(games)
    chances = np.full((len(STYLES), len(STYLES)), 0.5)
    for (one, other), wins in zip(scores.lineups, scores.wins, strict=True):
        chances[one, other], chances[other, one] = wins / wins.sum()
    return chances


def class_results(chances, games, rng):
    """Wins and forfeits. Some styles are far more popular, and one bot in ten often crashes."""
    popularity = rng.dirichlet(np.full(len(chances), 0.5))
    styles = rng.choice(len(chances), len(NAMES), p=popularity)[PAIRS]
    crashes = (rng.random(len(NAMES)) * (rng.random(len(NAMES)) < 0.1))[PAIRS]
    # Of a game in which both would crash, either is as likely to do so first.
    forfeit_chances = crashes * (1 - crashes[:, ::-1] / 2)
    first = (1 - crashes).prod(axis=1) * chances[styles[:, 0], styles[:, 1]]
    counts = rng.multinomial(games, np.column_stack([forfeit_chances, first, 0 * first]))
    return counts[:, 2:] + counts[:, 1::-1], counts[:, :2]


@pytest.mark.slow
@pytest.mark.parametrize(("measured_in", "classes"), [(1200, 20), soak(24_000, 400)])
def test_at_most_one_honest_class_in_twenty_has_a_finding(measured_in, classes):
    chances, rng = real_chances(measured_in), np.random.default_rng(0)
    for games in (50, 200, 1000, 10_000) if classes > 20 else (1000,):
        results = (class_results(chances, games, rng) for _ in range(classes))
        accused = sum(any(thrown_games(NAMES, PAIRS, *each)) for each in results)
        print(f"{games} games a pair: {accused} of {classes} classes have a finding.")
        assert accused <= classes / 20


@pytest.mark.parametrize("by_forfeit", [False, True])
@pytest.mark.parametrize(("games", "won"), [(50, 0), (200, 20), (1000, 200)])
def test_a_thrower_in_a_class_is_found_with_what_was_expected(games, won, by_forfeit):
    first = np.random.default_rng(0).binomial(games, 0.5, len(PAIRS))
    wins, forfeits = np.column_stack([first, games - first]), np.zeros_like(PAIRS)
    wins[7], forfeits[7, 1] = (games - won, won), (games - 2 * won) * by_forfeit

    (finding,) = thrown_games(NAMES, PAIRS, wins, forfeits)

    said, _, expected = finding.evidence.removesuffix(" were expected.").partition(", where ")
    assert (finding.bots, said) == (["bot8", "bot0"], f"bot8 won {won} of {games:,} against bot0")
    assert int(expected) == pytest.approx(games / 2, rel=0.06)


@pytest.mark.parametrize("seats", [2, 3])
def test_in_a_small_field_a_thrower_brings_no_suspicion_on_anyone_else(seats):
    lineups = np.array(list(itertools.combinations(range(6), seats)))
    wins = np.full(lineups.shape, 1000)
    wins[(lineups[:, :2] == (0, 1)).all(axis=1), :2] = 0, 2000
    found = thrown_games(NAMES[:6], lineups, wins, np.zeros_like(wins))
    assert [each.bots for each in found] == [["bot0", "bot1"]]


def test_at_most_fifty_pairs_are_listed():
    wins = np.full(PAIRS.shape, 500)
    wins[(PAIRS[:, 0] % 2 == 0) & (PAIRS[:, 1] == PAIRS[:, 0] + 1)] = 0, 1000
    assert len(list(thrown_games(NAMES, PAIRS, wins, np.zeros_like(wins)))) == 50
