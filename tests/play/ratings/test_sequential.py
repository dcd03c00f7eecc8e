import math
import random
from collections import Counter

import pytest

from referee.play.ratings.sequential import Comparison, FieldComparison


def watch(chance, rng, most):
    comparison = Comparison()
    for _ in range(most // 2):
        comparison.add(rng.random() < chance)
        comparison.add(rng.random() < chance)
        if comparison.verdict() != "undecided":
            break
    return comparison


@pytest.mark.parametrize("most", [600, pytest.param(100_000, marks=pytest.mark.soak)])
def test_equal_bots_are_told_apart_at_most_5_times_in_100(most):
    rng = random.Random(1)
    verdicts = Counter(watch(0.5, rng, most).verdict() for _ in range(1000))
    print(f"1,000 comparisons of equal bots, up to {most:,} games: {dict(verdicts)}")
    assert verdicts["better"] + verdicts["worse"] <= 50


@pytest.mark.parametrize(("chance", "verdict"), [(0.6, "better"), (0.4, "worse"), (0.5, "equal")])
def test_it_stops_with_the_true_verdict(chance, verdict):
    assert watch(chance, random.Random(1), 100_000).verdict() == verdict


def test_a_clean_sweep_stops_early_with_a_finite_interval():
    comparison = watch(1, random.Random(1), 200)
    elo, low, high = comparison.elo()
    assert (comparison.verdict(), comparison.raw.count) == ("better", 40)
    assert 0 < low <= elo <= high < math.inf


def test_a_luck_term_that_is_only_noise_is_hardly_worse_than_raw_wins():
    rng, comparison = random.Random(1), Comparison()
    for _ in range(2000):
        comparison.add(rng.random() < 0.5, rng.gauss(0, 0.5))
    assert comparison.adjusted.error < 1.03 * comparison.raw.error


@pytest.mark.parametrize(("seats", "field"), [(4, False), (4, True), (2, True)])
def test_the_elo_at_any_table_is_that_of_the_standings_and_its_interval_covers_it(seats, field):
    """NEW is 70 Elo above OLD. The field is 120 above OLD."""
    rng, (new, old, other), covered = random.Random(1), (1.5, 1, 2), []
    for _ in range(200):
        comparison = FieldComparison(False, seats) if field else Comparison(False, seats)
        for _ in range(400):
            if not field:
                comparison.add(rng.random() < new / (new + 3 * old))
            elif seats == 2:
                comparison.add_both(*((rng.random() < w / (w + other), 0) for w in (new, old)))
            else:
                (winner,) = rng.choices(range(4), [new, old, other, other])
                comparison.add_both((winner == 0, 0), (winner == 1, 0))
        _, low, high = comparison.elo()
        covered.append(low <= 400 * math.log10(new / old) <= high)
    assert 0.91 <= sum(covered) / 200 <= 0.99
