"""The waiting matches, in arrays. It does no I/O."""

from collections.abc import Collection, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.contest.dispatch.job import JobBot
from referee.contest.store.matches import MatchPlan

# Of matches in the backlog's arrays. They hold only until the next `add` or `clear`.
Positions: TypeAlias = NDArray[np.intp]
# The bot that fills up the lineups of small tables.
NOBODY = 0


class Backlog:
    def __init__(self) -> None:
        # Bots go by their index here.
        self.bots = [JobBot("", None)]
        self._indexes: dict[JobBot, int] = {}
        self.clear()

    def clear(self) -> None:
        # By match, in the order of the ids.
        self.ids = np.zeros(0, np.int64)
        self.games = np.zeros(0, np.int64)
        self.tournaments = np.zeros(0, np.int64)
        self.is_waiting = np.zeros(0, bool)
        # About how many each of its bots will make.
        self.decisions = np.zeros(0)
        # It has a row for each position.
        self.lineups = np.zeros((2, 0), np.intp)

    @property
    def games_waiting(self) -> int:
        return int(self.games.sum(where=self.is_waiting))

    def add(
        self,
        tournament_id: int,
        plans: Mapping[int, MatchPlan],
        bots: Mapping[int, JobBot],
        decisions_per_seat: float,
    ) -> None:
        """Add one tournament's matches. `plans` is keyed by match id, and `bots` by version id."""
        index_of = np.zeros(max(bots) + 1, np.intp)
        index_of[list(bots)] = [self._index(bot) for bot in bots.values()]
        lineups = index_of[np.array([plan.lineup for plan in plans.values()])].T
        seats = max(len(lineups), len(self.lineups))
        lineups = np.hstack([_padded(self.lineups, seats), _padded(lineups, seats)])
        games = np.array([plan.games for plan in plans.values()])

        ids = np.append(self.ids, list(plans))
        is_waiting = np.append(self.is_waiting, np.ones(len(plans), bool))
        order = np.argsort(ids, kind="stable")
        order = order[is_waiting[order]]
        self.ids, self.is_waiting = ids[order], is_waiting[order]
        self.games = np.append(self.games, games)[order]
        self.decisions = np.append(self.decisions, games * decisions_per_seat)[order]
        self.tournaments = np.append(self.tournaments, [tournament_id] * len(plans))[order]
        self.lineups = np.ascontiguousarray(lineups[:, order])

    def remove(self, ids: Collection[int]) -> int:
        """Take these matches out, and say how many games they had."""
        positions = self.positions(ids)
        games = int(self.games[positions].sum(where=self.is_waiting[positions]))
        self.is_waiting[positions] = False
        return games

    def positions(self, ids: Collection[int]) -> Positions:
        """Of those ids that are here."""
        wanted = np.fromiter(ids, np.int64, len(ids))
        positions = np.searchsorted(self.ids, wanted)
        inside = positions < len(self.ids)
        found: Positions = positions[inside][self.ids[positions[inside]] == wanted[inside]]
        return found

    def matches_by_bot(self) -> NDArray[np.intp]:
        return np.bincount(self.lineups[:, self.is_waiting].ravel(), minlength=len(self.bots))

    def _index(self, bot: JobBot) -> int:
        if bot not in self._indexes:
            self._indexes[bot] = len(self.bots)
            self.bots.append(bot)
        return self._indexes[bot]


def _padded(lineups: NDArray[np.intp], seats: int) -> NDArray[np.intp]:
    return np.vstack([lineups, np.full((seats - len(lineups), lineups.shape[1]), NOBODY, np.intp)])
