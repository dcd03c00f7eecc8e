import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings

from arena_sdk import Effect, RulesError, load_rules
from arena_sdk._engine import RANKS, Engine, wrap_engine
from arena_sdk.learning import action_mask, action_to_move, encode, encode_rich
from arena_sdk.vector import VectorEnv
from referee.play.match.deals import Deals
from referee.play.match.vector_deals import VectorDeals
from tests.support.bots import KEY
from tests.support.games import tables

CLASSIC = load_rules()


def random_actions(state, rng):
    return (rng.random(state.legal_action_mask.shape) + state.legal_action_mask).argmax(axis=1)


def next_game(rules, seats, deals):
    while (game := wrap_engine(Engine(rules, seats, deals).deal(seats - 1))).is_over:
        pass
    return game


@pytest.mark.slow
@pytest.mark.parametrize("observe", [encode, encode_rich])
@settings(max_examples=30)
@given(tables())
@example((CLASSIC, 2))
@example((load_rules("family+dealer-slip"), 4))
@example((replace(CLASSIC, max_plays=7), 3))
# Some games are over before any play.
@example(
    (replace(CLASSIC, limit=1, cards=dict.fromkeys(RANKS, Effect((2,))) | {"A": Effect((1,))}), 2)
)
def test_each_state_is_what_the_plain_engine_and_a_view_give(observe, table):
    rules, seats = table
    env, rng = VectorEnv(rules, seats, 3, rich=observe is encode_rich), np.random.default_rng(0)
    env._engine._chance = VectorDeals(KEY, 0, 3, seats)
    deals = [Deals(KEY, number) for number in range(3)]
    state, games = env.reset(), [next_game(rules, seats, each) for each in deals]
    for _ in range(200):
        views = [game.view() for game in games]
        assert np.array_equal(state.observation, list(map(observe, views)))
        assert np.array_equal(state.legal_action_mask, list(map(action_mask, views)))
        assert state.current_player.tolist() == [game.turn for game in games]

        actions = random_actions(state, rng)
        state = env.step(actions)
        for row, game in enumerate(games):
            game.play(action_to_move(views[row], actions[row]))
            rewards = [1 if seat == game.winner else -1 / (seats - 1) for seat in range(seats)]
            expected = np.float32(rewards) * (game.winner is not None)
            assert np.array_equal(state.rewards[row], expected)
            assert state.terminated[row] == game.is_over
            if game.is_over:
                games[row] = next_game(rules, seats, deals[row])


def states_of(seed, steps=60):
    env, rng = (
        VectorEnv("family+dealer-slip", seats=4, games=8, seed=seed),
        np.random.default_rng(0),
    )
    state = env.reset()
    for _ in range(steps):
        yield state
        state = env.step(random_actions(state, rng))


def test_the_seed_decides_the_games_and_a_state_that_is_kept_never_changes():
    def as_lists(states):
        return [[field.tolist() for field in state] for state in states]

    assert as_lists(states_of(1)) == as_lists(list(states_of(1))) != as_lists(states_of(2))


def test_every_rank_is_dealt_as_often_as_another():
    held = VectorEnv(games=20_000, seed=1).reset().observation[:, : len(RANKS)] * 4
    assert held.mean(axis=0) == pytest.approx(CLASSIC.hand_size / len(RANKS), abs=0.015)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda legal, illegal: [legal[0], illegal[1]], r"is not legal in game 1\. Legal: \["),
        (lambda legal, illegal: [legal[0], -1], "Action -1 is not legal in game 1"),
        (lambda legal, illegal: [99, legal[1]], "Action 99 is not legal in game 0"),
        (lambda legal, illegal: legal[:1], r"takes 2 integers.* shape \(1,\)"),
        (lambda legal, illegal: legal / 1, "takes 2 integers.* float64"),
    ],
)
def test_a_bad_step_is_refused_and_changes_nothing(spoil, message):
    env, untouched = VectorEnv(games=2, seed=1), VectorEnv(games=2, seed=1)
    mask = env.reset().legal_action_mask
    legal, illegal = mask.argmax(axis=1), mask.argmin(axis=1)
    mask[:] = True

    with pytest.raises(ValueError, match=message):
        env.step(spoil(legal, illegal))

    untouched.reset()
    assert np.array_equal(env.step(legal).observation, untouched.step(legal).observation)


def test_a_wrong_set_up_is_named():
    with pytest.raises(ValueError, match="games must be from 1 to 1,000,000, not 0"):
        VectorEnv(games=0)
    with pytest.raises(ValueError, match="not 1,000,001"):
        VectorEnv(games=1_000_001)
    with pytest.raises(RulesError, match="at least 2 seats"):
        VectorEnv(seats=1)
    with pytest.raises(RuntimeError, match=r"Call reset\(\)"):
        VectorEnv(games=1).step([0])


@pytest.mark.parametrize(
    ("module", "absent"),
    [("arena_sdk.vector", "pettingzoo"), ("arena_sdk._runtime.server", "numpy")],
)
def test_training_needs_no_pettingzoo_and_a_bot_no_numpy(module, absent):
    code = f"import sys; sys.modules[{absent!r}] = None; import {module}"
    subprocess.run([sys.executable, "-c", code], check=True)
