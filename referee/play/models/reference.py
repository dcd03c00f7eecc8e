"""The reference player: a network that gives each move's chance to win, Q, from a seat's view."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from arena_sdk import Rules
from arena_sdk._engine import RANKS, SUITS, codes
from arena_sdk._engine.arrays import Ints
from arena_sdk._engine.core.batch import GameBatch
from referee.play.models.features import (
    LIVES_FEATURES,
    ROOM_FEATURES,
    lives_features,
    neighbours,
    rank_table,
    room_features,
)
from referee.play.models.network import Floats, Network

_MOVE_FEATURES = len(RANKS) + 6 + ROOM_FEATURES
_TABLE_FEATURES = len(RANKS) + 3
_SEAT_FEATURES = LIVES_FEATURES + 10
# By card, a column with 1 at its rank. That of `NO_CARD` is all zeros.
_ONE_HOT = np.eye(len(RANKS), len(RANKS) + 1, dtype=np.float32).repeat(len(SUITS), axis=1)
# How much of what a play gave away still holds after the seat's next draw.
_FADE = 0.7
# With more, the arrays are so large that getting memory for them slows the network down.
_POSITIONS_AT_ONCE = 500
# The clues of a seat that has just bust.
_JUST_BUST = np.eye(8, dtype=np.float32)[-1]


def input_size(seats: int) -> int:
    return _MOVE_FEATURES + _TABLE_FEATURES + seats * _SEAT_FEATURES


class PublicHistory:
    """What the plays of each game in a batch have shown to every seat."""

    def __init__(self, batch: GameBatch) -> None:
        games = len(batch.turn)
        self.batch = batch
        self._ranks = rank_table(batch.rules)
        self._limit = batch.rules.limit
        self._largest = max(self._ranks.least.max(), 1)
        # By game, as of the last call of `follow`: the count, and the number of events.
        self._count = np.zeros(games, np.int64)
        self._followed = np.zeros(games, np.int64)
        # By game and rank, since the last shuffle.
        self.played = np.zeros((games, len(RANKS)), np.float32)
        # By game and seat.
        self.clues = np.zeros((games, batch.seats, 8), np.float32)

    def clear(self, games: Ints) -> None:
        """Forget what was in these rows, for the new games that take their place."""
        self._count[games] = self._followed[games] = self.played[games] = self.clues[games] = 0

    def follow(self, games: Ints) -> None:
        """Take in these games' new events. Call it after their deal, and after each of their turns.

        One turn's events come in a fixed order: the play, a reshuffle, busts, and a new round.
        """
        batch, followed = self.batch, self._followed[games]
        events, rows = batch.events(games, followed), games.repeat(batch.lengths[games] - followed)
        kinds = codes.kind_of(events)
        at = np.flatnonzero(kinds == codes.PLAY)
        ranks = codes.card_of(events[at]) // len(SUITS)
        self._note_play(rows[at], codes.seat_of(events[at]), ranks)
        self.played[rows[at], ranks] += 1
        at = np.flatnonzero(kinds == codes.SHUFFLE)
        self.played[rows[at]] = _ONE_HOT.T[codes.card_of(events[at - 1])]
        at = np.flatnonzero(kinds == codes.BUST)
        self.clues[rows[at], codes.seat_of(events[at])] = _JUST_BUST
        # Without redeals, the only round is the first. It must not wipe out the busts after it.
        if batch.rules.after_bust == "redeal":
            redealt = rows[kinds == codes.ROUND]
            self.played[redealt] = self.clues[redealt] = 0
        self._count[games], self._followed[games] = batch.count[games], batch.lengths[games]

    def _note_play(self, games: Ints, seats: Ints, ranks: Ints) -> None:
        is_safe, jumps = self._ranks.is_safe[ranks], self._ranks.jumps[ranks]
        is_forced = self._limit - self._count[games] < self._largest / 2
        _, _, forced_run, free_run, jumped, spare, low, bust = self.clues[games, seats].T
        clues = [
            is_safe,
            is_safe & is_forced,
            # A seat that had to spend safe cards has few left.
            _FADE * forced_run + (is_safe & is_forced),
            # One that could keep them has been collecting them.
            _FADE * free_run + (1 - _FADE) * ~is_safe,
            _FADE * jumped + (jumps & ~is_forced),
            _FADE * spare + (is_safe & ~jumps & ~is_forced),
            _FADE * low + ~is_safe * (1 - self._ranks.least[ranks] / self._largest) / 2,
            _FADE * bust,
        ]
        self.clues[games, seats] = np.array(clues, np.float32).T


class Positions(NamedTuple):
    """What the seat to play knows, with a row for each position. It is a copy of the engine's."""

    turn: Ints
    hand: Ints
    moves: Ints
    stock_size: Ints
    direction: Ints
    # The rest is as the engine and the history have it for each game.
    lives: Ints
    hand_sizes: Ints
    played: Floats
    clues: Floats

    @classmethod
    def of(cls, history: PublicHistory, games: Ints) -> "Positions":
        engine = history.batch
        turn = engine.turn[games]
        of_engine = (
            engine.moves,
            engine.stock_size,
            engine.direction,
            engine.lives,
            engine.hand_sizes,
        )
        rest: list[Any] = [each[games] for each in (*of_engine, history.played, history.clues)]
        return cls(turn, engine.hands[games, turn], *rest)

    @classmethod
    def joined(cls, parts: Sequence["Positions"]) -> "Positions":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def only(self, rows: Ints | slice) -> "Positions":
        columns: list[Any] = [column[rows] for column in self]
        return Positions(*columns)


