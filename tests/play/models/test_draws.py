"""The positions that are worked out from events are those that the plain engine had."""

import random
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk._engine import RANKS, SUITS, Engine, codes
from arena_sdk._engine.state import RandomChance
from referee.play.models.draws import by_rank, draws_in
from tests.support.games import tables


def ranks_of(cards):
    held = Counter(card // len(SUITS) for card in cards)
    return [held[rank] for rank in range(len(RANKS))]


class WatchedChance(RandomChance):
    """Notes the position just before each card is taken from the stock."""

    def __init__(self, rng):
        super().__init__(rng)
        self.engine, self.positions = None, []

    def shuffle(self, cards):
        chance = self

        class Stock(list):
            def pop(self):
                engine = chance.engine
                hands = [ranks_of(hand) for hand in engine.hands]
                position = len(engine.events), ranks_of(self), hands, engine.lives, engine.count
                chance.positions.append(position)
                return super().pop()

        return Stock(super().shuffle(cards))


def watched_game(rules, seats, rng):
    chance = WatchedChance(rng)
    chance.engine = engine = Engine(rules, seats, chance)
    engine.deal(rng.randrange(seats))
    while engine.moves:
        if (roll := rng.random()) < 0.01:
            engine.forfeit("error")
        else:
            engine.play(rng.choice(engine.moves), draws=not rules.manual_draw or roll > 0.05)
    return engine.events, chance.positions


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
