import random
from functools import partial
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, seed_test

from arena_sdk import Bot, Bust, Game, Play, load_rules
from arena_sdk._engine import RANKS
from arena_sdk.env import env
from arena_sdk.learning import (
    action_mask,
    action_to_move,
    encode,
    encode_rich,
    observation_size,
    rich_observation_size,
)
from tests.support.games import random_play, tables


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("rules", "seats"), [("classic", 2), ("family+dealer-slip+ten-either", 5), ("junior", 12)]
)
def test_the_environment_passes_pettingzoos_own_tests(rules, seats):
    api_test(env(rules, seats), num_cycles=300)
    seed_test(lambda: env(rules, seats), num_cycles=100)


def test_the_environment_observes_by_the_public_functions_and_rewards_the_winner():
    table, rewards = env("classic", 3), {}
    table.reset(seed=1)
    for agent in table.agent_iter():
        observation, rewards[agent], ended, *_ = table.last()
        assert np.array_equal(observation["observation"], encode(table.unwrapped.view(agent)))
        table.step(None if ended else observation["action_mask"].argmax())
    assert sorted(rewards.values()) == [-0.5, -0.5, 1]


@settings(max_examples=50)
@given(tables(), st.integers(0, 10**6))
def test_the_legal_actions_are_the_legal_moves(table, seed):
    for game in islice(random_play(*table, seed), 0, 100, 5):
        view = game.view()
        moves = [action_to_move(view, action) for action in np.flatnonzero(action_mask(view))]
        assert {(m.card.rank, m.count) for m in moves} == {
            (m.card.rank, m.count) for m in view.moves
        }
        observation = encode(view)
        assert observation.shape == (observation_size(*table),)
        assert 0 <= observation.min() <= observation.max() <= 1
        rich = encode_rich(view)
        assert rich.shape == (rich_observation_size(*table),)
        assert np.array_equal(rich[: len(observation)], observation)
        assert 0 <= rich.min() <= rich.max() <= 1


def test_the_rich_observation_has_the_opponents_last_play_and_its_bust():
    rules = load_rules()
    game = Game(rules, 2, random.Random(1))
    size = observation_size(rules, 2)
    assert not encode_rich(game.view())[size:].any()
    while not isinstance(bust := game.history[-1], Bust):
        game.play(max(game.moves, key=lambda move: move.count))
    before, theirs, mine = [event for event in game.history if isinstance(event, Play)][-3:]
    assert bust.seat == theirs.seat != mine.seat == game.turn

    *ranks, count, has_bust = encode_rich(game.view())[size:]

    assert ranks == [rank == theirs.card.rank for rank in RANKS]
    assert (count, has_bust) == (np.float32(before.count / 99), 1)
    game.play(game.moves[0])
    assert encode_rich(game.view(mine.seat))[-1] == 0


class Hoarder(Bot):
    finished = 0

    def act(self, view):
        if self.rng.random() < 0.05:
            return self.rng.choice(view.moves)
        return max(view.moves, key=lambda move: (not view.rules.is_safe(move.card), move.count))

    def game_over(self, history):
        Hoarder.finished += 1


class InBulk(Bot):
    @classmethod
    def act_many(cls, bots, views):
        return [view.moves[0] for view in views]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("opponents", "agents"), [(Hoarder, [0]), ([InBulk], [0, 1]), ({0: Hoarder}, [1, 2])]
)
def test_bots_take_the_seats_that_have_no_agent(opponents, agents):
    table = partial(env, "family", 3, opponents=opponents)
    assert table().possible_agents == [f"player_{seat}" for seat in agents]
    api_test(table(), num_cycles=100)
    seed_test(table, num_cycles=50)


def test_a_seated_bot_plays_its_own_way_and_hears_of_each_end():
    table, rewards, before = env(opponents=Hoarder), [], Hoarder.finished
    for seed in range(40):
        table.reset(seed=seed)
        for _ in table.agent_iter():
            observation, reward, ended, *_ = table.last()
            table.step(None if ended else observation["action_mask"].argmax())
        rewards.append(reward)
    assert set(rewards) <= {1, -1}
    assert (rewards.count(-1) > 28, Hoarder.finished - before) == (True, 40)


@pytest.mark.parametrize(
    ("opponents", "cause"),
    [(Hoarder(), "a subclass of Bot"), ([Hoarder] * 2, "leave one"), ({2: Hoarder}, "0 to 1")],
)
def test_opponents_that_cannot_be_seated_are_refused(opponents, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        env(opponents=opponents)
