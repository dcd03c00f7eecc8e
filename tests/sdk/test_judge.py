"""The engine's games, before a judge that shares no code with it."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena_sdk import load_rules
from arena_sdk._engine import coins, event_json
from arena_sdk._rulefile import rules_json
from tests.support.games import NAMED, ODD_TABLES, random_play, tables
from tests.support.judge import judge, ruleset


def check(rules, judged_by, seats, seed):
    turns = []
    for game in random_play(rules, seats, seed):
        turns.append((game.turn, {(str(move.card), move.count) for move in game.moves}))

    verdict = judge(judged_by, seats, list(map(event_json, game.history)))

    assert list(verdict.turns) == turns[:-1]
    assert (verdict.winner, verdict.places) == (game.winner, game.places)
    assert not rules.betting or verdict.coins == coins(rules, seats, game.winner)


@pytest.mark.parametrize("name", NAMED)
def test_each_named_ruleset_is_played_as_the_manual_says(name):
    for seed in range(10):
        check(load_rules(name), ruleset(name), 2 + seed % 5, seed)


@given(tables(), st.integers(0, 10**6))
@example(ODD_TABLES["a count that falls without end"], 1)
@example(ODD_TABLES["games that end before any play"], 1)
@example(ODD_TABLES["amounts that are repeated, or equal at the floor"], 1)
@example(ODD_TABLES["the most moves"], 1)
def test_house_rules_are_played_as_the_manual_says(table, seed):
    rules, seats = table
    check(rules, rules_json(rules), seats, seed)


@pytest.mark.soak
@settings(max_examples=10_000)
@given(tables(), st.integers(0, 10**6))
def test_so_are_many_more(table, seed):
    rules, seats = table
    check(rules, rules_json(rules), seats, seed)


def test_the_judge_refuses_a_game_that_was_played_by_other_rules():
    for played, claimed in [("classic", "family"), ("classic+three-skips", "classic")]:
        *_, game = random_play(load_rules(played), 3, seed=1)
        with pytest.raises(AssertionError):
            judge(ruleset(claimed), 3, list(map(event_json, game.history)))
