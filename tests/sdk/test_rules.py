"""The worked examples of the published rules, and each ruling."""

import random
from dataclasses import replace
from itertools import chain

import pytest

from arena_sdk import Bust, Card, Deal, Effect, Forget, Game, Move, Round, Shuffle, load_rules
from arena_sdk._engine import coins


def table(rules, *hands, count=0, lives=None):
    """A game with these hands, and seat 0 to play."""
    game = Game(
        load_rules(rules) if isinstance(rules, str) else rules, len(hands), random.Random(1)
    )
    held = [[Card.parse(card)._code for card in hand.split()] for hand in hands]
    stock = [card._code for card in game.rules.deck if card._code not in chain(*held)]
    return changed(game, hands=held, stock=stock, count=count, lives=lives or game.lives, events=[])


def changed(game, **fields):
    game._engine.set_position(replace(game._engine.position(), **fields))
    return game


def play(game, card):
    game.play(next(move for move in game.moves if str(move.card) == card))
    return game


@pytest.mark.parametrize(
    ("rules", "before", "card", "after"),
    [
        ("family", 0, "9H", [9]),
        ("family", 9, "6H", [15]),
        ("family", 38, "KH", [38]),
        ("family", 99, "10H", [89]),
        ("family", 87, "10H", [77]),
        ("family", 0, "JH", [99]),
        ("family", 63, "JH", [99]),
        ("family", 99, "JH", [99]),
        ("classic", 99, "KH", [99]),
        ("classic", 50, "AH", [51, 61]),
        ("classic", 89, "AH", [90]),
        ("classic", 89, "QH", [99]),
        ("classic", 3, "10H", [-7]),
        ("classic+ten-either", 50, "10H", [40, 60]),
        ("classic+three-skips", 50, "3H", [53]),
        ("family+nine-pass", 50, "9H", [50]),
        ("junior", 12, "KH", [50]),
        ("junior", 12, "10H", [22]),
        ("junior", 12, "4H", [16]),
    ],
)
def test_a_card_leads_to_these_counts(rules, before, card, after):
    game = table(rules, card, "KS", count=before)
    assert [move.count for move in game.moves] == after


@pytest.mark.parametrize(
    ("rules", "ranks"), [("family", "J K 4 10"), ("classic", "4 9 10 K"), ("junior", "K")]
)
def test_exactly_these_ranks_are_legal_at_the_limit(rules, ranks):
    rules = load_rules(rules)
    legal = {card.rank for card in rules.deck if rules.counts_after(card, rules.limit)}
    assert legal == set(ranks.split()) == {c.rank for c in rules.deck if rules.is_safe(c)}


@pytest.mark.parametrize("others", [(), ("2D", "3D")])
def test_four_returns_the_turn_to_the_seat_that_left_97(others):
    game = table("classic", "7H 9H", "4S", *others, count=90)
    play(play(game, "7H"), "4S")
    assert (game.count, game.turn) == (97, 0)


def test_moves_that_the_floor_makes_equal_are_listed_once():
    rules = replace(
        load_rules(), floor_at_zero=True, cards={"2": Effect((-5, -9)), "K": Effect((1,))}
    )
    assert table(rules, "2H", "KS", count=3).moves == (Move(Card("2", "H"), 0),)


@pytest.mark.parametrize(("others", "turn"), [((), 0), (("2D",), 2)])
def test_a_skip_passes_over_the_next_seat(others, turn):
    assert play(table("classic+three-skips", "3H 2H", "2S", *others), "3H").turn == turn


def test_a_card_that_reverses_and_skips_reverses_first():
    rules = load_rules()
    rules = replace(rules, cards={**rules.cards, "4": Effect((0,), reverse=True, skip=True)})
    assert play(table(rules, "4H", "2S", "2D", "2C", "2H"), "4H").turn == 3


