"""The games in flight at one table: who sits where, whose turns wait, and what each has been told.

A game goes by its row in the engine, and a player by a number above 0. A *place* is one seat of one
game, numbered `row * seats + seat`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import FaultReason, codes
from arena_sdk._engine.arrays import NO_CARD, Bools, Ints
from arena_sdk._engine.core.batch import GameBatch
from referee.play.match.deals import Deals, rng_seed
from referee.play.match.seating import dealer, seating
from referee.play.match.spec import BotResult, MatchSpec, Table
from referee.play.models.reference import PublicHistory

# Keeps a batch under the 4 MB that gRPC servers accept unless told otherwise.
_MAX_EVENTS = 200_000
_NEVER_TOLD = -1


@dataclass(frozen=True, slots=True)
class Turns:
    """All that one player may know at its turn in some games. The fields are those of a `Batch`."""

    places: Ints
    games: Ints
    # Unlike a row, a serial number is never given to another game.
    serials: Ints
    seats: Ints
    rng_seeds: Ints
    # Whether the player's process hears of the game for the first time, and how many of those
    # games no earlier process of the player has heard of either.
    is_new: Bools
    games_begun: int
    counts: Ints
    directions: Ints
    stock_sizes: Ints
    lives: Ints
    hand_sizes: Ints
    # These three have one game's elements after another.
    hands: Ints
    moves: Ints
    events: Ints
    move_totals: Ints
    event_totals: Ints


@dataclass(eq=False, slots=True)
class LiveMatch:
    """A match that has begun. Its games are dealt in order, as its players have room for them."""

    spec: MatchSpec
    # These two go by position in the lineup.
    players: Sequence[int]
    results: Sequence[BotResult]
    # A row for each of its games, until the match is cleared away.
    rows: Ints
    dealt: int = 0
    is_abandoned: bool = False


class GamesInPlay:
    def __init__(
        self, table: Table, capacity: int, call: Callable[[set[int]], None] = lambda _: None
    ) -> None:
        """`capacity` is in games. `call` is given the players for whom new turns wait."""
        self.table = table
        self.engine = GameBatch(table.rules, table.seats, capacity)
        # Only the reference player needs it.
        self.public_history = PublicHistory(self.engine) if table.reference else None
        self._call = call
        self._seats = table.seats
        # By its first row.
        self._matches: dict[int, LiveMatch] = {}
        self._free_rows = list(range(capacity - 1, -1, -1))
        self._rows_used = 0
        # By row: its match's first row, its number there, its serial number, and when its turn
        # began to wait.
        self._match, self.numbers, self._serials, self._since = np.zeros((4, capacity), np.int64)
        self._games_dealt = self._ticks = 0
        # By row and seat.
        self.positions, self.rng_seeds = np.zeros((2, capacity, table.seats), np.int64)
        # By place: its player, until that has heard the end of the game; its player again, while a
        # turn waits there; and how many events it has been told.
        self._player, self._due = np.zeros((2, capacity * table.seats), np.int32)
        self._told = np.zeros(capacity * table.seats, np.int64)

    # Matches

    @property
    def free_rows(self) -> int:
        return len(self._free_rows)

    @property
    def is_empty(self) -> bool:
        return not self._matches

    def __contains__(self, match: LiveMatch) -> bool:
        return self._matches.get(int(match.rows[0])) is match

    def join(self, spec: MatchSpec, players: Sequence[int]) -> LiveMatch:
        """Set rows aside for a match. None of its games is dealt yet."""
        rows = np.array([self._free_rows.pop() for _ in range(spec.games)])
        self._rows_used = max(self._rows_used, int(rows.max()) + 1)
        self._match[rows] = rows[0]
        match = LiveMatch(spec, players, [BotResult() for _ in players], rows)
        self._matches[int(rows[0])] = match
        return match

    def deal(self, wanted: Sequence[tuple[LiveMatch, int]]) -> None:
        """Deal so many more games of each of these matches."""
        seats, games, numbers, keys, players = self._seats, [], list[int](), [], []
        for match, count in wanted:
            first = match.spec.first + match.dealt
            games.append(match.rows[match.dealt : match.dealt + count])
            numbers += range(first, first + count)
            keys += [match.spec.deal_key] * count
            players += [match.players] * count
            match.dealt += count
        rows = np.concatenate(games)
        deals = list(map(Deals, keys, numbers))
        self.engine.deal(rows, deals, [dealer(seats, number) for number in numbers])
        self.numbers[rows], self._serials[rows] = numbers, self._games_dealt + np.arange(len(rows))
        self._games_dealt += len(rows)
        self.positions[rows] = positions = np.array([seating(seats, number) for number in numbers])
        self.rng_seeds[rows] = [
            [rng_seed(key, number, seat) for seat in range(seats)]
            for key, number in zip(keys, numbers, strict=True)
        ]
        places = self._places(rows)
        self._player[places] = np.take_along_axis(np.array(players), positions, axis=1)
        self._told[places] = _NEVER_TOLD
        if self.public_history:
            self.public_history.clear(rows)
        self._pass_on(rows)

    def abandon(self, match: LiveMatch) -> None:
        """End a match's games by forfeit, so that its players hear of it and can forget them."""
        match.is_abandoned, rows = True, match.rows[: match.dealt]
        while (rows := rows[~self.engine.is_over[rows]]).size:
            self.forfeit(rows, "error")

    def clear_away(self, match: LiveMatch) -> None:
        del self._matches[int(match.rows[0])]
        self._free_rows += match.rows[::-1].tolist()

    def match_of(self, game: int) -> LiveMatch:
        return self._matches[int(self._match[game])]

    def matches_of(self, games: Ints) -> list[LiveMatch]:
        return [self._matches[row] for row in dict.fromkeys(self._match[games].tolist())]

    def open_games(self) -> dict[LiveMatch, int]:
        """Count each match's games that are dealt, and whose end some player has yet to hear."""
        counts = np.bincount(self._match[self._open_rows()], minlength=self._rows_used)
        return dict(zip(self._matches.values(), counts[list(self._matches)].tolist(), strict=True))

    def progress(self) -> dict[LiveMatch, float]:
        """Count each match's games that are done. One in flight counts by the lives lost."""
        engine, rows = self.engine, self._open_rows()
        rows = rows[~engine.is_over[rows]]
        shares = engine.lives[rows].sum(axis=1) / (self._seats * engine.rules.lives)
        left = np.bincount(self._match[rows], shares, self._rows_used)
        return {match: match.dealt - float(left[row]) for row, match in self._matches.items()}

    # Turns

    def waiting(self, player: int) -> Ints:
        """The places that wait for the player, in the order in which they began to.

        A game waits for a player at each of its turns, and once more at the end.
        """
        places = np.flatnonzero(self._used(self._due) == player)
        return places[self._since[places // self._seats].argsort(kind="stable")]

    def has_turns(self, player: int) -> bool:
        return player in self._used(self._due)

    def tell(self, places: Ints) -> Turns:
        """Describe these turns, or as many as fit a batch, and count their events as told."""
        engine, (games, seats) = self.engine, np.divmod(places, self._seats)
        before, lengths = self._told[places], engine.lengths[games]
        told = np.maximum(before, 0)
        if (totals := lengths - told).sum() > _MAX_EVENTS and len(places) > 1:
            return self.tell(places[: len(places) // 2])
        self._told[places] = lengths
        hands, moves = engine.hands[games, seats], engine.moves[games]
        is_move = moves != 0
        return Turns(
            places=places,
            games=games,
            serials=self._serials[games],
            seats=seats,
            rng_seeds=self.rng_seeds[games, seats],
            is_new=told == 0,
            games_begun=int(np.count_nonzero(before == _NEVER_TOLD)),
            counts=engine.count[games],
            directions=engine.direction[games],
            stock_sizes=engine.stock_size[games],
            lives=engine.lives[games],
            hand_sizes=engine.hand_sizes[games],
            hands=hands[hands != NO_CARD],
            moves=moves[is_move],
            events=codes.as_seen_by(seats.repeat(totals), engine.events(games, told)),
            move_totals=is_move.sum(axis=1),
            event_totals=totals,
        )

    def knows(self, places: Ints) -> Bools:
        """Say of each place whether its player's process has been told of the game."""
        return self._told[places] > 0

    def count_known(self, player: int) -> int:
        """Count the unfinished games that the player's process has been told of."""
        return int(self.knows(np.flatnonzero(self._used(self._player) == player)).sum())

    def tell_again(self, player: int) -> None:
        """Forget what a restarted player was told, so each game is told from its first deal."""
        places = np.flatnonzero(self._used(self._player) == player)
        self._told[places] = np.minimum(self._told[places], 0)

    def dismiss(self, places: Ints) -> None:
        """Note that these places' games are over, and that their players need hear no more."""
        self._player[places] = self._due[places] = 0

    def dismiss_player(self, player: int) -> None:
        """Dismiss a player that has gone. Its matches must have been abandoned."""
        self.dismiss(np.flatnonzero(self._used(self._player) == player))

    def games_to_play(self, player: int) -> Ints:
        """Give the games that wait for a move from a player that need not hear how games end."""
        places = self.waiting(player)
        is_over = self.engine.is_over[places // self._seats]
        self.dismiss(places[is_over])
        return places[~is_over] // self._seats

    def play(self, games: Ints, moves: Ints, forgets: Bools | None = None) -> None:
        self.engine.play(games, moves, forgets)
        self._pass_on(games)

    def forfeit(self, games: Ints, reason: FaultReason) -> None:
        self.engine.forfeit(games, reason)
        self._pass_on(games)

    def turn_numbers(self, games: Ints) -> Ints:
        """The number of the turn that each game is at, from 1. A forfeit counts as a turn."""
        numbers: Ints = self.engine.plays[games] + self.engine.forfeits[games] + 1
        return numbers

    def _pass_on(self, games: Ints) -> None:
        """Make each game wait for the seat whose turn it is, or for all its seats if it is over."""
        if self.public_history:
            self.public_history.follow(games)
        places, engine = self._places(games), self.engine
        is_due = (engine.turn[games, None] == np.arange(self._seats)) | engine.is_over[games, None]
        self._due[places] = due = self._player[places] * is_due
        self._since[games] = self._ticks = self._ticks + 1
        self._call(set(due[due > 0].tolist()))

    def _open_rows(self) -> Ints:
        by_seat = self._used(self._player).reshape(-1, self._seats).T
        return np.flatnonzero(reduce(np.bitwise_or, by_seat))

    def _places(self, games: Ints) -> Ints:
        places: Ints = games[:, None] * self._seats + np.arange(self._seats)
        return places

    def _used(self, by_place: NDArray[np.int32]) -> NDArray[np.int32]:
        return by_place[: self._rows_used * self._seats]
