"""A game's state, and the rules that change it, on the integers of `codes`. `Game` wraps it."""

from __future__ import annotations

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

from arena_sdk._engine.codes import (
    BUST,
    DEAL,
    DRAW,
    FORFEIT,
    FORGET,
    MAX_SEATS,
    ROUND,
    SHUFFLE,
    pack,
)
from arena_sdk._engine.events import FaultReason, reason_code
from arena_sdk._engine.rules import Rules


class Chance(Protocol):
    """A game's source of randomness."""

    def shuffle(self, cards: Sequence[int]) -> list[int]:
        """Shuffle the cards into a stock, whose last element is on top."""

    def slips(self, seat: int, probability: float) -> bool:
        """Decide whether this seat, which is out, is dealt into the next round by mistake."""


class RandomChance:
    def __init__(self, rng: random.Random) -> None:
        self._random = rng.random

    def __reduce__(self) -> tuple[Any, ...]:
        # `deepcopy` would keep the bound method as it is, and so share the generator.
        return RandomChance, (self._random.__self__,)  # type: ignore[attr-defined]

    def shuffle(self, cards: Sequence[int]) -> list[int]:
        # Quicker than random.shuffle.
        random = self._random
        return sorted(cards, key=lambda _: random())

    def slips(self, seat: int, probability: float) -> bool:
        return self._random() < probability


@lru_cache(maxsize=4096)
def _successors(playing: tuple[int, ...], direction: int) -> dict[int, int]:
    """For every seat, in play or not, the next one that is."""
    order = playing[::direction]
    return {
        seat: next((other for other in order if (other - seat) * direction > 0), order[0])
        for seat in range(MAX_SEATS)
    }


