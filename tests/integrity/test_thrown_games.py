import itertools

import numpy as np
import pytest

from referee.integrity.thrown_games import thrown_games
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


def class_wins(chances, games, rng):
    styles = rng.integers(len(chances), size=len(NAMES))[PAIRS]
    wins = rng.binomial(games, chances[styles[:, 0], styles[:, 1]])
    return np.column_stack([wins, games - wins])


@pytest.mark.parametrize(("measured_in", "classes"), [(1200, 20), soak(24_000, 400)])
def test_at_most_one_honest_class_in_twenty_has_a_finding(measured_in, classes):
    chances, rng = real_chances(measured_in), np.random.default_rng(0)
    for games in (50, 200, 1000, 10_000) if classes > 20 else (200, 1000):
        results = (class_wins(chances, games, rng) for _ in range(classes))
        accused = sum(any(thrown_games(NAMES, PAIRS, wins)) for wins in results)
        print(f"{games} games a pair: {accused} of {classes} classes have a finding.")
        assert accused <= classes / 20


@pytest.mark.parametrize(("games", "won"), [(50, 0), (200, 20), (1000, 250)])
def test_a_thrower_in_a_class_is_found_with_what_was_expected(games, won):
    wins = class_wins(np.full((1, 1), 0.5), games, np.random.default_rng(0))
    wins[7] = games - won, won

    (finding,) = thrown_games(NAMES, PAIRS, wins)

    said, _, expected = finding.evidence.removesuffix(" were expected.").partition(", where ")
    assert (finding.bots, said) == (["bot8", "bot0"], f"bot8 won {won} of {games:,} against bot0")
    assert int(expected) == pytest.approx(games / 2, rel=0.06)


@pytest.mark.parametrize("seats", [2, 3])
def test_in_a_small_field_a_thrower_brings_no_suspicion_on_anyone_else(seats):
    lineups = np.array(list(itertools.combinations(range(6), seats)))
    wins = np.full(lineups.shape, 1000)
    wins[(lineups[:, :2] == (0, 1)).all(axis=1), :2] = 0, 2000
    assert [each.bots for each in thrown_games(NAMES[:6], lineups, wins)] == [["bot0", "bot1"]]
