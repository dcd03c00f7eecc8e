"""Make up the events that lead to a position, from the plays and busts that a test gives.

Search and card counting read a view's history, so every card in it must be dealt or drawn first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from arena_sdk._engine import codes
from arena_sdk._engine.cards import CARDS, Card
from arena_sdk._engine.events import Bust, Draw, Play
from arena_sdk._engine.position import Position
from arena_sdk._engine.rules import Rules


@dataclass
class _Unnamed:
    """A card in a hand, which gets its name when it is played, or at the end."""

    # The index of its deal or draw among the events.
    event: int
    # The lowest count at which its holder has bust. It cannot be playable there.
    stuck_at: int | None = None


def plays_of(
    history: Sequence[object], rules: Rules, seats: Sequence[int], turn: int, direction: int
) -> list[Play | Bust]:
    """Turn a test's short history into plays and busts.

    A card alone is a play. The seats take those in turn, up to the one before `turn`.
    """
    steps: list[Play | Bust] = []
    given = [step for step in history if not isinstance(step, Draw)]
    for index, step in enumerate(given):
        if isinstance(step, str | Card):
            seat = seats[(seats.index(turn) - direction * (len(given) - index)) % len(seats)]
            card, count = Card.parse(str(step)), count_after(steps)
            if card.rank in rules.cards and not rules.counts_after(card, count):
                raise ValueError(f"In the history, {card} cannot be played at {count}.")
            step = Play(seat, card, rules.counts_after(card, count)[0] if card in rules.deck else 0)
        if isinstance(step, Play):
            step = Play(step.seat, Card.parse(str(step.card)), step.count)
        elif not isinstance(step, Bust) or rules.after_bust == "redeal" or not step.lives:
            raise ValueError(
                f"{step!r:.60} needs a whole history, which starts with a Round. A short one has "
                "cards, Play events, and Bust events that leave a life and bring no redeal."
            )
        if step.seat not in seats:
            raise ValueError(f"The history has seat {step.seat}, which is not in the game.")
        steps.append(step)
    return steps


def count_after(steps: Sequence[object]) -> int:
    return steps[-1].count if steps and isinstance(steps[-1], Play) else 0


class Past:
    """A writer of a position's events, pile and hands. The stock holds the cards nobody named."""

    def __init__(self, rules: Rules, at: Position, hand_sizes: Sequence[int]) -> None:
        self._rules = rules
        self._at = at
        at.events.append(codes.pack(codes.ROUND, at.dealer))
        self._hands = [
            [self._take(codes.DEAL, seat) for _ in range(size)]
            for seat, size in enumerate(hand_sizes)
        ]

    def add(self, step: Play | Bust) -> None:
        at, hand = self._at, self._hands[step.seat]
        if isinstance(step, Play):
            self._name(step.seat, step.card._code)
            at.events.append(codes.pack(codes.PLAY, step.seat, step.card._code, step.count))
            at.pile.append(step.card._code)
            at.count, at.plays = step.count, at.plays + 1
            hand.append(self._take(codes.DRAW, step.seat))
            return
        for held in hand:
            if held.stuck_at is None or at.count < held.stuck_at:
                held.stuck_at = at.count
        at.events.append(codes.pack(codes.BUST, step.seat, 0, step.lives))
        at.aside, at.pile, at.count = at.aside + at.pile, [], 0

    def finish(self, hands: Sequence[Sequence[Card] | None]) -> None:
        """Give each seat its final hand. One that is None is filled from the stock's bottom."""
        at = self._at
        for seat, hand in enumerate(hands):
            for card in hand or ():
                self._name(seat, card._code)
                at.hands[seat].append(card._code)
            while self._hands[seat]:
                oldest = self._hands[seat][0]
                code = next((card for card in at.stock if self._fits(oldest, card)), None)
                if code is None:
                    raise ValueError(f"No cards are left that seat {seat} could hold.")
                at.stock.remove(code)
                self._name(seat, code)
                at.hands[seat].append(code)

    def _take(self, kind: int, seat: int) -> _Unnamed:
        self._at.events.append(codes.pack(kind, seat))
        return _Unnamed(len(self._at.events) - 1)

    def _name(self, seat: int, card: int) -> None:
        """Less is ruled out for a newer card, so taking the oldest that fits rules out no hand."""
        hand = self._hands[seat]
        if not (held := next((each for each in hand if self._fits(each, card)), None)):
            raise ValueError(f"Seat {seat} cannot have bust while it held {CARDS[card]}.")
        hand.remove(held)
        self._at.events[held.event] |= codes.pack(0, 0, card)

    def _fits(self, held: _Unnamed, card: int) -> bool:
        return held.stuck_at is None or not self._rules.counts_after(CARDS[card], held.stuck_at)
