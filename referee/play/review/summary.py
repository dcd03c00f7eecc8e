"""One bot's costs over many games: in all, by situation, and its worst moves."""

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena_sdk import Rules
from referee.play.replay.replay import Replay
from referee.play.review.costs import Decision, Judged, judge
from referee.play.review.reports import CostlyMove, Review, Situation

WORST = 10


class _Mistake(NamedTuple):
    replay: Replay
    decision: Decision


class Summary:
    """A running review of one bot. Fed games in batches, it keeps only those its report cites."""

    def __init__(self, name: str, rules: Rules, seats: int) -> None:
        self._name = name
        self._rules = rules
        self._seats = seats
        self._games = self._wins = self._choices = self._forgotten = 0
        self._sum_of_squares = 0.0
        # These three go by situation.
        self._decisions: Counter[str] = Counter()
        self._costs: defaultdict[str, float] = defaultdict(float)
        self._examples: dict[str, _Mistake] = {}
        self._worst: list[_Mistake] = []

    def add(self, replays: Iterable[Replay]) -> None:
        for judged in judge((replay, replay.seats.index(self._name)) for replay in replays):
            self._games += len(judged.replays)
            self._wins += sum(r.winner == r.seats.index(self._name) for r in judged.replays)
            self._choices += int(judged.had_choice.sum())
            self._forgotten += int(judged.forgot.sum())
            self._sum_of_squares += float(np.square(judged.game_costs()).sum())
            self._add_mistakes(judged)

    def games_shown(self) -> list[Replay]:
        shown = {m.replay.id: m.replay for m in (*self._worst, *self._examples.values())}
        return sorted(shown.values(), key=lambda replay: replay.number)

    def report(self, file: Path | None = None) -> Review:
        """Build the review. `file` is where `games_shown` were saved, unless they are stored."""
        games, cost = self._games, sum(self._costs.values()) / self._games
        spread = max(self._sum_of_squares - games * cost**2, 0)
        return Review(
            name=self._name,
            rules=self._rules.name,
            seats=self._seats,
            games=games,
            wins=self._wins,
            cost=round(cost, 5),
            cost_error=round(math.sqrt(spread / games / (games - 1)), 5) if games > 1 else None,
            choices=self._choices,
            agreement=round(1 - self._decisions.total() / max(self._choices, 1), 4),
            forgotten_draws=self._forgotten,
            situations=[
                Situation(
                    name=name,
                    decisions=self._decisions[name],
                    cost=round(total / games, 5),
                    worst=_costly_move(self._examples[name], file),
                )
                for name, total in sorted(self._costs.items(), key=lambda item: -item[1])
            ],
            worst=[_costly_move(mistake, file) for mistake in self._worst],
        )

    def _add_mistakes(self, judged: Judged) -> None:
        rows = np.argsort(-judged.costs, kind="stable")[: np.count_nonzero(judged.costs)]

        def mistake(row: int) -> _Mistake:
            return _Mistake(judged.replays[judged.game[row]], judged.decision(row))

        costs, situations = judged.costs[rows].tolist(), judged.situations(rows)
        for row, cost, name in zip(rows.tolist(), costs, situations, strict=True):
            self._decisions[name] += 1
            self._costs[name] += cost
            if name not in self._examples or cost > self._examples[name].decision.cost:
                self._examples[name] = mistake(row)
        candidates = [*self._worst, *map(mistake, rows[:WORST].tolist())]
        self._worst = sorted(candidates, key=lambda each: -each.decision.cost)[:WORST]


def _costly_move(mistake: _Mistake, file: Path | None) -> CostlyMove:
    replay, decision = mistake
    game = [str(file), "--game", str(replay.number)] if file else [replay.id]
    return CostlyMove(
        game=replay.label,
        turn=decision.turn,
        seat=decision.seat,
        hand=decision.hand,
        count=decision.count,
        played=decision.played.card if decision.played else "forfeit",
        played_count=decision.played.count if decision.played else None,
        best=decision.moves[0].card,
        best_count=decision.moves[0].count,
        cost=round(decision.cost, 4),
        situation=decision.situation or "",
        command=shlex.join(["arena", "replay", *game, "--review", "--turn", str(decision.turn)]),
    )