class Engine:
    """A game's whole state. `moves` are the legal moves of seat `turn`, until the game is over."""

    __slots__ = (
        "aside", "chance", "count", "dealer", "direction", "events", "forfeited", "hand_sizes",
        "hands", "lives", "moves", "moves_at", "next_seat", "out", "pile", "playing", "plays",
        "rules", "stock", "turn", "turning",
    )  # fmt: skip

    def __init__(self, rules: Rules, seats: int, chance: Chance) -> None:
        """An empty table. `deal` begins the game."""
        self.rules = rules
        self.moves_at, self.turning = rules._moves, rules._turning
        self.chance = chance
        self.hands = [bytearray() for _ in range(seats)]
        self.stock: list[int] = []
        self.pile: list[int] = []
        self.aside: list[int] = []
        self.events: list[int] = []
        # These are replaced and never changed, so that views and copies can share them.
        self.lives = bytes([rules.lives] * seats)
        self.hand_sizes = bytes(seats)
        self.moves: tuple[int, ...] = ()
        self.playing: tuple[int, ...] = ()
        self.out: tuple[int, ...] = ()
        self.forfeited: tuple[int, ...] = ()
        self.next_seat: dict[int, int] = {}
        self.count = self.plays = self.turn = self.dealer = 0
        self.direction = 1

    def deal(self, dealer: int) -> Engine:
        self._new_round(dealer)
        self.find_moves()
        return self

    def play(self, move: int, draws: bool = True) -> None:
        """Play a move for seat `turn`. The caller has checked that it is one of `moves`."""
        seat = self.turn
        card = move >> 8 & 255
        hand = self.hands[seat]
        hand.remove(card)
        self.pile.append(card)
        self.count = move >> 16
        self.events.append(move | seat << 4)
        if draws:
            if not self.stock:
                self._reshuffle()
            drawn = self.stock.pop()
            hand.append(drawn)
            self.events.append(DRAW | seat << 4 | drawn << 8)
        else:
            self.events.append(pack(FORGET, seat))
            self.hand_sizes = bytes(map(len, self.hands))

        if effect := self.turning[card]:
            if effect.reverse:
                self.set_order(self.playing, -self.direction)
            if effect.skip:
                seat = self.next_seat[seat]
        self.turn = self.next_seat[seat]
        self.plays += 1
        if self.plays < self.rules.max_plays:
            self.find_moves()
        else:
            self.moves = ()

    def forfeit(self, reason: FaultReason) -> None:
        """Put the seat whose turn it is out of the game, taking all its lives."""
        seat = self.turn
        self.events.append(pack(FORFEIT, seat, 0, reason_code(reason)))
        self.forfeited += (seat,)
        self._set_lives(seat, 0)
        self.moves = ()
        if self.winner is None:
            self.turn = self.next_seat[seat]
            self.find_moves()

    def find_moves(self) -> None:
        """List the moves of seat `turn`. A seat with none busts, and the search goes on."""
        while True:
            by_card = self.moves_at[self.count]
            moves: tuple[int, ...] = ()
            for card in self.hands[self.turn]:
                moves += by_card[card]
            self.moves = moves
            if moves or not self._bust():
                return

    def set_order(self, playing: tuple[int, ...], direction: int) -> None:
        self.playing = playing
        self.direction = direction
        self.next_seat = _successors(playing, direction)

    @property
    def winner(self) -> int | None:
        if len(self.out) < len(self.lives) - 1:
            return None
        return next(seat for seat, lives in enumerate(self.lives) if lives)

    @property
    def places(self) -> tuple[int, ...]:
        """Each seat's finishing place. All seats that still have a life share first place."""
        seats = len(self.lives)
        return tuple(seats - self.out.index(s) if s in self.out else 1 for s in range(seats))

    def copy(self) -> Engine:
        twin = Engine.__new__(Engine)
        for name in self.__slots__:
            setattr(twin, name, getattr(self, name))
        twin.hands = [hand[:] for hand in self.hands]
        twin.stock, twin.pile, twin.aside = self.stock[:], self.pile[:], self.aside[:]
        twin.events = self.events[:]
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """The tables that come from the rules are left out."""
        own = (name for name in self.__slots__ if name not in ("moves_at", "turning"))
        return {name: getattr(self, name) for name in own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        self.moves_at, self.turning = self.rules._moves, self.rules._turning

    def _bust(self) -> bool:
        """Take a life from seat `turn`, and say whether the game goes on."""
        seat = self.turn
        self._set_lives(seat, max(self.lives[seat] - 1, 0))
        self.events.append(pack(BUST, seat, 0, self.lives[seat]))
        if self.winner is not None:
            return False
        if self.rules.after_bust == "redeal":
            living = tuple(seat for seat, lives in enumerate(self.lives) if lives)
            self._new_round(_successors(living, 1)[self.dealer])
        else:
            self.aside += self.pile
            self.pile = []
            self.count = 0
            self.turn = self.next_seat[seat]
        return True

    def _set_lives(self, seat: int, lives: int) -> None:
        self.lives = self.lives[:seat] + bytes([lives]) + self.lives[seat + 1 :]
        if lives:
            return
        if seat not in self.out:
            self.out += (seat,)
        self.aside += self.hands[seat]
        self.hands[seat] = bytearray()
        self.hand_sizes = bytes(map(len, self.hands))
        self.set_order(tuple(other for other in self.playing if other != seat), self.direction)

    def _new_round(self, dealer: int) -> None:
        self.dealer = dealer
        self.set_order(tuple(filter(self._is_dealt_in, range(len(self.lives)))), 1)
        self.events.append(pack(ROUND, dealer))
        self.stock = self.chance.shuffle(self.rules._codes)
        self.pile, self.aside = [], []
        self.hands = [bytearray() for _ in self.hands]
        for seat in self.playing:
            for _ in range(self.rules.hand_size):
                card = self.stock.pop()
                self.hands[seat].append(card)
                self.events.append(DEAL | seat << 4 | card << 8)
        self.hand_sizes = bytes(map(len, self.hands))
        self.count = 0
        self.turn = self.next_seat[dealer]

    def _is_dealt_in(self, seat: int) -> bool:
        if self.lives[seat]:
            return True
        slip = self.rules.dealer_slip
        return slip > 0 and seat not in self.forfeited and self.chance.slips(seat, slip)

    def _reshuffle(self) -> None:
        self.stock = self.chance.shuffle(self.pile[:-1] + self.aside)
        self.pile, self.aside = self.pile[-1:], []
        self.events.append(SHUFFLE)


def coins(rules: Rules, seats: int, winner: int | None) -> tuple[int, ...]:
    """What each seat gains under betting. With no winner, all coins go back."""
    if winner is None:
        return (0,) * seats
    return tuple(rules.lives * (seats - 1 if seat == winner else -1) for seat in range(seats))
