"""Games between the reference player and some weaker styles of play."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from arena_sdk import Rules
from arena_sdk._engine import CARDS, SUITS, codes, shuffle_by
from arena_sdk._engine.arrays import Ints
from arena_sdk._engine.core.batch import GameBatch
from referee.play.models import reference
from referee.play.models.features import rank_table
from referee.play.models.network import Floats, Network


class Style(IntEnum):
    REFERENCE = 0
    HOARDER = 1
    GREEDY = 2
    # The reference player near the limit and hoarder below, and the other way round.
    STRONG_FINISH = 3
    STRONG_START = 4


class Decisions(NamedTuple):
    """One decision in each of some games."""

    games: Ints
    seats: Ints
    # Of the move that was made.
    inputs: Floats
    chosen: Floats
    best: Floats


@dataclass(frozen=True)
class Played:
    # By game. It is below 0 if nobody won.
    winners: Ints
    lengths: Ints
    events: Ints
    # In order. It is empty unless they were asked for.
    decisions: list[Decisions]
    # How many moves were made in all, and in the longest game.
    plays: int
    steps: int

    def results(self, seats: int) -> Floats:
        """The scores by game and seat: 1 for a win. A game that nobody won is shared."""
        winners = self.winners[:, None]
        return np.where(winners < 0, 1 / seats, winners == np.arange(seats)).astype(np.float32)


class _Chance:
    """A source of shuffles that sorts in compiled code, and so is quicker than a `Game`'s."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def shuffle(self, cards: Sequence[int]) -> bytes:
        return shuffle_by(self._rng.randbytes(8 * len(CARDS)), bytes(cards))

    def slips(self, seat: int, probability: float) -> bool:
        return self._rng.random() < probability


def self_play(
    rules: Rules,
    network: Network,
    styles: Ints,
    rng: np.random.Generator,
    exploration: float = 0.0,
    keeps_decisions: bool = False,
) -> Played:
    """Play games in `styles`, by game and seat. `exploration` is the share of random moves."""
    total, seats = styles.shape
    everything = np.arange(total)
    chance = _Chance(int(rng.integers(2**63)))
    engine = GameBatch(rules, seats, total)
    engine.deal(everything, [chance] * total, (everything % seats).tolist())
    history = reference.PublicHistory(engine)
    decisions = []
    while (games := np.flatnonzero(~engine.is_over)).size:
        history.follow(games)
        moves, turn, rows = engine.moves[games], engine.turn[games], np.arange(len(games))
        style = _plain_style(rules, styles[games, turn], engine.count[games])
        merit = _simple_merit(rules, moves, style == Style.HOARDER)
        is_strong = style == Style.REFERENCE
        is_judged = (moves != 0) & (is_strong | keeps_decisions)[:, None]
        q = np.zeros(moves.shape, np.float32)
        if (judged := is_judged.any(axis=1)).any():
            which = np.nonzero(is_judged[judged])[0]
            positions = reference.Positions.of(history, games[judged])
            inputs = reference.encode(rules, positions, which, moves[is_judged])
            q[is_judged] = reference.chances(network, inputs)
            merit[is_strong] = q[is_strong]
        explores = rng.random(len(games)) < exploration
        merit[explores] = rng.random((explores.sum(), moves.shape[1]))
        choice = np.where(moves != 0, merit, -np.inf).argmax(axis=1)
        if keeps_decisions:
            columns = is_judged.cumsum().reshape(moves.shape)[rows, choice] - 1
            made = inputs.take(columns, axis=1)
            decisions.append(Decisions(games, turn, made, q[rows, choice], q.max(axis=1)))
        engine.play(games, moves[rows, choice])
    events, plays = engine.events(everything), engine.plays
    return Played(
        engine.winner, engine.lengths, events, decisions, int(plays.sum()), int(plays.max())
    )


def _plain_style(rules: Rules, styles: Ints, counts: Ints) -> Ints:
    """Which of the first three styles each seat plays at this count."""
    is_strong = (counts > 0.85 * rules.limit) == (styles == Style.STRONG_FINISH)
    mixed = np.where(is_strong, Style.REFERENCE, Style.HOARDER)
    return np.where(styles >= Style.STRONG_FINISH, mixed, styles)


def _simple_merit(rules: Rules, moves: Ints, hoards: Any) -> Any:
    """The highest count is best, but a hoarder spends a safe card only if it must."""
    is_safe = rank_table(rules).is_safe[codes.card_of(moves) // len(SUITS)]
    return codes.value_of(moves) - 1e12 * (is_safe & hoards[:, None])
