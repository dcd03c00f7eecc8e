import os
import random
import runpy
import subprocess
import sys
from dataclasses import replace
from itertools import count, islice

import pytest
from hypothesis import given, settings

from arena_sdk import Bust, Effect, Play, load_rules, rollouts, sample_game
from arena_sdk._bot import make_bot
from arena_sdk._engine import core
from arena_sdk.testing import make_view
from tests.support.command import ROOT
from tests.support.games import random_play, tables
from tests.support.marks import soak

# The uncompiled engine plays a hundredth as many games in the same time.
SAMPLES = 20_000 if core.FORM == "compiled" else 400


def by_hand(view, policy, samples):
    """The loop that `rollouts` stands for, with the house bot itself in every seat."""
    house_bot = runpy.run_path(str(ROOT / f"examples/{policy}/bot.py"))[policy.title()]
    player, rng, wins = make_bot(house_bot, 1), random.Random(2), [0] * len(view.moves)
    for _ in range(samples):
        world = sample_game(view, rng)
        for index, move in enumerate(view.moves):
            (game := world.copy()).play(move)
            while not game.is_over:
                game.play(player.act(game))
            wins[index] += game.winner == view.seat
    return [won / samples for won in wins]


@pytest.mark.parametrize("samples", [400, soak(20_000)])
@pytest.mark.parametrize("policy", ["random", "greedy", "hoarder"])
@pytest.mark.parametrize(
    "view",
    [
        make_view("KH 10S 9D", count=80, lives=[1, 1]),
        make_view("JH 4S 2D", count=95, rules="family+dealer-slip", lives=[1, 0, 1, 2], seat=2),
        make_view("KH 2S 7D", history=[Play(0, "KS", 99), Bust(1, 1)], lives=[1, 1]),
    ],
    ids=["heads-up", "with a seat out", "after a bust"],
)
def test_the_shares_are_those_of_sampled_games_between_house_bots(view, policy, samples):
    ours = max(SAMPLES, samples)
    tolerance = 3.5 * 0.5 * (1 / samples + 1 / ours) ** 0.5

    shares = rollouts(view, random.Random(1), ours, policy)

    assert shares == pytest.approx(by_hand(view, policy, samples), abs=tolerance)


def test_a_hand_that_has_bust_is_never_sampled_with_a_safe_card():
    history = [Play(0, "KS", 99), Bust(1, 1)]
    view = make_view("2S KH 7D", history=history, lives=[3, 1])

    assert rollouts(view, random.Random(1), 200)[1] == 1


def test_a_game_with_no_winner_is_no_win():
    view = make_view("KH 4S", rules=replace(load_rules(), max_plays=1))
    assert rollouts(view, random.Random(1), 10) == [0, 0]


def test_the_moves_share_their_samples():
    rules = load_rules()
    rules = replace(rules, cards={**rules.cards, "2": Effect((10,))})
    view = make_view("JH QS 2D", count=70, rules=rules)

    for policy in ("random", "hoarder"):
        jack, queen, two = rollouts(view, random.Random(1), 50, policy)
        assert 0 < jack == queen == two < 1


@settings(max_examples=40)
@given(tables())
def test_any_view_gets_a_share_for_each_move_and_the_rng_decides_them(table):
    for game in islice(random_play(*table, seed=1), 0, 120, 40):
        if view := not game.is_over and game.view():
            shares = rollouts(view, random.Random(1), 2, "random")
            assert len(shares) == len(view.moves)
            assert set(shares) <= {0, 0.5, 1}
            assert shares == rollouts(view, random.Random(1), 2, "random")


def test_both_forms_give_the_same_shares():
    code = """
import random, arena_sdk, arena_sdk.testing as testing
view = testing.make_view("AH 4S JD", count=70, rules="family+dealer-slip", lives=[2, 1, 1, 0])
print([arena_sdk.rollouts(view, random.Random(1), 30, each) for each in ("random", "hoarder")])
"""
    compiled, python = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"ARENA_ENGINE": form}
        )
        for form in ("compiled", "python")
    )
    assert compiled == python


def test_it_stops_when_its_seconds_are_used_but_plays_at_least_one_sample(monkeypatch):
    view = make_view("KH 4S 9D", count=80)
    one, five = (rollouts(view, random.Random(1), samples) for samples in (1, 5))
    monkeypatch.setattr("time.process_time", count().__next__)

    assert rollouts(view, random.Random(1), seconds=0) == one
    assert rollouts(view, random.Random(1), seconds=4.5) == five != one


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"samples": 0}, "samples must be a whole number from 1 to 100,000,000, not 0"),
        ({"samples": 2.5}, "a whole number"),
        ({"samples": "10"}, "a whole number"),
        ({"samples": 10**9}, "to 100,000,000"),
        ({"policy": "counter"}, "one of random, greedy, hoarder, not 'counter'"),
        ({"seconds": None}, "seconds must be a number"),
        ({"seconds": float("nan")}, "seconds must be a number"),
        ({"rng": 7}, "random.Random"),
        ({"view": None}, "takes a View"),
        ({"view": next(random_play(load_rules(), 2, 1)).view(1)}, "the seat to play"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rollouts(**{"view": make_view("KH"), "rng": random.Random(1)} | arguments)
