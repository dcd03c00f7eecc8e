from itertools import combinations

import numpy as np

from referee.play.ratings import elo
from referee.play.ratings.places import place_ranges


def ranges_of(abilities, games, rng=None):
    """With no `rng`, every pair has just the wins that it can expect."""
    lineups = np.array(list(combinations(range(len(abilities)), 2)))
    chances = elo.chances_at(np.array(abilities, float)[lineups])
    wins = rng.multinomial(games, chances) if rng else games * chances
    return np.column_stack(place_ranges(elo.fit(len(abilities), lineups, wins)))


def test_level_bots_share_their_places_and_clear_ones_have_one_each():
    assert ranges_of([1, 0, 0, -1], 1000).tolist() == [[1, 1], [2, 3], [2, 3], [4, 4]]
    assert ranges_of([1, 0, 0, -1], 2).tolist() == [[1, 4]] * 4


def test_in_a_crowd_of_near_equals_the_range_covers_the_true_place_95_times_in_100():
    rng, places = np.random.default_rng(0), np.arange(1, 31)
    low, high = np.array([ranges_of(-1e-4 * places, 10, rng) for _ in range(300)]).T
    covered = ((low <= places[:, None]) & (places[:, None] <= high)).mean(axis=1)
    assert covered.min() >= 0.95
