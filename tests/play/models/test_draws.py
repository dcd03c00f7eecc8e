"""The positions that are worked out from events are those that the games had."""

import random
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk._engine import RANKS, SUITS, Engine, codes
from arena_sdk._engine.chance import RandomChance
from referee.play.models.draws import by_rank, draws_in
from tests.support.games import tables


def ranks_of(cards):
    held = Counter(card // len(SUITS) for card in cards)
    return [held[rank] for rank in range(len(RANKS))]


def positions_before_each_card(rules, seats, events):
    """Follow a game, and give the position just before each card is taken from the stock."""
    deck, lives = {card._code for card in rules.deck}, [rules.lives] * seats
    for at, (kind, seat, card, value) in enumerate(map(codes.unpack, events)):
        if kind == codes.ROUND:
            stock, hands, count = set(deck), [set() for _ in range(seats)], 0
        elif kind == codes.PLAY:
            hands[seat].remove(card)
            count, top = value, card
        elif kind == codes.SHUFFLE:
            stock = deck.difference({top}, *hands)
        elif kind in (codes.BUST, codes.FORFEIT):
            lives[seat], count = (value, 0) if kind == codes.BUST else (0, count)
            hands[seat] = hands[seat] if lives[seat] else set()
        elif kind in (codes.DEAL, codes.DRAW):
            yield at, ranks_of(stock), list(map(ranks_of, hands)), lives[:], count
            stock.remove(card)
            hands[seat].add(card)


def watched_game(rules, seats, rng):
    engine = Engine(rules, seats, RandomChance(rng)).deal(rng.randrange(seats))
    while engine.moves:
        if (roll := rng.random()) < 0.01:
            engine.forfeit("error")
        else:
            engine.play(rng.choice(engine.moves), draws=not rules.manual_draw or roll > 0.05)
    return engine.events, positions_before_each_card(rules, seats, engine.events)


@settings(max_examples=60)
@given(tables(), st.integers(0, 1000))
def test_each_draw_has_the_position_before_its_card(table, seed):
    (rules, seats), rng = table, random.Random(seed)
    games = [watched_game(rules, seats, rng) for _ in range(2)]
    events = np.concatenate([events for events, _ in games])

    draws = draws_in(rules, seats, events, np.array([len(events) for events, _ in games]))

    stocks, hands, column = by_rank(draws.stock), by_rank(draws.hands), 0
    for game, (events, positions) in enumerate(games):
        for at, stock, held, lives, count in positions:
            kind, seat, card, _ = codes.unpack(events[at])
            if not lives[seat]:
                continue
            draw, is_used = draws[column], draws.turns[:, column] >= 0
            order = draw.seats[is_used].tolist()
            assert (draw.game, draw.rank, order[0]) == (game, card // len(SUITS), seat)
            assert (draw.is_deal, draw.count) == (kind == codes.DEAL, count * (kind == codes.DRAW))
            assert stocks[:, column].tolist() == stock
            assert sorted(order) == [each for each in range(seats) if lives[each]]
            assert hands[is_used, :, column].tolist() == [held[each] for each in order]
            assert draw.lives[is_used].tolist() == [lives[each] for each in order]
            if not rules.dealer_slip and (later := next_to_act(events[at:])) is not None:
                assert draw.seats[draw.turns == draw.to_play].tolist() == [later]
            column += 1
    assert column == len(draws)


def next_to_act(events):
    acts = (codes.PLAY, codes.BUST, codes.FORFEIT)
    return next((seat for kind, seat, *_ in map(codes.unpack, events) if kind in acts), None)
