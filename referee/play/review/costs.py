"""What each move cost: the reference player's chance to win after its best move, less after this.

The reference is given the seat's own hand and the public plays, so hidden cards change no cost.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Rules
from arena_sdk._engine import CARDS, codes
from arena_sdk._engine.arrays import NO_CARD, Bools, Ints
from referee.play.models.catalogue import require_models
from referee.play.models.network import Floats, Network
from referee.play.models.reference import Positions, PublicHistory, move_chances
from referee.play.replay.replay import Replay
from referee.play.review.recorded_games import RecordedGames
from referee.play.review.reports import RatedMove
from referee.play.review.situations import situation

# A game, and the seat whose moves are wanted. None is every seat.
Subject: TypeAlias = tuple[Replay, int | None]

_EVENTS_AT_ONCE = 100_000


class Decision(NamedTuple):
    """One judged decision. Its fields are those of a `ReviewedTurn`."""

    turn: int
    seat: int
    hand: list[str]
    count: int  # type: ignore[assignment]
    played: RatedMove | None
    moves: list[RatedMove]
    cost: float
    situation: str | None


@dataclass(frozen=True)
class Judged:
    """The decisions of some games, with a row for each, in order of game and turn."""

    replays: Sequence[Replay]
    # Indexes `replays`.
    game: Ints
    turn: Ints
    seat: Ints
    count: Ints
    hands: Ints
    # The legal moves, padded with zeros, and each one's chance to win, padded with -1.
    moves: Ints
    chances: Floats
    # It is 0 for a forfeit.
    played: Ints
    forgot: Bools

    @cached_property
    def chance_after(self) -> NDArray[np.float64]:
        is_played = (self.moves == self.played[:, None]) & (self.moves != 0)
        chances: NDArray[np.float64] = (self.chances * is_played).sum(axis=1, dtype=np.float64)
        return chances

    @cached_property
    def costs(self) -> NDArray[np.float64]:
        costs: NDArray[np.float64] = self.chances.max(axis=1) - self.chance_after
        return costs

    @cached_property
    def best(self) -> Ints:
        """The best move at each decision. It is the move that was played, if none is better."""
        highest = self.moves[np.arange(len(self.moves)), self.chances.argmax(axis=1)]
        return np.where((self.costs > 0) | (self.played == 0), highest, self.played)

    @property
    def had_choice(self) -> Bools:
        """Whether each decision's moves differed in worth. A forfeit is always a choice."""
        is_worse = (self.moves != 0) & (self.chances < self.chances.max(axis=1, keepdims=True))
        had_choice: Bools = is_worse.any(axis=1) | (self.played == 0)
        return had_choice

    def game_costs(self) -> NDArray[np.float64]:
        return np.bincount(self.game, self.costs, len(self.replays)).astype(np.float64)

    def situations(self, rows: Ints) -> list[str]:
        """Name the kind of mistake in each of these rows, which must all have cost something."""
        columns = (column[rows].tolist() for column in (self.count, self.played, self.best))
        return list(map(partial(situation, self.replays[0].rules), *columns))

    def decision(self, row: int) -> Decision:
        chances = dict(zip(self.moves[row].tolist(), self.chances[row].tolist(), strict=True))
        best, cost = int(self.best[row]), float(self.costs[row])
        ranked = sorted(filter(None, chances), key=lambda move: (move != best, -chances[move]))
        moves = {
            move: RatedMove(
                card=str(CARDS[codes.card_of(move)]),
                count=codes.value_of(move),
                chance=round(chances[move], 4),
            )
            for move in ranked
        }
        return Decision(
            turn=int(self.turn[row]),
            seat=int(self.seat[row]),
            hand=[str(CARDS[card]) for card in self.hands[row] if card != NO_CARD],
            count=int(self.count[row]),
            played=moves.get(int(self.played[row])),
            moves=list(moves.values()),
            cost=cost,
            situation=self.situations(np.array([row]))[0] if cost else None,
        )


def judge(subjects: Iterable[Subject]) -> Iterator[Judged]:
    """Work out what each move cost, and yield the results for some games at a time, in order."""
    batch: list[Subject] = []
    events, table = 0, None
    for replay, seat in subjects:
        if batch and (events > _EVENTS_AT_ONCE or (replay.rules, len(replay.seats)) != table):
            yield _judge_together(batch)
            batch, events = [], 0
        batch.append((replay, seat))
        events, table = events + len(replay.events), (replay.rules, len(replay.seats))
    if batch:
        yield _judge_together(batch)


def _judge_together(subjects: Sequence[Subject]) -> Judged:
    replays = [replay for replay, _ in subjects]
    rules, seats = replays[0].rules, len(replays[0].seats)
    network = Network.from_bytes(require_models(rules, seats).reference.read_bytes())
    is_wanted = np.array([[one in (None, seat) for seat in range(seats)] for _, one in subjects])
    recorded = RecordedGames(replays)
    history = PublicHistory(recorded.engine)
    engine, rows, positions = recorded.engine, list[tuple[NDArray[Any], ...]](), list[Positions]()
    for turn, (games, played, forgot) in enumerate(recorded.turns(), start=1):
        history.follow(games)
        is_own = is_wanted[games, engine.turn[games]]
        games, played, forgot = games[is_own], played[is_own], forgot[is_own]
        rows.append((games, np.full_like(games, turn), engine.count[games], played, forgot))
        positions.append(Positions.of(history, games))
    if not rows:
        # Under odd rules, every game may have ended with no turn taken.
        none = np.zeros(0, np.int64)
        rows, positions = [(none,) * 5], [Positions.of(history, none)]
    columns = list(map(np.concatenate, zip(*rows, strict=True)))
    order = np.argsort(columns[0], kind="stable")
    games, turns, counts, played, forgot = (column[order] for column in columns)
    at = Positions.joined(positions).only(order)
    chances = _chances_at(network, rules, at)
    return Judged(
        replays, games, turns, at.turn, counts, at.hand, at.moves, chances, played, forgot
    )


def _chances_at(network: Network, rules: Rules, at: Positions) -> Floats:
    chances = np.where(at.moves != 0, 0, -1).astype(np.float32)
    # A seat that the dealer let back in cannot win.
    alive = np.flatnonzero(at.lives[np.arange(len(at.turn)), at.turn] > 0)
    some = at.only(alive)
    rated = move_chances(network, rules, some)
    chances[alive] = _level_equal_moves(rules, at.lives.shape[1], some.moves, rated)
    return chances


def _level_equal_moves(rules: Rules, seats: int, moves: Ints, chances: Floats) -> Floats:
    """Where two cards do the same, as a jack and a queen may, neither is a mistake."""
    effects = codes.value_of(moves) * len(CARDS) + effect_ids(rules, seats)[codes.card_of(moves)]
    levelled = chances
    # Where there is no move, the chance is -1, which raises no other.
    for effect, chance in zip(effects.T, chances.T, strict=True):
        levelled = np.maximum(levelled, np.where(effects == effect[:, None], chance[:, None], -1))
    return np.where(moves != 0, levelled, -1).astype(np.float32)


@lru_cache(maxsize=16)
def effect_ids(rules: Rules, seats: int) -> Ints:
    """Number each card so that cards that do the same match. Heads-up, a reverse does nothing."""
    effects = [
        effect and replace(effect, passes=False, reverse=effect.reverse and seats > 2)
        for effect in (rules.cards.get(card.rank) for card in CARDS)
    ]
    return np.array([effects.index(effect) for effect in effects])
