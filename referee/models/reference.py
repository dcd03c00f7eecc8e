"""The reference player: a network that gives each move's chance to win, Q, from a seat's view."""

from typing import Any, cast

import numpy as np

from arena_sdk import Rules
from arena_sdk._engine import RANKS, SUITS, codes
from arena_sdk._engine.vector import Ints, VectorEngine
from referee.models.features import (
    LIVES_FEATURES,
    ROOM_FEATURES,
    lives_features,
    neighbours,
    rank_table,
    room_features,
)
from referee.models.network import Floats, Network
from referee.replay.event_log import EventLog

_MOVE_FEATURES = len(RANKS) + 6 + ROOM_FEATURES
_TABLE_FEATURES = len(RANKS) + 3
_SEAT_FEATURES = LIVES_FEATURES + 10
# By card, a column with 1 at its rank. That of `NO_CARD` is all zeros.
_ONE_HOT = np.eye(len(RANKS), len(RANKS) + 1, dtype=np.float32).repeat(len(SUITS), axis=1)
# How much of what a play gave away still holds after the seat's next draw.
_FADE = 0.7


def input_size(seats: int) -> int:
    return _MOVE_FEATURES + _TABLE_FEATURES + seats * _SEAT_FEATURES


class PublicHistory:
    """A recorder that keeps what the plays of each game have shown to every seat."""

    def __init__(self, rules: Rules, seats: int, games: int) -> None:
        self._ranks = rank_table(rules)
        self._limit = rules.limit
        self._largest = max(self._ranks.least.max(), 1)
        self._count = np.zeros(games, np.int64)
        self._top_card = np.zeros(games, np.int64)
        # By game and rank, since the last shuffle.
        self.played = np.zeros((games, len(RANKS)), np.float32)
        # By game and seat.
        self.clues = np.zeros((games, seats, 8), np.float32)

    def record(
        self, games: Ints, kind: int, seats: Any = 0, cards: Any = 0, values: Any = 0
    ) -> None:
        if kind == codes.PLAY:
            self._note_play(games, seats, cards // len(SUITS))
            self.played[games, cards // len(SUITS)] += 1
            self._count[games], self._top_card[games] = values, cards
        elif kind == codes.SHUFFLE:
            self.played[games] = _ONE_HOT.T[self._top_card[games]]
        elif kind == codes.BUST:
            self.clues[games, seats] = np.eye(8)[-1]
            self._count[games] = 0
        elif kind == codes.ROUND:
            self.played[games] = self.clues[games] = self._count[games] = 0

    def record_deal(self, games: Ints, hands: Ints) -> None:
        """Nothing of a deal is public."""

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


class LogAndHistory:
    """A recorder that passes each event on to both."""

    def __init__(self, log: EventLog, history: PublicHistory) -> None:
        self.log = log
        self.history = history

    def record(
        self, games: Ints, kind: int, seats: Any = 0, cards: Any = 0, values: Any = 0
    ) -> None:
        self.log.record(games, kind, seats, cards, values)
        self.history.record(games, kind, seats, cards, values)

    def record_deal(self, games: Ints, hands: Ints) -> None:
        self.log.record_deal(games, hands)


def encode(
    engine: VectorEngine, history: PublicHistory, games: Ints, which: Ints, moves: Ints
) -> Floats:
    """A column for each move, from what its seat knows. `which` indexes `games`."""
    rules, ranks, turn = engine.rules, rank_table(engine.rules), engine.turn[games]
    hand = _ONE_HOT.take(engine.hands[games, turn], axis=1).sum(axis=2)
    unseen = len(SUITS) * ranks.in_deck[:, None] - hand - history.played[games].T
    odds = unseen / np.maximum(unseen.sum(axis=0), 1)
    stock_size = engine.stock_size[games]
    of_table = [3 * ranks.is_safe @ odds - 1, stock_size / len(rules.deck), stock_size < 4]

    order, turns = neighbours(engine.lives[games].T > 0, turn, engine.direction[games])
    of_seats = [
        *lives_features(rules, engine.lives[games, order]),
        engine.hand_sizes[games, order] < rules.hand_size,
        turns == turns.max(axis=0),
        *history.clues[games, order].transpose(2, 0, 1),
    ]
    seats = np.stack(of_seats, axis=1, dtype=np.float32) * (turns >= 0)[:, None]
    context = [4 * odds, np.array(of_table), seats.reshape(-1, len(games))]

    cards = codes.card_of(moves)
    rank, kept = cards // len(SUITS), hand.take(which, axis=1) - _ONE_HOT.take(cards, axis=1)
    safe = ranks.is_safe.astype(np.float32) @ kept
    of_move = [safe > 0, safe > 1, safe > 2, ranks.reverses[rank], ranks.skips[rank]]
    inputs = np.empty((input_size(engine.seats), len(moves)), np.float32)
    np.concatenate(
        [kept, [*of_move, ranks.is_safe[rank]], *room_features(rules, codes.value_of(moves))],
        out=inputs[:_MOVE_FEATURES],
    )
    inputs[_MOVE_FEATURES:] = np.concatenate(context, dtype=np.float32).take(which, axis=1)
    return inputs


def chances(network: Network, inputs: Floats) -> Floats:
    """Q for each column."""
    return sigmoid(network(inputs, 1)[0])


def move_chances(
    network: Network, engine: VectorEngine, history: PublicHistory, games: Ints
) -> Floats:
    """Q for each of `engine.moves[games]`, and -1 where there is no move."""
    moves = engine.moves[games]
    is_move, q = moves != 0, np.full(moves.shape, -1, np.float32)
    inputs = encode(engine, history, games, np.nonzero(is_move)[0], moves[is_move])
    # In single precision, close moves could change places with the processor or the batch.
    q[is_move] = chances(network, cast(Floats, inputs.astype(np.float64)))
    return q


def sigmoid(logits: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32, copy=False)