def test_continue_keeps_hands_and_direction_and_returns_the_count_to_zero():
    game = play(table("classic", "4H", "2S", "5D 6D", count=99), "4H")
    assert game.history[-1] == Bust(2, 2)
    assert (game.count, game.turn, game.view().direction) == (0, 1, -1)
    assert game.hand(2) == (Card("5", "D"), Card("6", "D"))


def test_a_redeal_passes_the_deal_to_the_next_seat_with_a_life_and_goes_left():
    game = table("family", "5H", "2S", "2D", count=99, lives=[1, 3, 3])
    assert game.history[:2] == (Bust(0, 0), Round(dealer=1))
    assert [event.seat for event in game.history if isinstance(event, Deal)] == [1, 2]
    assert (game.count, game.turn, game.view().direction) == (0, 2, 1)


def test_the_last_seat_with_a_life_wins_and_the_deciding_event_is_the_last():
    game = table("family", "5H", "2S", count=99, lives=[1, 2])
    assert (game.is_over, game.winner, game.places) == (True, 1, (2, 1))
    assert game.history == (Bust(0, 0),)


def test_an_empty_stock_is_made_from_the_pile_without_its_top_card_and_the_cards_set_aside():
    game = table("classic", "2H", "2S")
    rest = game._engine.position().stock
    play(changed(game, pile=rest[:20], aside=rest[20:], stock=[]), "2H")
    after = game._engine.position()
    assert game.history[1] == Shuffle()
    assert (len(after.stock), after.pile, after.aside) == (49, [Card("2", "H")._code], [])


def test_a_seat_that_forgets_to_draw_is_a_card_short_and_an_empty_hand_busts():
    game = table("family", "2H", "2S 3S")
    game.play(game.moves[0].without_draw())
    assert (game.history[-1], game.view().hand_sizes) == (Forget(0), (0, 2))
    play(game, "2S")
    assert Bust(0, 2) in game.history
    assert game.view().hand_sizes == (3, 3)


def test_a_seat_cannot_forget_without_manual_draw():
    game = table("classic", "2H", "2S")
    with pytest.raises(ValueError, match="not legal"):
        game.play(game.moves[0].without_draw())


def test_a_forfeit_takes_all_lives_and_leaves_count_and_direction():
    game = table("family", "2H", "2S", "2D", count=40)
    game._engine.forfeit("error")
    assert (game.lives, game.count, game.turn, game.hand(0)) == ((0, 3, 3), 40, 1, ())


def test_a_seat_dealt_in_by_mistake_plays_but_costs_nobody_a_life_and_keeps_its_place():
    rules = replace(load_rules("family"), dealer_slip=1.0)
    game = table(rules, "5H", "2S", "2D", count=99, lives=[1, 3, 3])
    assert len(game.hand(0)) == 3
    at = game._engine.position()
    changed(game, turn=0, hands=[[], *at.hands[1:]], aside=at.hands[0])
    assert sum(isinstance(event, Round) for event in game.history) == 2
    assert (game.lives, game.places) == ((0, 3, 3), (3, 1, 1))


def test_a_seat_that_forfeited_is_never_dealt_in():
    game = table(replace(load_rules("family"), dealer_slip=1.0), "JH", "5S", "2D", count=99)
    game._engine.forfeit("crash")
    assert Bust(1, 2) in game.history
    assert game.hand(0) == ()


def test_a_game_that_reaches_max_plays_has_no_winner_and_the_coins_go_back():
    game = play(table(replace(load_rules("classic+betting"), max_plays=1), "2H", "2S"), "2H")
    assert (game.is_over, game.winner, game.places) == (True, None, (1, 1))
    assert coins(game.rules, 2, game.winner) == (0, 0)


def test_the_winner_takes_the_pot():
    assert coins(load_rules("classic+betting"), 4, winner=1) == (-3, 9, -3, -3)


def test_the_most_seats_leave_two_cards_undealt():
    assert (load_rules("classic").max_seats, load_rules("junior").max_seats) == (16, 12)
