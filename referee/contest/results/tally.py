"""From the results of matches to a ranking. It reads nothing else, so `verify` can use it too."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Rules
from arena_sdk._engine import coins
from referee.contest.results.reports import Meeting, Standing
from referee.contest.store.results import Scores
from referee.play.ratings import elo, luck
from referee.play.ratings.places import place_ranges
from referee.play.ratings.precision import Field

_UNRATED: dict[str, Any] = dict.fromkeys(["elo", "low", "high", "ahead_of_next"])


class Entrant(NamedTuple):
    name: str
    version: int
    house: bool = False
    owner: str | None = None
    team: str | None = None


class Tally:
    """A ranking fitted from results. `entrants` is keyed by the ids in lineups, in name order."""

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
        sums = scores.luck_sums
        self._luck_sums = (
            sums if sums is None else np.add.reduceat(sums[order], starts, dtype=float)
        )
        self._faults: dict[int, Counter[str]] = {id: Counter() for id in entrants}
        for id, faults in scores.faults:
            self._faults[id].update(faults)
        # The fit behind the ratings, and each rated entrant's number in it.
        self._fit: elo.Fit | None = None
        self._numbers: Mapping[int, int] = {}
        self.standings = self._rank(rules)

    def is_better(self, bot: int, other: int) -> bool | None:
        """Say whether `bot` is rated above `other`, at 95%. None if the games cannot tell."""
        one, two = self._numbers.get(bot), self._numbers.get(other)
        if not self._fit or one is None or two is None or not self._fit.tells_apart(one, two):
            return None
        return bool(self._fit.abilities[one] > self._fit.abilities[two])

    def meetings(self, bots: Collection[int], opponents: Collection[int]) -> list[Meeting]:
        """List the head-to-head record of each of `bots` with each of `opponents` it has met."""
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

    def field(self, due_lineups: int) -> Field:
        """Sum up the games so far for a forecast, with bots numbered in `entrants` order."""
        bots = [self.standings[id] for id in self._entrants]
        low, rating, high = np.array([(bot.low, bot.elo, bot.high) for bot in bots], float).T
        return Field(
            self._lineups,
            self._games,
            due_lineups,
            games=np.array([bot.games for bot in bots]),
            wins=np.array([bot.wins for bot in bots]),
            # As they are shown.
            margins=np.maximum(high - rating, rating - low).round(1),
            removes_luck=self._luck_sums is not None,
        )

    def names(self, is_chosen: NDArray[np.bool_]) -> list[str]:
        """List the names of the bots that a mask over the `field` chooses."""
        return [entrant.name for entrant in itertools.compress(self._entrants.values(), is_chosen)]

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
        ratings = self._rate(number, games)
        gain, loss = coins(rules, seats=self._lineups.shape[1], winner=0)[:2]

        standings = {}
        for rank, id in enumerate([*ratings, *(id for id in games if id not in number)], start=1):
            standings[id] = Standing(
                **self._entrants[id]._asdict(),
                **ratings.get(id, _UNRATED),
                rank=rank,
                games=games[id],
                wins=wins[id],
                faults=dict(sorted(self._faults[id].items())),
                coins=gain * wins[id] + loss * (decided[id] - wins[id]) if rules.betting else None,
            )
        return standings

    def _rate(
        self, number: Mapping[int, int], games: Mapping[int, int]
    ) -> dict[int, dict[str, Any]]:
        """The fields of each standing that come from the fit, best first."""
        if not number:
            return {}
        numbers = np.array([number.get(id, -1) for id in self._entrants])
        is_decided = self._wins.any(axis=1)
        lineups, wins = numbers[self._lineups[is_decided]], self._wins[is_decided]
        fit = raw = elo.fit(len(number), lineups, wins)
        columns: dict[str, list[Any]] = {}
        if self._luck_sums is not None:
            adjusted = luck.fit(raw, lineups, wins, self._luck_sums[is_decided])
            shares = adjusted.lucky_wins / [games[id] for id in number]
            fit, columns["luck"] = adjusted.fit, [round(share, 5) for share in shares.tolist()]
        self._fit, self._numbers = fit, number
        rating, margin = fit.elo, elo.Z95 * fit.elo_errors
        ratings = {"elo": rating, "low": rating - margin, "high": rating + margin}
        for name, values in (ratings | {"raw_elo": raw.elo}).items():
            columns[name] = [round(value, 1) for value in values.tolist()]
        columns["rank_low"], columns["rank_high"] = (ends.tolist() for ends in place_ranges(fit))
        # Rounding keeps equal bots in the order of their names on every machine.
        order = sorted(number.items(), key=lambda item: -round(float(rating[item[1]]), 6))
        apart = {id: fit.tells_apart(n, below) for (id, n), (_, below) in itertools.pairwise(order)}
        return {
            id: {name: values[n] for name, values in columns.items()}
            | {"ahead_of_next": apart.get(id)}
            for id, n in order
        }
