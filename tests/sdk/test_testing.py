import random
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk import Bust, Card, Draw, Play, Round, Shuffle, load_rules, sample_game, unseen_cards
from arena_sdk.testing import make_game, make_view
from tests.support.games import cards_of, random_play, tables


def test_one_line_builds_a_view():
    view = make_view("8S 4h Q♦", count=95, lives=[1, 2, 3], seat=2, direction=-1)
    assert [str(move) for move in view.moves] == ["4H → 95"]
    assert (view.seat, view.lives, view.direction, view.stock_size) == (2, (1, 2, 3), -1, 43)
    assert sample_game(view, random.Random(1)).view() == view


@pytest.mark.parametrize(
    ("hand", "options", "cause"),
    [
        ("8S", {"count": 95}, "no legal move"),
        ("8S 8S", {}, "twice"),
        ("1S", {}, "no card"),
        ("QS", {"rules": "junior"}, "not in the deck"),
        ("2S 3S 4S 5S", {}, "at most 3"),
        ("KS", {"count": 100}, "above the limit"),
    ],
)
def test_a_view_that_no_game_could_give_is_refused(hand, options, cause):
    with pytest.raises(ValueError, match=cause):
        make_view(hand, **options)


def test_a_history_of_cards_is_played_in_turn_and_counted():
    view = make_view("KH 4S 9D", history="7C KS 10H", seats=3)
    plays = [(e.seat, str(e.card), e.count) for e in view.history if isinstance(e, Play)]
    assert plays == [(0, "7C", 7), (1, "KS", 99), (2, "10H", 89)]
    assert (view.count, view.stock_size, len(unseen_cards(view))) == (89, 40, 46)
    assert make_view("KH 4S 9D", 95, history="10C 10D").count == 95


def test_a_search_learns_from_a_bust_in_the_history():
    view = make_view("KH 4S 9D", history=[Play(0, Card.parse("KS"), 99), Bust(1, 2)])
    worlds = [sample_game(view, random.Random(seed)) for seed in range(30)]
    assert (view.count, view.lives) == (0, (3, 2))
    assert all(world.view() == view for world in worlds)
    assert not any(view.rules.is_safe(card) for world in worlds for card in world.hand(1))


@settings(max_examples=40)
@given(tables(), st.integers(0, 10**6))
def test_a_whole_history_gives_the_very_view_that_it_came_from(table, seed):
    for game in islice(random_play(*table, seed), 0, 200, 7):
        if (view := game.view()).moves:
            assert make_view(view.hand, rules=view.rules, history=view.history) == view


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        ("KH", "twice"),
        ("KS 5H", "5H cannot be played at 99"),
        ([Play(2, Card.parse("5H"), 5)], "seat 2"),
        ([Play(1, Card.parse("5H"), 100)], "above the limit"),
        (["KS", Bust(0, 2)], "cannot have bust while it held KH"),
        ([Shuffle()], "needs a whole history"),
        ([Round(1)], "the deal of one seat"),
        (make_view("2H 3H 5H").history, "leads to the hand 2H 3H 5H at 0"),
        ([*make_view("KH 4S 9D").history, Play(0, Card.parse("5H"), 5)], "No game agrees"),
        ([c for c in load_rules().deck if c.rank == "10"] + [Draw(1, None), "1S"], "no card"),
    ],
)
def test_a_history_that_no_game_could_have_is_refused(history, cause):
    with pytest.raises(ValueError, match=cause):
        make_view("KH 4S 9D", history=history)


def test_a_made_game_draws_the_given_cards_and_plays_to_its_end():
    game = make_game(["KH 4S 9D", "", "2C 5H 8S"], 80, lives=[1, 0, 1], stock="3D 7H")
    assert sample_game(game.view(), random.Random(1)).places == game.places == (1, 3, 1)

    game.play(game.moves[0])

    assert " ".join(map(str, game.hand(0))) == "4S 9D 3D"
    assert (game.winner, game.places) == (0, (1, 3, 2))


def test_a_made_game_has_each_card_once_and_busts_a_seat_that_cannot_play():
    game = make_game([None, "2C 5H 8S", None], turn=1, history="7C KS", rng=random.Random(5))
    assert cards_of(game) == list(range(52))
    assert (game.lives, game.turn, game.count) == ((3, 2, 3), 2, 0)


@pytest.mark.parametrize(
    ("hands", "options", "cause"),
    [
        ("KH 4S", {}, "one hand for each seat"),
        (["KH"], {}, "at least 2 seats"),
        (["KH", "KH"], {}, "twice"),
        (["KH", "2S"], {"stock": "2S"}, "twice"),
        (["KH", "2S"], {"lives": [1, 1, 1]}, "2 hands"),
        (["KH", "2S", "3S"], {"lives": [1, 0, 1]}, "Seat 1 is out"),
        (["KH", ""], {"lives": [1, 0]}, "so does another"),
        (["KH", "2S"], {"turn": 2}, "from 0 to 1"),
    ],
)
def test_a_position_that_no_game_could_reach_is_refused(hands, options, cause):
    with pytest.raises(ValueError, match=cause):
        make_game(hands, **options)
