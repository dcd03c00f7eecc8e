"""From the results of matches to a ranking. It reads nothing else, so `verify` can use it too."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from arena_sdk import Rules
from arena_sdk._engine import coins
from referee.ratings import elo
from referee.results.reports import Meeting, Standing
from referee.store.results import Scores


class Entrant(NamedTuple):
    name: str
    version: int
    house: bool = False
    owner: str | None = None


class Tally:
    """`entrants` is keyed by the ids used in lineups, and ordered by name."""

    def __init__(self, rules: Rules, entrants: Mapping[int, Entrant], scores: Scores) -> None:
        self._entrants = entrants
        self._ids = np.array(list(entrants), np.int64)
        # From here on there is one row for each lineup, whose bots are indexes into `_ids`.
        by_id = self._ids.argsort()
        lineups = by_id[np.searchsorted(self._ids, scores.lineups, sorter=by_id)]
        order = np.lexsort(lineups.T)
        starts = np.flatnonzero(np.diff(lineups[order], axis=0, prepend=-1).any(axis=1))
        self._lineups = lineups[order][starts]
        self._wins = np.add.reduceat(scores.wins[order], starts)
        self._games = np.add.reduceat(scores.games[order], starts)
        self._faults: dict[int, Counter[str]] = {id: Counter() for id in entrants}
        for id, faults in scores.faults:
            self._faults[id].update(faults)
        self.standings = self._rank(rules)

    def meetings(self, bots: Collection[int], opponents: Collection[int]) -> list[Meeting]:
        """The head-to-head record of each of `bots` against each of `opponents` that it has met."""
        is_bot = np.isin(self._ids, list(bots))[self._lineups]
        is_opponent = np.isin(self._ids, list(opponents))[self._lineups]
        totals: defaultdict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
        for one, other in itertools.permutations(range(self._lineups.shape[1]), 2):
            rows = np.flatnonzero(is_bot[:, one] & is_opponent[:, other])
            pair = rows[:, None], np.array([one, other])
            for (a, b), games, (won, lost) in zip(
                self._lineups[pair].tolist(),
                self._games[rows].tolist(),
                self._wins[pair].tolist(),
                strict=True,
            ):
                total = totals[a, b]
                total[:] = total[0] + games, total[1] + won, total[2] + lost
        names = [entrant.name for entrant in self._entrants.values()]
        meetings = (
            Meeting(bot=names[a], opponent=names[b], games=games, wins=won, opponent_wins=lost)
            for (a, b), (games, won, lost) in totals.items()
        )
        return sorted(meetings, key=lambda meeting: (meeting.bot, meeting.opponent))

    def _by_entrant(self, values: elo.Integers) -> dict[int, int]:
        """Sums one value for each place in each lineup, or one for each whole lineup."""
        totals = np.zeros(len(self._ids), np.int64)
        np.add.at(
            totals, self._lineups.ravel(), np.broadcast_to(values, self._lineups.shape).ravel()
        )
        return dict(zip(self._entrants, totals.tolist(), strict=True))

    def _rank(self, rules: Rules) -> dict[int, Standing]:
        games, wins = self._by_entrant(self._games[:, None]), self._by_entrant(self._wins)
        decided = self._by_entrant(self._wins.sum(axis=1, keepdims=True))
        number = {id: n for n, id in enumerate(id for id in self._entrants if decided[id])}
        ratings, apart = self._rate(number)
        gain, loss = coins(rules, seats=self._lineups.shape[1], winner=0)[:2]

        standings = {}
        for rank, id in enumerate([*ratings, *(id for id in games if id not in number)], start=1):
            rating, low, high = ratings.get(id, (None, None, None))
            standings[id] = Standing(
                **self._entrants[id]._asdict(),
                rank=rank,
                elo=rating,
                low=low,
                high=high,
                games=games[id],
                wins=wins[id],
                faults=dict(sorted(self._faults[id].items())),
                coins=gain * wins[id] + loss * (decided[id] - wins[id]) if rules.betting else None,
                ahead_of_next=apart.get(id),
            )
        return standings

    def _rate(
        self, number: Mapping[int, int]
    ) -> tuple[dict[int, tuple[float, float, float]], dict[int, bool]]:
        """Each rating with its interval, best first, and whether it stands clear of the next."""
        if not number:
            return {}, {}
        numbers = np.array([number.get(id, -1) for id in self._entrants])
        is_decided = self._wins.any(axis=1)
        fit = elo.fit(len(number), numbers[self._lineups[is_decided]], self._wins[is_decided])
        rating, margin = fit.elo.tolist(), (elo.Z95 * fit.elo_errors).tolist()
        # Rounding keeps equal bots in the order of their names on every machine.
        order = sorted(number.items(), key=lambda item: -round(rating[item[1]], 6))
        ratings = {
            id: (
                round(rating[n], 1),
                round(rating[n] - margin[n], 1),
                round(rating[n] + margin[n], 1),
            )
            for id, n in order
        }
        pairs = itertools.pairwise(order)
        return ratings, {id: fit.tells_apart(n, below) for (id, n), (_, below) in pairs}
