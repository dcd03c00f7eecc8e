"""How much each seat gained from the cards that it was dealt and drew, in heads-up games.

At each card, luck is V(the card that came) less the mean of V over the stock, where V guesses the
seat's chance to win from the whole position. That averages zero for any V and any bots.
V is a small network, which scripts/fit_luck.py fits.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Rules, load_rules
from arena_sdk._engine import RANKS, SUITS, codes

FITTED = ("classic", "family")
WEIGHTS = Path(__file__).with_name("luck_weights")
_RANKS = len(RANKS)
_STOCK = 2 * _RANKS
_ROOM_STEPS = np.array([*range(12), 14, 17, 20, 25, 30, 35, 40, 50, 60, 70, 80, 90])
_GAMES_AT_ONCE = 20

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Draws:
    """Each moment of some games at which a card comes off the stock, for the seat that gets it."""

    game: NDArray[np.int64]
    seat: NDArray[np.int64]
    rank: NDArray[np.int64]
    # The chance of each rank.
    odds: Floats
    # The position without the card. It starts with the seat's hand, by rank.
    features: Floats

    @classmethod
    def of(cls, rules: Rules, games: Sequence[Sequence[int]]) -> Draws:
        cards = bytearray()
        facts: list[int] = []
        for index, events in enumerate(games):
            _follow(rules, index, events, cards, facts)
        game, seat, rank, count, mine, theirs, dealing, deals = np.array(facts).reshape(-1, 8).T
        places = np.frombuffer(cards, np.uint8).reshape(-1, 3, _RANKS).astype(np.float32)
        rows = np.arange(len(seat))
        hand, other, stock = places[rows, seat], places[rows, 1 - seat], places[:, 2]
        size = stock.sum(axis=1, keepdims=True)

        room = (rules.limit - count)[:, None]
        playable = np.array([min(e.add or (0,)) for e in rules.cards.values()]) <= room
        answers = (other * playable).sum(axis=1, keepdims=True)
        features = np.hstack(
            [
                hand,
                other,
                4 * stock / size,
                size / len(rules.deck),
                room / rules.limit,
                room <= _ROOM_STEPS,
                answers == np.arange(3),
                np.eye(rules.lives**2)[(mine - 1) * rules.lives + theirs - 1],
                np.column_stack([mine - theirs, dealing, dealing * deals]),
            ],
            dtype=np.float32,
        )
        return cls(game, seat, rank, stock / size, features)


def _follow(
    rules: Rules, game: int, events: Sequence[int], cards: bytearray, facts: list[int]
) -> None:
    """For each card that comes, add both hands and the stock to `cards`, and eight `facts`."""
    now = bytearray()
    lives = [rules.lives] * 2
    count = dealer = top = 0
    for event in events:
        kind, seat, card, value = codes.unpack(event)
        rank = card // len(SUITS)
        if kind in (codes.DRAW, codes.DEAL):
            cards += now
            facts += game, seat, rank, count, lives[seat], lives[1 - seat]
            facts += kind == codes.DEAL, seat == dealer
            now[seat * _RANKS + rank] += 1
            now[_STOCK + rank] -= 1
        elif kind == codes.PLAY:
            now[seat * _RANKS + rank] -= 1
            count, top = value, rank
        elif kind == codes.BUST:
            lives[seat], count = value, 0
        elif kind == codes.SHUFFLE:
            now[_STOCK:] = (
                len(SUITS) - now[r] - now[_RANKS + r] - (r == top) for r in range(_RANKS)
            )
        elif kind == codes.ROUND:
            now, dealer = bytearray([0] * _STOCK + [len(SUITS)] * _RANKS), seat


@dataclass(frozen=True)
class LuckModel:
    rules: Rules
    # The weights and then the biases of each of three layers.
    layers: Sequence[Floats]

    def values(self, draws: Draws) -> Floats:
        """For each draw, V after each rank."""
        w1, b1, w2, b2, w3, b3 = self.layers
        first = np.maximum((draws.features @ w1 + b1)[:, None, :] + w1[:_RANKS], 0)
        second = np.maximum(first.reshape(-1, len(b1)) @ w2 + b2, 0)
        values: Floats = 0.5 + 0.5 * np.tanh((second @ w3 + b3).reshape(-1, _RANKS))
        return values

    def luck(self, games: Sequence[Sequence[int]]) -> NDArray[np.float64]:
        """By game and seat: the chance to win that the seat gained from its own cards."""
        totals = np.zeros((len(games), 2))
        for start in range(0, len(games), _GAMES_AT_ONCE):
            draws = Draws.of(self.rules, games[start : start + _GAMES_AT_ONCE])
            values = self.values(draws)
            gains = values[np.arange(len(values)), draws.rank] - (values * draws.odds).sum(axis=1)
            np.add.at(totals, (start + draws.game, draws.seat), gains)
        return totals


@cache
def luck_model(rules: Rules, seats: int) -> LuckModel | None:
    """None unless the game plays exactly like one that V was fitted on."""
    for name in FITTED if seats == 2 else ():
        if replace(rules, name=name, betting=False) == load_rules(name):
            with np.load(WEIGHTS / f"{name}.npz") as saved:
                return LuckModel(rules, [saved[key].astype(np.float32) for key in saved])
    return None
