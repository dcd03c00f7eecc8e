"""Views for a bot's own tests."""

from __future__ import annotations

import random as _random
from collections.abc import Sequence

from arena_sdk._engine import codes
from arena_sdk._engine.cards import Card
from arena_sdk._engine.game import wrap_engine
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.state import Engine, RandomChance
from arena_sdk._engine.view import View
from arena_sdk._rulefile import load_rules

__all__ = ["make_view"]


def make_view(
    hand: str | Sequence[str | Card],
    count: int = 0,
    *,
    rules: str | Rules = "classic",
    lives: Sequence[int] | None = None,
    seats: int = 2,
    seat: int = 0,
    direction: int = 1,
) -> View:
    """The view of a seat that holds `hand`, as in "KH 4S 9D", and is to play at `count`.

    `lives` goes by seat and sets the number of seats. The history holds only the deal.
    """
    rules = load_rules(rules) if isinstance(rules, str) else rules
    lives = [rules.lives] * seats if lives is None else lives
    names = hand.replace(",", " ").split() if isinstance(hand, str) else hand
    cards = [Card.parse(str(name)) for name in names]
    _check(rules, cards, count, lives)
    if not 0 <= seat < len(lives) or direction not in (1, -1):
        raise ValueError(f"seat must be from 0 to {len(lives) - 1}, and direction 1 or -1.")

    engine = Engine(rules, len(lives), RandomChance(_random.Random(0)))
    engine.stock = [card._code for card in rules.deck if card not in cards]
    engine.events.append(codes.pack(codes.ROUND, (seat - 1) % len(lives)))
    for other, held in enumerate(engine.hands):
        if other == seat:
            held.extend(card._code for card in cards)
        else:
            held.extend(engine.stock.pop() for _ in range(rules.hand_size))
        engine.events += [codes.pack(codes.DEAL, other, card) for card in held]
    engine.lives, engine.hand_sizes = bytes(lives), bytes(map(len, engine.hands))
    engine.count, engine.turn, engine.direction = count, seat, direction
    engine.find_moves()
    return wrap_engine(engine).view()


def _check(rules: Rules, cards: list[Card], count: int, lives: Sequence[int]) -> None:
    rules.check_seats(len(lives))
    if not all(1 <= left <= rules.lives for left in lives):
        raise ValueError(f"Each seat needs from 1 to {rules.lives} lives.")
    if len(cards) > rules.hand_size:
        raise ValueError(f"A hand has at most {rules.hand_size} cards in {rules.name}.")
    for card in cards:
        if card not in rules.deck:
            raise ValueError(f"{card} is not in the deck of {rules.name}.")
        if cards.count(card) > 1:
            raise ValueError(f"{card} is in the hand twice.")
    if count > rules.limit:
        raise ValueError(f"The count cannot be above the limit of {rules.limit}.")
    if not any(rules.counts_after(card, count) for card in cards):
        raise ValueError(f"That hand has no legal move at {count}, so the bot would not be asked.")
