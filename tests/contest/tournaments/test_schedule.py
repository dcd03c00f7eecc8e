from collections import Counter
from itertools import combinations

import pytest

from referee.contest.tournaments.schedule import (
    all_play,
    choose_lineups,
    due_meetings,
    missing_games,
)


def meetings(lineups, bots):
    met = Counter(pair for lineup in lineups for pair in combinations(lineup, 2))
    return [met[pair] for pair in combinations(range(bots), 2)]


@pytest.mark.parametrize(("bots", "seats"), [(30, 2), (8, 4), (6, 6), (3, 4)])
def test_every_lineup_plays_while_that_is_affordable(bots, seats):
    assert sorted(choose_lineups(bots, seats)) == list(combinations(range(bots), seats))


@pytest.mark.parametrize(("bots", "seats"), [(40, 4), (14, 5), (60, 6), (20, 16)])
def test_a_large_field_plays_a_balanced_selection(bots, seats):
    lineups = choose_lineups(bots, seats)
    met = meetings(lineups, bots)
    assert len(set(lineups)) == len(lineups) < 1000
    assert min(met) >= 3
    assert sum(count <= 1.2 * min(met) + 1 for count in met) > 0.9 * len(met)


def test_a_new_entry_adds_lineups_and_discards_none():
    before = choose_lineups(40, 4)
    after = choose_lineups(41, 4, before)
    assert all(40 in lineup for lineup in set(after) - set(before))
    assert set(before) < set(after)
    assert min(meetings(after, 41)) >= 3


def test_only_the_games_that_are_not_covered_are_missing():
    assert list(missing_games([(11, 10)], games=45, per_match=20)) == [(1, 10), (21, 20), (41, 5)]


def test_the_meetings_that_released_exports_are_held_to_never_change():
    assert [all_play(*table) for table in ((1000, 2), (12, 3), (13, 3))] == [True, True, False]
    assert [due_meetings(*table) for table in ((13, 3), (12, 4), (200, 4))] == [9, 22, 3]
