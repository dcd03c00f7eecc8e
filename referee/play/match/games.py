"""A match's games in flight: who sits where, whose turns wait, and what each seat has been told.

A game goes by its row in the engine, and a player by its position in the lineup.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import FaultReason, codes
from arena_sdk._engine.arrays import NO_CARD, Bools, Ints
from arena_sdk._engine.core.batch import GameBatch
from referee.play.match.deals import Deals, rng_seed
from referee.play.match.seating import dealer, seating
from referee.play.match.spec import MatchSpec
from referee.play.models.luck import LuckModel
from referee.play.models.reference import PublicHistory
from referee.play.replay.record import encode_games

# Keeps a batch under the 4 MB that gRPC servers accept unless told otherwise.
_MAX_EVENTS = 200_000


@dataclass(frozen=True)
class Turns:
    """All that one player may know at its turn in some games. The fields are those of a `Batch`."""

    games: Ints
    numbers: Ints
    seats: Ints
    rng_seeds: Ints
    is_new: Bools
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

    def chosen(self, turns: Ints, choices: Ints) -> Ints:
        """Look up the move that each choice names. The caller has checked that each is valid."""
        starts = self.move_totals.cumsum() - self.move_totals
        moves: Ints = self.moves[starts[turns] + choices]
        return moves


class MatchGames:
    def __init__(self, spec: MatchSpec, seats: int) -> None:
        self.first = spec.first
        numbers = range(spec.first, spec.first + spec.games)
        deals = [Deals(spec.deal_key, number) for number in numbers]
        dealers = [dealer(seats, number) for number in numbers]
        self.engine = GameBatch(spec.rules, seats, deals, dealers)
        # Only the reference player needs it.
        self.public_history = PublicHistory(self.engine) if spec.reference else None
        # By game and seat.
        self._positions = np.array([seating(seats, number) for number in numbers])
        self._rng_seeds = np.array(
            [[rng_seed(spec.deal_key, number, seat) for seat in range(seats)] for number in numbers]
        )
        # By position and game: the player's seat, and how many events it has been told.
        self._seats = self._positions.argsort(axis=1).T.copy()
        self._told = np.zeros((seats, spec.games), np.int64)
        # By position. A game is in a player's queue at its turn, and once more at the end.
        self._queues = [np.zeros(0, np.int64) for _ in range(seats)]
        self._enqueue(np.arange(spec.games))

    @property
    def is_finished(self) -> bool:
        return not any(map(len, self._queues))

    def waiting(self, position: int) -> Ints:
        """The games that wait for the player, in the order in which they began to."""
        return self._queues[position]

    def tell(self, position: int, most: int) -> Turns:
        """Describe the first turns in the player's queue, and count their events as told."""
        engine, games = self.engine, self._queues[position][:most]
        told, lengths = self._told[position, games], engine.lengths[games]
        if (totals := lengths - told).sum() > _MAX_EVENTS and most > 1:
            return self.tell(position, len(games) // 2 or 1)
        self._told[position, games] = lengths
        seats = self._seats[position, games]
        hands, moves = engine.hands[games, seats], engine.moves[games]
        is_move = moves != 0
        return Turns(
            games=games,
            numbers=self.first + games,
            seats=seats,
            rng_seeds=self._rng_seeds[games, seats],
            is_new=told == 0,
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

    def tell_again(self, position: int) -> None:
        """Forget what a restarted player was told, so each game is told from its first deal."""
        self._told[position] = 0

    def dequeue(self, position: int, count: int) -> None:
        """Drop the first turns of a player's queue. Each with moves needs `play` or `forfeit`."""
        self._queues[position] = self._queues[position][count:]

    def play(self, games: Ints, moves: Ints, forgets: Bools | None = None) -> None:
        self.engine.play(games, moves, forgets)
        self._enqueue(games)

    def forfeit(self, games: Ints, reason: FaultReason) -> None:
        self.engine.forfeit(games, reason)
        self._enqueue(games)

    def turn_numbers(self, games: Ints) -> Ints:
        """The number of the turn that each game is at, from 1. A forfeit counts as a turn."""
        numbers: Ints = self.engine.plays[games] + self.engine.forfeits[games] + 1
        return numbers

    def progress(self) -> float:
        """The number of games done. One in flight counts by the share of its lives lost."""
        engine = self.engine
        lives_left = engine.lives[~engine.is_over].sum() / (engine.seats * engine.rules.lives)
        return len(engine.lives) - float(lives_left)

    def wins(self, position: int) -> int:
        return int((self.engine.winner == self._seats[position]).sum())

    def winners(self) -> Ints:
        """The lineup position of each game's winner, or -1 where there is none."""
        seats = self.engine.winner
        return np.where(seats < 0, -1, self._positions[np.arange(len(seats)), seats])

    def luck(self, model: LuckModel) -> NDArray[np.float64]:
        """Work out how lucky each player's cards were, by game and position in the lineup."""
        lengths = self.engine.lengths
        by_seat = model.luck(self.engine.events(np.arange(len(lengths))), lengths)
        return np.take_along_axis(by_seat, self._seats.T, axis=1)

    def encode(self) -> bytes:
        lengths, winners = self.engine.lengths, self.engine.winner
        events = self.engine.events(np.arange(len(winners)))
        return encode_games(self.first, lengths, winners, self._positions, self._rng_seeds, events)

    def _enqueue(self, games: Ints) -> None:
        if self.public_history:
            self.public_history.follow(games)
        to_play = self._positions[games, self.engine.turn[games]]
        is_over = self.engine.is_over[games]
        for position, queue in enumerate(self._queues):
            self._queues[position] = np.concatenate([queue, games[is_over | (to_play == position)]])
