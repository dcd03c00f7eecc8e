"""Views, games and the PettingZoo environment are plain values."""

import copy
import pickle
import random

import pytest

from arena_sdk import Game, load_rules, sample_game, unseen_cards
from arena_sdk.env import env


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def played(game, plays=10_000):
    while plays and not game.is_over:
        game.play(game.moves[0])
        plays -= 1
    return game


def started():
    return played(Game(load_rules("family+dealer-slip"), 3, random.Random(1)), 20)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
def test_a_copy_of_a_view_is_equal_and_can_be_searched_from(duplicate):
    view = started().view()
    twin = duplicate(view)

    assert (twin, unseen_cards(twin)) == (view, unseen_cards(view))
    assert sample_game(twin, random.Random(1)).view() == view


def test_a_pickled_view_holds_nothing_that_came_later():
    game = started()
    view = game.view()
    before = pickle.dumps(view)
    played(game).view(view.seat)

    assert pickle.dumps(view) == before


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_deep_copy_of_a_game_has_its_own_shuffles_to_come(duplicate):
    game = started()
    assert played(duplicate(game)).history == played(game).history == played(started()).history


def test_playing_on_a_shallow_copy_leaves_the_game_as_it_was():
    game = started()
    played(copy.copy(game))
    assert game.history == started().history


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_copy_of_the_environment_plays_on_as_the_original_does(duplicate):
    def two_games(table):
        seen = []
        for _ in range(2):
            for _ in table.agent_iter():
                observation, reward, ended, *_ = table.last()
                seen.append((observation["observation"].tolist(), reward))
                table.step(None if ended else observation["action_mask"].argmax())
            table.reset()
        return seen

    table = env("family", 3)
    table.reset(seed=1)
    table.step(table.last()[0]["action_mask"].argmax())

    assert two_games(duplicate(table)) == two_games(table)
