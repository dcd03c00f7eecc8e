"""A whole game to play on: for search, training and tests."""

from __future__ import annotations

import random
from typing import Any

from arena_sdk._engine.cards import CARDS, Card, Move, move_from_code
from arena_sdk._engine.chance import RandomChance
from arena_sdk._engine.codes import AS_SEEN_BY
from arena_sdk._engine.core.engine import Engine
from arena_sdk._engine.events import Event, decode_events
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.view import SeatHistory, View


class Game:
    """A game of 99 with every card known. `rng` does the shuffling."""

    __slots__ = ("_engine", "_histories")

    def __init__(self, rules: Rules, seats: int = 2, rng: random.Random | None = None) -> None:
        rules.check_seats(seats)
        self._engine = Engine(rules, seats, RandomChance(rng or random.Random())).deal(seats - 1)
        self._histories: dict[int, SeatHistory] = {}

    @property
    def rules(self) -> Rules:
        """The ruleset that this game is played under."""
        return self._engine.rules

    @property
    def turn(self) -> int:
        """The seat to play."""
        return self._engine.turn

    @property
    def count(self) -> int:
        """The running total that each played card changes."""
        return self._engine.count

    @property
    def lives(self) -> tuple[int, ...]:
        """The lives that each seat has left, indexed by seat."""
        return tuple(self._engine.lives)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves of the seat to play. Empty once the game is over."""
        return tuple(map(move_from_code, self._engine.moves))

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, with a winner or at `max_plays`."""
        return self._engine.is_over

    @property
    def winner(self) -> int | None:
        """The seat that won. None while the game goes on, or if it ended at `max_plays`."""
        return self._engine.winner

    @property
    def places(self) -> tuple[int, ...]:
        """Each seat's finishing place, from 1. Seats that still have a life share first."""
        return self._engine.places

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event of the game so far, with no card hidden."""
        return tuple(decode_events(self._engine.events))

    def hand(self, seat: int) -> tuple[Card, ...]:
        """Return the cards that a seat holds, oldest first."""
        return tuple([CARDS[card] for card in self._engine.hand(seat)])

    def play(self, move: Move) -> None:
        """Make a move for the seat to play, then its draw and any busts that follow."""
        engine = self._engine
        if move._code not in engine.moves or not (move.draws or engine.rules.manual_draw):
            raise ValueError(f"{move} is not legal. Legal: {', '.join(map(str, self.moves))}.")
        engine.play(move._code, move.draws)

    def view(self, seat: int | None = None) -> View:
        """Return what a seat knows: by default, the seat to play. Any other has no moves."""
        engine = self._engine
        if seat is None:
            seat = engine.turn
        history = self._histories.get(seat)
        if history is None:
            history = self._histories[seat] = SeatHistory(engine.rules, seat)
        seen = history.events
        seen += map(AS_SEEN_BY[seat], engine.events[len(seen) :])
        return View(
            history,
            engine.hand(seat),
            engine.count,
            tuple(map(move_from_code, engine.moves)) if seat == engine.turn else (),
            engine.lives,
            engine.hand_sizes,
            engine.direction,
            engine.stock_size,
        )

    def copy(self) -> Game:
        """Copy the game, to play on separately. It has the same stock and shares the `rng`."""
        return wrap_engine(self._engine.copy())

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return wrap_engine, (self._engine,)


def wrap_engine(engine: Engine) -> Game:
    """Wrap an engine in a `Game` that shares its state."""
    game = Game.__new__(Game)
    game._engine = engine
    game._histories = {}
    return game


def engine_of(game: Game) -> Engine:
    return game._engine
