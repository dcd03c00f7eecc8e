"""What holds in every game, over generated rulesets and seat counts."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk import Bust, Deal, Draw, Forfeit, Game, Play, load_rules
from tests.support.games import cards_of, random_play, tables


@given(tables(), st.integers(0, 10**6))
def test_each_card_is_in_one_place_the_count_keeps_to_the_limit_and_the_game_ends(table, seed):
    rules, seats = table
    deck = sorted(card._code for card in rules.deck)
    for game in random_play(rules, seats, seed):
        assert cards_of(game) == deck
        assert game.count <= rules.limit
        assert game.count >= 0 or not rules.floor_at_zero
        assert len(set(game.moves)) == len(game.moves)
    if game.winner is None:
        assert sum(isinstance(event, Play) for event in game.history) == rules.max_plays
    else:
        assert sorted(game.places) == list(range(1, seats + 1))
        assert isinstance(game.history[-1], Bust | Forfeit)


@settings(max_examples=40)
@given(tables(), st.integers(0, 10**6))
def test_a_view_shows_its_own_cards_and_no_others(table, seed):
    *_, game = random_play(*table, seed)
    for seat in range(table[1]):
        for seen, event in zip(game.view(seat).history, game.history, strict=True):
            if isinstance(event, Deal | Draw) and event.seat != seat:
                assert seen == type(event)(event.seat, None)
            else:
                assert seen == event


def test_a_view_stays_as_it_was_while_the_game_goes_on():
    game = Game(load_rules(), 2, random.Random(3))
    twin = Game(load_rules(), 2, random.Random(3))
    view = game.view()
    while not game.is_over:
        game.play(game.moves[0])
        assert game.view(0).history
    assert view == twin.view()
    with pytest.raises(AttributeError):
        view.count = 5


def test_a_copy_goes_its_own_way():
    game = Game(load_rules(), 3, random.Random(3))
    before, copy = game.view(), game.copy()
    while not copy.is_over:
        copy.play(copy.moves[0])
    assert game.view() == before
