# cython: nonecheck=True
"""Many games, with their positions in NumPy arrays: for matches, reviews and self-play."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from arena_sdk._engine.arrays import NO_CARD, NO_WINNER, Bools, Ints, cells
from arena_sdk._engine.chance import Chance
from arena_sdk._engine.core.engine import Engine
from arena_sdk._engine.core.table import Moves
from arena_sdk._engine.events import FaultReason

if TYPE_CHECKING:
    from arena_sdk._engine.rules import Rules

# Room for the events of most games.
_FIRST_LOG_SIZE = 256


class LoggedGame(Engine):
    """A game that keeps its events in an array, which is smaller and quicker than a list."""

    def log_to(self, log: Any) -> None:
        """Start a log in this room. Once it is full, the log moves to an array of its own."""
        self.log, self.length = log, 0

    def record(self, kind: int, seat: int, card: int, value: int) -> None:
        if self.length == len(self.log):
            self.log = cells(np.concatenate([self.log] * 2))
        self.log[self.length] = self.event_code(kind, seat, card, value)
        self.length += 1


class GameBatch:
    """Room for `games` games under one ruleset. Each array has a row for each game.

    The arrays are for reading. A method takes `games`, the distinct rows to act on, and its other
    arrays have an element for each of those.
    """

    def __init__(self, rules: Rules, seats: int, games: int) -> None:
        self.rules = rules
        self.seats = seats
        self._engines: list[Any] = [None] * games
        self._logs = _column(games * _FIRST_LOG_SIZE)[1]
        self._listed = Moves()
        most_moves = rules.hand_size * max([len(set(e.add)) or 1 for e in rules.cards.values()])
        self.count, self._count = _column(games)
        self.turn, self._turn = _column(games)
        self.direction, self._direction = _column(games)
        self.plays, self._plays = _column(games)
        self.forfeits, self._forfeits = _column(games)
        self.stock_size, self._stock_size = _column(games)
        self.winner, self._winner = _column(games)
        # How many events each game has had.
        self.lengths, self._lengths = _column(games)
        self.lives, self._lives = _column(games, seats)
        self.hand_sizes, self._hand_sizes = _column(games, seats)
        # A hand has its oldest card first, and then `NO_CARD`.
        self.hands, self._hands = _column(games, seats, rules.hand_size)
        # The legal moves of seat `turn`, and then zeros.
        self.moves, self._moves = _column(games, most_moves)
        self.is_over: Bools = np.zeros(games, bool)
        self._is_over = cells(self.is_over.view(np.uint8))

    def deal(self, games: Ints, chances: Sequence[Chance], dealers: Sequence[int]) -> None:
        """Start a new game in each of these rows, in place of any that was there."""
        rows = _as_ints(games)
        for index in range(len(rows)):
            game = rows[index]
            self._engines[game] = LoggedGame(self.rules, self.seats, chances[index])
            engine, first = self._engine(game), game * _FIRST_LOG_SIZE
            engine.log_to(self._logs[first : first + _FIRST_LOG_SIZE])
            engine.deal(dealers[index])
            self._describe(game, engine)

    def play(self, games: Ints, moves: Ints, forgets: Bools | None = None) -> None:
        """Play one legal move in each game."""
        rows, chosen = _as_ints(games), _as_ints(moves)
        forgotten = _as_ints(np.zeros(len(games)) if forgets is None else forgets)
        for index in range(len(rows)):
            engine = self._engine(rows[index])
            engine.play_checked(chosen[index], not forgotten[index], self._listed)
            self._describe(rows[index], engine)

    def forfeit(self, games: Ints, reason: FaultReason) -> None:
        """Put the seat whose turn it is out of each game, taking all its lives."""
        for game in games.tolist():
            self._engine(game).forfeit(reason)
            self._describe(game, self._engine(game))

    def events(self, games: Ints, skipped: Ints | int = 0) -> Ints:
        """Read these games' events end to end, leaving out the first `skipped` of each."""
        totals = self.lengths[games] - skipped
        events, slots = _column(totals.sum())
        rows, wanted, filled = _as_ints(games), _as_ints(totals), 0
        for index in range(len(rows)):
            engine = self._engine(rows[index])
            for place in range(engine.length - wanted[index], engine.length):
                slots[filled] = engine.log[place]
                filled += 1
        return events

    def _engine(self, game: int) -> LoggedGame:
        if game < 0 or self._engines[game] is None:
            raise IndexError(f"No game has been dealt in row {game}.")
        engine: LoggedGame = self._engines[game]
        return engine

    def _describe(self, game: int, engine: LoggedGame) -> None:
        """Bring a game's row of each array up to date."""
        self._count[game] = engine.count
        self._turn[game] = engine.turn
        self._direction[game] = engine.direction
        self._plays[game] = engine.plays
        self._stock_size[game] = engine.stock_size
        self._lengths[game] = engine.length
        self._is_over[game] = not engine.needs_move
        self._winner[game], self._forfeits[game] = NO_WINNER, 0
        for seat in range(engine.seats):
            if engine.has_won(seat):
                self._winner[game] = seat
            self._forfeits[game] += engine.has_forfeited[seat]
            self._lives[game, seat] = engine.lives_of[seat]
            self._hand_sizes[game, seat] = engine.cards_of[seat]
            for place in range(engine.hand_size):
                is_held = place < engine.cards_of[seat]
                self._hands[game, seat, place] = engine.card_at(seat, place) if is_held else NO_CARD
        listed = self._listed
        engine.list_moves(listed)
        for index in range(self._moves.shape[1]):
            self._moves[game, index] = 0
        for index in range(listed.size):
            self._moves[game, index] = engine.move_code(listed, index)


def _column(*shape: int) -> tuple[Ints, Any]:
    """Make an array of zeros, and a view through which single elements are quick to set."""
    array = np.zeros(shape, np.int64)
    return array, cells(array)


def _as_ints(array: Any) -> Any:
    return cells(np.ascontiguousarray(array, np.int64))
