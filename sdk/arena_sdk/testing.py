"""Views and positions for a bot's own tests."""

from __future__ import annotations

import random as _random
from collections.abc import Sequence
from typing import TypeAlias

from arena_sdk._engine.cards import Card
from arena_sdk._engine.chance import RandomChance
from arena_sdk._engine.core.engine import Engine
from arena_sdk._engine.events import Bust, Event, Play, Round, encode_events
from arena_sdk._engine.game import Game, wrap_engine
from arena_sdk._engine.position import Position
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.search import view_after
from arena_sdk._engine.view import View
from arena_sdk._positions import Past, count_after, plays_of
from arena_sdk._rulefile import load_rules

__all__ = ["make_game", "make_view"]

_Cards: TypeAlias = str | Sequence[str | Card]
_History: TypeAlias = str | Sequence[str | Card | Event]


def make_view(
    hand: _Cards,
    count: int | None = None,
    *,
    rules: str | Rules = "classic",
    lives: Sequence[int] | None = None,
    seats: int = 2,
    seat: int = 0,
    direction: int = 1,
    history: _History = (),
) -> View:
    """Make the view of a seat that holds `hand`, as in "KH 4S 9D", and is to play at `count`.

    `lives` goes by seat and sets the number of seats. `history` is what was played before: cards,
    or `Play` and `Bust` events. The deal and the draws are added, and `count` is by default the one
    that it ends at. A whole history, such as a real view's, sets the seats and lives too.
    """
    rules = load_rules(rules) if isinstance(rules, str) else rules
    cards = _parse(hand)
    if history and isinstance(history[0], Round):
        view = view_after(rules, encode_events(history, rules.hand_size))  # type: ignore[arg-type]
        if set(view.hand) != set(cards) or count not in (None, view.count):
            held = " ".join(map(str, view.hand))
            raise ValueError(f"That history leads to the hand {held} at {view.count}.")
        _check_has_move(rules, cards, view.count)
    else:
        rules.check_seats(seats := seats if lives is None else len(lives))
        if not 0 <= seat < seats:
            raise ValueError(f"seat must be from 0 to {seats - 1}.")
        hands = [cards if other == seat else None for other in range(seats)]
        chance = RandomChance(_random.Random(0))
        at = _position(rules, hands, count, lives, seat, direction, history, [], chance)
        _check_has_move(rules, cards, at.count)
        view = wrap_engine(Engine(rules, seats, chance).set_position(at)).view(seat)
    return view


def make_game(
    hands: Sequence[_Cards | None],
    count: int | None = None,
    *,
    rules: str | Rules = "classic",
    lives: Sequence[int] | None = None,
    turn: int = 0,
    direction: int = 1,
    stock: _Cards = (),
    history: _History = (),
    rng: _random.Random | None = None,
) -> Game:
    """Make a game in a given position, with seat `turn` to play. With no move, it busts at once.

    `hands` and `lives` go by seat, and a hand that is None is dealt at random. `stock` has the next
    cards to be drawn, in order. `rng` shuffles the rest. `history` is a short one of `make_view`.
    """
    if isinstance(hands, str):
        raise ValueError('hands has one hand for each seat, as in ["KH 4S 9D", "2C 5H 8S"].')
    rules = load_rules(rules) if isinstance(rules, str) else rules
    rules.check_seats(len(hands))
    held = [None if hand is None else _parse(hand) for hand in hands]
    chance = RandomChance(rng or _random.Random(0))
    at = _position(rules, held, count, lives, turn, direction, history, _parse(stock), chance)
    return wrap_engine(Engine(rules, len(hands), chance).set_position(at))


def _words(given: _History) -> Sequence[object]:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def _parse(cards: _Cards) -> list[Card]:
    return [Card.parse(str(name)) for name in _words(cards)]


def _position(
    rules: Rules,
    hands: Sequence[list[Card] | None],
    count: int | None,
    lives: Sequence[int] | None,
    turn: int,
    direction: int,
    history: _History,
    next_cards: list[Card],
    chance: RandomChance,
) -> Position:
    if lives is None:
        busts = {step.seat: step.lives for step in history if isinstance(step, Bust)}
        lives = [busts.get(seat, rules.lives) for seat in range(len(hands))]
    _check_table(rules, hands, lives, turn, direction)
    living = tuple(seat for seat, left in enumerate(lives) if left)
    steps = plays_of(_words(history), rules, living, turn, direction)
    played = [step.card for step in steps if isinstance(step, Play)]
    named = [*(card for hand in hands for card in hand or ()), *played, *next_cards]
    _check_cards(rules, named, [count_after([step]) for step in steps])

    at = Position(
        hands=[[] for _ in hands],
        lives=list(lives),
        playing=living,
        out=[seat for seat, left in enumerate(lives) if not left],
        stock=chance.shuffle([card._code for card in rules.deck if card not in named]),
        turn=turn,
        dealer=((steps[0].seat if steps else turn) - 1) % len(hands),
        direction=direction,
    )
    sizes = [
        rules.hand_size * bool(left) if hand is None else len(hand)
        for hand, left in zip(hands, lives, strict=True)
    ]
    past = Past(rules, at, sizes)
    for step in steps:
        past.add(step)
    past.finish(hands)
    at.stock += [card._code for card in reversed(next_cards)]
    at.count = at.count if count is None else count
    if at.count > rules.limit:
        raise ValueError(f"The count cannot be above the limit of {rules.limit}.")
    return at


def _check_has_move(rules: Rules, hand: list[Card], count: int) -> None:
    if not any(rules.counts_after(card, count) for card in hand):
        raise ValueError(f"That hand has no legal move at {count}, so the bot would not be asked.")


def _check_table(
    rules: Rules,
    hands: Sequence[list[Card] | None],
    lives: Sequence[int],
    turn: int,
    direction: int,
) -> None:
    if len(lives) != len(hands):
        raise ValueError(f"There are {len(hands)} hands, and lives for {len(lives)} seats.")
    if not 0 <= turn < len(hands) or direction not in (1, -1):
        raise ValueError(f"turn must be from 0 to {len(hands) - 1}, and direction 1 or -1.")
    if not all(0 <= left <= rules.lives for left in lives):
        raise ValueError(f"Each seat has from 0 to {rules.lives} lives.")
    if not lives[turn] or sum(map(bool, lives)) < 2:
        raise ValueError("The seat to play needs a life, and so does another.")
    for seat, hand in enumerate(hands):
        if hand and not lives[seat]:
            raise ValueError(f"Seat {seat} is out, so it holds no cards.")
        if hand == [] and lives[seat]:
            raise ValueError(f"Seat {seat} holds no card, and so has no legal move.")
        if len(hand or ()) > rules.hand_size:
            raise ValueError(f"A hand has at most {rules.hand_size} cards in {rules.name}.")


def _check_cards(rules: Rules, cards: list[Card], counts: list[int]) -> None:
    for card in cards:
        if card not in rules.deck:
            raise ValueError(f"{card} is not in the deck of {rules.name}.")
        if cards.count(card) > 1:
            raise ValueError(f"{card} is given twice.")
    if max(counts, default=0) > rules.limit:
        raise ValueError(f"The history has a count above the limit of {rules.limit}.")
