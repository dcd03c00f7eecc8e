import pickle
import random
from pathlib import Path

from arena_sdk import Card, Game, Move, Play, load_rules


def test_values_that_a_bot_pickled_under_the_first_release_still_load():
    saved = Path(__file__).with_name("0.1.0-values.pickle").read_bytes()

    assert pickle.loads(saved) == [
        Card("K", "H"),
        Move(Card("4", "S"), 7),
        Play(1, Card("2", "C"), 9),
        load_rules("junior"),
    ]


def test_a_view_that_was_pickled_under_the_first_release_still_loads():
    game = Game(load_rules("family"), 3, random.Random(1))
    for _ in range(4):
        game.play(game.moves[0])

    assert pickle.loads(Path(__file__).with_name("0.1.0-view.pickle").read_bytes()) == game.view()


def test_values_a_view_and_a_game_that_were_pickled_under_the_second_release_still_load():
    game = Game(load_rules("family+dealer-slip"), 4, random.Random(1))
    while all(game.lives):
        game.play(game.moves[0])

    saved = pickle.loads(Path(__file__).with_name("0.2.0-game.pickle").read_bytes())

    assert saved[:4] == [game.hand(game.turn), game.moves, game.history, game.view()]
    for each in (game, saved[4]):
        while not each.is_over:
            each.play(each.moves[0])
    assert (saved[4].history, saved[4].places) == (game.history, game.places)