def encode(rules: Rules, at: Positions, which: Ints, moves: Ints) -> Floats:
    """Build the reference's inputs, a column for each move. `which` is the row of its position."""
    ranks, rows = rank_table(rules), np.arange(len(at.turn))
    hand = _ONE_HOT.take(at.hand, axis=1).sum(axis=2)
    unseen = len(SUITS) * ranks.in_deck[:, None] - hand - at.played.T
    odds = unseen / np.maximum(unseen.sum(axis=0), 1)
    stock_size = at.stock_size
    of_table = [3 * ranks.is_safe @ odds - 1, stock_size / len(rules.deck), stock_size < 4]

    order, turns = neighbours(at.lives.T > 0, at.turn, at.direction)
    of_seats = [
        *lives_features(rules, at.lives[rows, order]),
        at.hand_sizes[rows, order] < rules.hand_size,
        turns == turns.max(axis=0),
        *at.clues[rows, order].transpose(2, 0, 1),
    ]
    seats = np.stack(of_seats, axis=1, dtype=np.float32) * (turns >= 0)[:, None]
    context = [4 * odds, np.array(of_table), seats.reshape(-1, len(rows))]

    cards = codes.card_of(moves)
    rank, kept = cards // len(SUITS), hand.take(which, axis=1) - _ONE_HOT.take(cards, axis=1)
    safe = ranks.is_safe.astype(np.float32) @ kept
    of_move = [safe > 0, safe > 1, safe > 2, ranks.reverses[rank], ranks.skips[rank]]
    inputs = np.empty((input_size(at.lives.shape[1]), len(moves)), np.float32)
    np.concatenate(
        [kept, [*of_move, ranks.is_safe[rank]], *room_features(rules, codes.value_of(moves))],
        out=inputs[:_MOVE_FEATURES],
    )
    inputs[_MOVE_FEATURES:] = np.concatenate(context, dtype=np.float32).take(which, axis=1)
    return inputs


def chances(network: Network, inputs: Floats) -> Floats:
    """Estimate the chance to win, Q, of the move in each column of `inputs`."""
    return sigmoid(network(inputs, 1)[0])


def move_chances(network: Network, rules: Rules, at: Positions) -> Floats:
    """Estimate the chance to win, Q, of each of `at.moves`. It is -1 where there is no move."""
    q = np.full(at.moves.shape, -1, np.float32)
    for start in range(0, len(q), _POSITIONS_AT_ONCE):
        some = at.only(rows := slice(start, start + _POSITIONS_AT_ONCE))
        is_move = some.moves != 0
        inputs = encode(rules, some, np.nonzero(is_move)[0], some.moves[is_move])
        # In single precision, close moves could change places with the processor or the batch.
        q[rows][is_move] = chances(network, cast(Floats, inputs.astype(np.float64)))
    return q


def sigmoid(logits: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32, copy=False)
