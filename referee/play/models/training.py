"""Fit the two networks by temporal differences, each on a stream of fresh games."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from arena_sdk import Rules
from arena_sdk._engine import RANKS
from arena_sdk._engine.arrays import Ints
from referee.play.models import luck, reference
from referee.play.models.draws import Draws, draws_in
from referee.play.models.features import rank_table
from referee.play.models.network import Floats, Network
from referee.play.models.optimiser import Optimiser
from referee.play.models.self_play import Played, Style, self_play

# Is told the share of the work that is done.
Watch: TypeAlias = Callable[[float], None]

_PLAYS_PER_BATCH = 100_000
# One step of all games costs as much as this many plays, however few games it has.
_PLAYS_PER_STEP = 100
_EXPLORATION = 0.08


@dataclass(frozen=True)
class _Recipe:
    hidden: tuple[int, ...]
    # The share of seats that play in each `Style`.
    styles: tuple[float, ...]
    minibatch: int
    rate: float
    # How far a target looks ahead: 0 trusts the network's next guess, and 1 only the result.
    trace_decay: float


_REFERENCE = _Recipe((64, 32), (0.75, 0.2, 0.05, 0, 0), 1024, 0.004, 0.7)
_LUCK = _Recipe((128, 64), (0.35, 0.3, 0.1, 0.15, 0.1), 1024, 0.008, 0.7)


class _Minibatch(NamedTuple):
    inputs: Floats
    outputs: int
    errors: Callable[[Floats], Floats]


class Trainer:
    """A trainer of networks for one ruleset, at one or more table sizes. Work is in plays."""

    def __init__(self, rules: Rules, tables: Sequence[int], rng: np.random.Generator) -> None:
        self._rng = rng
        self._seats = max(tables)
        self._tables = tables
        self._lengths = {seats: _typical_plays(rules, seats, rng) for seats in tables}
        # Now and then odd rules let a game go on and on.
        longest = 10 * max(self._lengths.values())
        self.rules = replace(rules, max_plays=min(rules.max_plays, longest))

    def fit_reference(self, plays: int, watch: Watch) -> Network:
        sizes = [reference.input_size(self._seats), *_REFERENCE.hidden]
        optimiser = Optimiser(self._seats, sizes, np.ones((1, 1), np.float32), self._rng)

        def batch(seats: int) -> tuple[Played, Iterator[_Minibatch]]:
            styles = self._styles(_REFERENCE, seats)
            played = self_play(self.rules, optimiser.network, styles, self._rng, _EXPLORATION, True)
            return played, self._reference_minibatches(played, seats)

        return self._descend(optimiser, _REFERENCE, batch, plays, watch)

    def fit_luck(self, player: Network, plays: int, watch: Watch) -> Network:
        sizes = [luck.input_size(self._seats), *_LUCK.hidden]
        optimiser = Optimiser(self._seats, sizes, self._rank_mixing(), self._rng)

        def batch(seats: int) -> tuple[Played, Iterator[_Minibatch]]:
            played = self_play(self.rules, player, self._styles(_LUCK, seats), self._rng)
            return played, self._luck_minibatches(optimiser.network, played, seats)

        return self._descend(optimiser, _LUCK, batch, plays, watch)

    def games_per_batch(self, seats: int) -> int:
        return max(_PLAYS_PER_BATCH // self._lengths[seats], seats)

    def _styles(self, recipe: _Recipe, seats: int) -> Ints:
        return self._rng.choice(len(Style), (self.games_per_batch(seats), seats), p=recipe.styles)

    def _descend(
        self,
        optimiser: Optimiser,
        recipe: _Recipe,
        batch: Callable[[int], tuple[Played, Iterator[_Minibatch]]],
        plays: int,
        watch: Watch,
    ) -> Network:
        """Each pass plays a batch at every table. The learning rate falls evenly to zero."""
        done = 0
        while done < plays:
            batches = [batch(seats) for seats in self._tables]
            work = sum(work_of(played) for played, _ in batches)
            minibatches = [minibatch for _, some in batches for minibatch in some]
            for step, index in enumerate(self._rng.permutation(len(minibatches)).tolist()):
                left = 1 - (done + work * step / len(minibatches)) / plays
                inputs, outputs, errors = minibatches[index]
                optimiser.step(inputs, outputs, errors, recipe.rate * max(left, 0))
            done += work
            watch(min(done / plays, 1))
        return optimiser.network

    def _shuffled(self, samples: int, recipe: _Recipe) -> list[Ints]:
        parts = np.array_split(self._rng.permutation(samples), samples // recipe.minibatch or 1)
        return [np.sort(part) for part in parts]

    def _reference_minibatches(self, played: Played, seats: int) -> Iterator[_Minibatch]:
        """Q(λ): a later move that was not the best is credited with what it gave away."""
        if not played.decisions:
            return
        ahead, targets = played.results(seats), []
        for made in reversed(played.decisions):
            targets.append(target := ahead[made.games, made.seats])
            correction = _REFERENCE.trace_decay * (target - made.chosen)
            ahead[made.games, made.seats] = made.best + correction
        wanted = np.concatenate(targets[::-1])
        inputs = np.concatenate([made.inputs.T for made in played.decisions])
        for rows in self._shuffled(len(wanted), _REFERENCE):
            yield _Minibatch(inputs[rows].T, 1, partial(_reference_errors, wanted[rows]))

    def _luck_minibatches(
        self, network: Network, played: Played, seats: int
    ) -> Iterator[_Minibatch]:
        """TD(λ), in which the network so far takes the luck of later cards out of each target."""
        draws = draws_in(self.rules, seats, played.events, played.lengths)
        parts = []
        # By draw and seat. The last column takes the places that are left over.
        came, mean = np.zeros((2, len(draws), seats + 1), np.float32)
        for rows in self._shuffled(len(draws), _LUCK):
            some = draws[rows]
            inputs, cells = luck.encode(self.rules, some), (rows, _seat_or_spare(some))
            came[cells], mean[cells] = luck.values(network, some, inputs)
            parts.append((some, inputs, cells))

        ahead, targets = np.pad(played.results(seats), ((0, 0), (0, 1))), np.zeros_like(came)
        totals = np.bincount(draws.game)
        ends = totals.cumsum()
        for back in range(1, totals.max() + 1):
            games = np.flatnonzero(totals >= back)
            rows = ends[games] - back
            targets[rows] = target = ahead[games]
            ahead[games] = mean[rows] + _LUCK.trace_decay * (target - came[rows])
        for some, inputs, cells in parts:
            errors = partial(_luck_errors, some, targets[cells])
            yield _Minibatch(inputs, seats * len(RANKS), errors)

    def _rank_mixing(self) -> Floats:
        """Only the rank that came has a target, so each seat's outputs share most weights."""
        ranks = rank_table(self.rules)
        size = ~ranks.is_safe * ranks.least / max(ranks.least.max(), 1)
        shared = np.column_stack([np.ones(len(RANKS)), ranks.is_safe, size])
        one_seat = np.hstack([shared, 0.5 * np.eye(len(RANKS))])
        return np.kron(np.eye(self._seats), one_seat).astype(np.float32)


def work_of(played: Played) -> int:
    return max(played.plays, _PLAYS_PER_STEP * played.steps, len(played.events) // 4)


def _typical_plays(rules: Rules, seats: int, rng: np.random.Generator) -> int:
    styles = np.full((20, seats), Style.HOARDER)
    return self_play(rules, Network(seats, []), styles, rng).plays // len(styles) + 1


def _seat_or_spare(draws: Draws) -> Ints:
    return np.where(draws.turns >= 0, draws.seats, -1)


def _reference_errors(wanted: Floats, logits: Floats) -> Floats:
    return reference.sigmoid(logits) - wanted


def _luck_errors(draws: Draws, wanted: Floats, logits: Floats) -> Floats:
    """Of the cross-entropy, at the outputs for the rank that came."""
    places, is_used = len(wanted), draws.turns >= 0
    cells = len(RANKS) * np.arange(places)[:, None] + draws.rank, np.arange(len(draws))
    errors = np.zeros_like(logits)
    errors[cells] = (luck.softmax(logits[cells], is_used) - wanted) * is_used
    return errors
