import copy
import math
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings

from arena_sdk import RulesError, load_rules
from arena_sdk._engine import RANKS, Engine, wrap_engine
from arena_sdk.learning import action_mask, action_to_move, encode, encode_rich
from arena_sdk.vector import VectorEnv
from tests.support.games import ODD_TABLES, tables

CLASSIC = load_rules()


def random_actions(state, rng):
    return (rng.random(state.legal_action_mask.shape) + state.legal_action_mask).argmax(axis=1)


class ChanceOfOneTable:
    """The shuffles of a `VectorEnv` with one game, and a dealer who always slips or never."""

    def __init__(self, seed, rules, seats):
        self._draw = np.random.default_rng(seed).bit_generator.random_raw
        self._rules, self._seats, self._has_slipped = rules, seats, False

    def slips(self, seat, probability):
        if not self._has_slipped:
            self._draw(self._seats)
        self._has_slipped = True
        return True

    def shuffle(self, cards):
        self._has_slipped = False
        return sorted(cards, key=self._draw(52).tolist().__getitem__, reverse=True)

    def next_game(self):
        while (engine := Engine(self._rules, self._seats, self).deal(self._seats - 1)).is_over:
            pass
        return wrap_engine(engine)


@pytest.mark.slow
@pytest.mark.parametrize("observe", [encode, encode_rich])
@settings(max_examples=30)
@given(tables())
@example((CLASSIC, 2))
@example((load_rules("family+dealer-slip"), 4))
@example((replace(CLASSIC, max_plays=7), 3))
@example(ODD_TABLES["games that end before any play"])
@example(ODD_TABLES["amounts that are repeated, or equal at the floor"])
@example(ODD_TABLES["the most moves"])
@example(ODD_TABLES["the most seats"])
def test_each_state_is_what_a_game_and_its_view_give(observe, table):
    rules, seats = replace(table[0], dealer_slip=math.ceil(table[0].dealer_slip)), table[1]
    env, rng = VectorEnv(rules, seats, 1, 5, rich=observe is encode_rich), np.random.default_rng(0)
    chance = ChanceOfOneTable(5, rules, seats)
    state, game = env.reset(), chance.next_game()
    for _ in range(400):
        view = game.view()
        assert np.array_equal(state.observation, [observe(view)])
        assert np.array_equal(state.legal_action_mask, [action_mask(view)])
        assert state.current_player == [game.turn]

        state = env.step(actions := random_actions(state, rng))
        game.play(action_to_move(view, actions[0]))
        rewards = [1 if seat == game.winner else -1 / (seats - 1) for seat in range(seats)]
        assert np.array_equal(state.rewards[0], np.float32(rewards) * (game.winner is not None))
        assert state.terminated == [game.is_over]
        assert state.truncated == [game.is_over and game.winner is None]
        game = chance.next_game() if game.is_over else game


def test_a_game_that_reaches_max_plays_is_both_truncated_and_terminated():
    env = VectorEnv(replace(CLASSIC, max_plays=2), games=3, seed=1)
    states = [env.reset()]
    for _ in range(3):
        states.append(env.step(states[-1].legal_action_mask.argmax(axis=1)))

    for field in ("truncated", "terminated"):
        assert [getattr(state, field).sum() for state in states] == [0, 0, 3, 0]


@pytest.mark.parametrize("steps", [0, 70])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(duplicate, steps):
    def run(env, state, steps):
        for _ in range(steps):
            state = state or env.reset()
            state = env.step(state.legal_action_mask.argmax(axis=1))
        return state

    env = VectorEnv("family+dealer-slip", seats=4, games=5, seed=1, rich=True)
    state = run(env, None, steps)
    twin = duplicate(env)

    for more in (1, 100):
        ours, state = run(twin, state, more), run(env, state, more)
        assert all(map(np.array_equal, ours, state))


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
