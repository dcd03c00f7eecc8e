"""The rules as data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

from arena_sdk._engine.cards import CARDS, RANKS, SUITS, Card
from arena_sdk._engine.codes import MAX_SEATS
from arena_sdk._engine.core.table import Rulebook

RANGES = {"limit": (1, 10_000), "lives": (1, 100), "hand_size": (1, 25), "max_plays": (1, 100_000)}
MAX_ADD = 10_000
MAX_CHOICES = 8
UNDEALT = 2


class RulesError(ValueError):
    """The error for a ruleset that cannot be read, or cannot be played."""


@dataclass(frozen=True, slots=True)
class Effect:
    """What a rank does: add one of `add` to the count, or `jump` to the limit."""

    add: tuple[int, ...] = ()
    jump: bool = False
    reverse: bool = False
    skip: bool = False
    passes: bool = False

    @property
    def safe(self) -> bool:
        """Whether the card can be played when the count is at the limit."""
        return self.jump or min(self.add) <= 0


@dataclass(frozen=True)
class Rules:
    """A whole ruleset. Get one from `load_rules` or `view.rules`."""

    name: str
    limit: int
    lives: int
    hand_size: int
    after_bust: Literal["continue", "redeal"]
    floor_at_zero: bool
    manual_draw: bool
    dealer_slip: float
    betting: bool
    max_plays: int
    cards: Mapping[str, Effect]

    def __post_init__(self) -> None:
        in_order = {rank: self.cards[rank] for rank in RANKS if rank in self.cards}
        object.__setattr__(self, "cards", MappingProxyType(in_order))
        self._check_numbers()
        self._check_playable()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        values = (getattr(self, field.name) for field in fields(self))
        return Rules, tuple(dict(v) if isinstance(v, Mapping) else v for v in values)

    def __deepcopy__(self, memo: object) -> Rules:
        return self

    @cached_property
    def deck(self) -> tuple[Card, ...]:
        """All the cards that this ruleset plays with, by rank and then by suit."""
        return tuple(card for card in CARDS if card.rank in self.cards)

    @property
    def max_seats(self) -> int:
        """The largest number of seats that can play under this ruleset."""
        return min(MAX_SEATS, (len(self.deck) - UNDEALT) // self.hand_size)

    def is_safe(self, card: Card) -> bool:
        """Whether the card can be played when the count is at the limit."""
        return card.rank in self._safe_ranks

    def counts_after(self, card: Card, count: int) -> tuple[int, ...]:
        """The legal counts that the card leads to from `count`, lowest first."""
        if card.rank not in self.cards:
            raise KeyError(card.rank)
        return self._book.counts_after(card._code, count)

    def check_seats(self, seats: int) -> None:
        """Raise `RulesError` unless this ruleset can be played with that many seats."""
        if seats < 2:
            raise RulesError(f"A game needs at least 2 seats, not {seats}.")
        if seats > self.max_seats:
            cause = (
                f"hands of {self.hand_size} from {len(self.deck)} cards, with {UNDEALT} undealt"
                if seats * self.hand_size + UNDEALT > len(self.deck)
                else "the most at any table"
            )
            raise RulesError(f"{self.name} seats at most {self.max_seats} ({cause}), not {seats}.")

    @cached_property
    def _hash(self) -> int:
        return hash((self.name, self.limit, *self.cards.items()))

    @cached_property
    def _codes(self) -> tuple[int, ...]:
        return tuple(card._code for card in self.deck)

    @cached_property
    def _safe_ranks(self) -> frozenset[str]:
        return frozenset(rank for rank, effect in self.cards.items() if effect.safe)

    @cached_property
    def _book(self) -> Rulebook:
        return Rulebook(self)

    def _check_numbers(self) -> None:
        for key, (low, high) in RANGES.items():
            if not low <= getattr(self, key) <= high:
                raise RulesError(f"{key} must be from {low} to {high:,}, not {getattr(self, key)}.")
        if not 0 <= self.dealer_slip <= 1:
            raise RulesError(f"dealer_slip is a probability from 0 to 1, not {self.dealer_slip}.")
        for rank, effect in self.cards.items():
            if effect.jump and effect.add:
                raise RulesError(f"Card {rank} has both add and jump. Keep one.")
            if not effect.jump and not effect.add:
                raise RulesError(
                    f"Card {rank} needs add or jump, since an entry replaces the whole effect. "
                    "To leave the count as it is, write add = [0]."
                )
            if len(effect.add) > MAX_CHOICES or any(abs(add) > MAX_ADD for add in effect.add):
                raise RulesError(
                    f"Card {rank} may add at most {MAX_CHOICES} amounts, each within ±{MAX_ADD:,}."
                )

    def _check_playable(self) -> None:
        if not self.cards:
            raise RulesError("There are no cards in the deck.")
        if self.max_seats < 2:
            raise RulesError(
                f"A deck of {len(self.cards) * len(SUITS)} cards is too small for two hands of "
                f"{self.hand_size} and {UNDEALT} cards undealt."
            )
        if not any(self.counts_after(card, 0) for card in self.deck):
            raise RulesError(f"No card can be played: each passes the limit of {self.limit}.")
        needs_redeal = {"manual_draw": self.manual_draw, "dealer-slip": self.dealer_slip}
        for name, wanted in needs_redeal.items():
            if wanted and self.after_bust != "redeal":
                raise RulesError(
                    f'{name} needs a redeal after each bust: use family, or after_bust = "redeal".'
                )


def coins(rules: Rules, seats: int, winner: int | None) -> tuple[int, ...]:
    """What each seat gains under betting. With no winner, all coins go back."""
    if winner is None:
        return (0,) * seats
    return tuple(rules.lives * (seats - 1 if seat == winner else -1) for seat in range(seats))
