"""How much each seat gained from the cards that were dealt and drawn.

At each card, a network guesses every seat's chance to win, V, for each rank that could come. The
luck is V of the rank that came, less the mean of V over the stock. That averages zero for any V
that was fixed before the game, and for any bots.

Tournaments store their network, so the inputs that `encode` gives can never change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Rules
from arena_sdk._engine import RANKS
from arena_sdk._engine.arrays import Ints
from referee.common.errors import InputError
from referee.play.models.draws import Draws, by_rank, draws_in
from referee.play.models.features import (
    LIVES_FEATURES,
    ROOM_FEATURES,
    lives_features,
    rank_table,
    room_features,
)
from referee.play.models.network import Floats, Network

_TABLE_FEATURES = len(RANKS) + 5 + ROOM_FEATURES
_SEAT_FEATURES = len(RANKS) + 9 + LIVES_FEATURES
# These keep the arrays in the processor's cache.
_EVENTS_AT_ONCE = 20_000
_DRAWS_AT_ONCE = 1000
_NEVER = np.float32(-1e9)


def input_size(seats: int) -> int:
    return _TABLE_FEATURES + seats * _SEAT_FEATURES


def encode(rules: Rules, draws: Draws) -> Floats:
    """Build the luck model's inputs: each rank's chance, the rest of the table, then each seat."""
    ranks, stock, hands = rank_table(rules), by_rank(draws.stock), by_rank(draws.hands)
    stock_size, is_safe = stock.sum(axis=0), ranks.is_safe.astype(np.float32)
    odds, safe, held = stock / stock_size, is_safe @ hands, hands.sum(axis=1)
    playable = (hands * (ranks.least[:, None] <= rules.limit - draws.count)).sum(axis=1)
    of_table = [
        stock_size / len(rules.deck),
        stock_size < 4,
        stock_size < 10,
        3 * is_safe @ odds - 1,
        draws.is_deal,
    ]
    of_seats = [
        *(safe > 0, safe > 1, safe > 2),
        *(playable == 0, playable == 1),
        *(held < rules.hand_size, held < rules.hand_size - 1),
        draws.turns == draws.to_play,
        draws.turns == draws.turns.max(axis=0),
        *lives_features(rules, draws.lives),
    ]
    inputs = np.empty((input_size(len(hands)), len(draws)), np.float32)
    table = [4 * odds, np.array(of_table), *room_features(rules, draws.count)]
    np.concatenate(table, out=inputs[:_TABLE_FEATURES])
    seats = inputs[_TABLE_FEATURES:].reshape(len(hands), _SEAT_FEATURES, -1)
    seats[:, : len(RANKS)] = hands
    for row, feature in enumerate(of_seats, start=len(RANKS)):
        seats[:, row] = feature
    # An empty place is all zeros, just as if the table were smaller.
    seats *= (draws.turns >= 0)[:, None]
    return inputs


def softmax(logits: Floats, is_used: NDArray[np.bool_]) -> Floats:
    """Turn logits into chances that sum to 1 over the first axis. An unused place gets 0."""
    chances: Floats = np.add(logits, _NEVER * ~is_used)
    chances -= chances.max(axis=0)
    np.exp(chances, out=chances)
    chances /= chances.sum(axis=0)
    return chances


def values(network: Network, draws: Draws, inputs: Floats) -> tuple[Floats, Floats]:
    """Estimate V, by place and draw: after the card that came, and as a mean over the stock."""
    places = len(draws.seats)
    logits = network(inputs, places * len(RANKS)).reshape(places, len(RANKS), -1)
    chances = softmax(logits, (draws.turns >= 0)[:, None])
    odds = inputs[: len(RANKS)] / 4
    return chances[:, draws.rank, np.arange(len(draws))], (chances * odds).sum(axis=1)


@dataclass(frozen=True)
class LuckModel:
    rules: Rules
    seats: int
    network: Network

    def luck(self, events: Ints, lengths: Ints) -> NDArray[np.float64]:
        """Work out the chance to win that each seat gained from everyone's cards, by game and seat.

        `events` has one game's after another, and `lengths` says how many each has.
        """
        totals = np.zeros((len(lengths), self.seats))
        for first, draws, gains in self._gains(events, lengths):
            np.add.at(totals.ravel(), (first + draws.game) * self.seats + draws.seats, gains)
        return totals

    def luck_in(self, games: Sequence[Sequence[int]]) -> NDArray[np.float64]:
        return self.luck(np.concatenate(games), np.array([len(events) for events in games]))

    def own_luck(self, events: Sequence[int]) -> NDArray[np.float64]:
        """Work out the chance to win that each seat gained from its own cards in one game."""
        totals = np.zeros(self.seats)
        for _, draws, gains in self._gains(np.array(events), np.array([len(events)])):
            np.add.at(totals, draws.seats[0], gains[0])
        return totals

    def chances(self, events: Sequence[int]) -> NDArray[np.float64]:
        """Estimate each seat's chance to win after each card that a living seat takes in a game."""
        draws = draws_in(self.rules, self.seats, np.array(events), np.array([len(events)]))
        chances = np.zeros((len(draws), self.seats))
        for start in range(0, len(draws), _DRAWS_AT_ONCE):
            some = draws[start : start + _DRAWS_AT_ONCE]
            came, _ = values(self.network, some, encode(self.rules, some))
            np.add.at(chances, (start + np.arange(len(some)), some.seats), came)
        return chances

    def _gains(
        self, events: Ints, lengths: Ints
    ) -> Iterator[tuple[int, Draws, NDArray[np.float64]]]:
        """Some draws at a time, each with the game that their `game` counts from."""
        starts = np.append(0, lengths.cumsum())
        firsts = np.flatnonzero(np.diff(starts[:-1] // _EVENTS_AT_ONCE, prepend=-1)).tolist()
        for first, end in zip(firsts, [*firsts[1:], len(lengths)], strict=True):
            theirs = events[starts[first] : starts[end]]
            draws = draws_in(self.rules, self.seats, theirs, lengths[first:end])
            for start in range(0, len(draws), _DRAWS_AT_ONCE):
                some = draws[start : start + _DRAWS_AT_ONCE]
                came, mean = values(self.network, some, encode(self.rules, some))
                yield first, some, (came - mean).astype(np.float64)


@lru_cache(maxsize=8)
def load_luck_model(data: bytes, rules: Rules, seats: int) -> LuckModel:
    network = Network.from_bytes(data)
    sizes = input_size(network.seats), network.seats * len(RANKS)
    if seats > network.seats or (network.inputs, network.outputs) != sizes:
        raise InputError(f"The model is not a luck model for {seats} seats.")
    return LuckModel(rules, seats, network)
