import random
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk import Bust, Game, Shuffle, load_rules, sample_game, unseen_cards
from arena_sdk._engine.cards import CARDS
from tests.support.games import cards_of, random_play, tables


@settings(max_examples=60)
@given(tables(), st.integers(0, 10**6))
def test_a_sampled_game_reproduces_the_view_and_plays_on(table, seed):
    rng = random.Random(seed)
    sample = None
    for game in islice(random_play(*table, seed), 0, 300, 7):
        if game.is_over:
            break
        view = game.view()
        sample = sample_game(view, rng)
        assert sample.view() == view
        assert cards_of(sample) == cards_of(game)
        assert sample._engine.position().pile == game._engine.position().pile
        hidden = {CARDS[card] for card in game._engine.position().stock}
        hidden |= {
            card for seat in range(table[1]) if seat != view.seat for card in game.hand(seat)
        }
        assert hidden <= set(unseen_cards(view))
    while sample and not sample.is_over:
        sample.play(rng.choice(sample.moves))


def test_a_sample_depends_only_on_the_view_and_the_rng():
    game = Game(load_rules(), 3, random.Random(1))
    for _ in range(20):
        game.play(game.moves[0])
    other = sample_game(game.view(), random.Random(2))
    assert other._engine.position().hands != game._engine.position().hands
    first, second = (
        sample_game(g.view(), random.Random(5))._engine.position() for g in (game, other)
    )
    assert (first.hands, first.stock) == (second.hands, second.stock)


def heads_up_until(kind):
    """A game in which the opponent of the seat to play has just bust, or a shuffle has come."""
    for seed in range(50):
        game = Game(load_rules(), 2, random.Random(seed))
        while not game.is_over:
            if any(isinstance(event, kind) for event in game.history[-2:]):
                return game
            game.play(game.moves[0])
    raise AssertionError(f"No game had a {kind}.")


def test_a_hand_that_has_just_bust_is_sampled_with_no_safe_card():
    game = heads_up_until(Bust)
    rng = random.Random(0)
    hands = [sample_game(game.view(), rng).hand(1 - game.turn) for _ in range(50)]
    assert len(set(hands)) > 10
    assert not any(game.rules.is_safe(card) for hand in hands for card in hand)


def test_after_a_reshuffle_the_old_cards_of_the_opponent_are_known():
    game = heads_up_until(Shuffle)
    old = set(game.hand(1 - game.turn)[:2])
    rng = random.Random(0)
    assert all(old < set(sample_game(game.view(), rng).hand(1 - game.turn)) for _ in range(20))
