"""The waiting matches, in arrays, and which of them should be played next. It does no I/O.

1. Only matches whose heaviest owner is in the lowest tier of usage are considered.
2. A bot's matches against house bots alone go first, the newest entry's first of all.
3. Otherwise a slot goes on along the schedule, whose neighbouring matches share sandboxes.
4. When new matches come, and now and then, one slot jumps to the entry that has waited longest.
"""

from collections.abc import Collection, Mapping, Set

import numpy as np
from numpy.typing import NDArray

from referee.contest.dispatch.job import HOUSE, Job, JobBot, Kind, Needs
from referee.contest.dispatch.usage import Usage
from referee.contest.store.matches import MatchPlan

_UNAVAILABLE = 255


class Backlog:
    def __init__(self) -> None:
        # Bots go by their index here. The house is 0, and also pads the lineups of small tables.
        self._bots = [HOUSE]
        self._indexes = {HOUSE: 0}
        # By bot: how many matches had been started when it last had one, or 0.
        self._last_served = np.zeros(1, np.int64)
        self._started = 0
        self._tables: list[tuple[int, Needs]] = []
        # The ids of matches that have ended, and whose slots could go on from there.
        self._cursors: list[int] = []
        self._jump_is_due = False
        self.clear()

    def clear(self) -> None:
        # By match, in the order of the ids. `_lineups` has a row for each position.
        self._ids = np.zeros(0, np.int64)
        self._games = np.zeros(0, np.int32)
        self._table = np.zeros(0, np.int32)
        self._lineups = np.zeros((2, 0), np.int32)
        self._has_rivals = np.zeros(0, bool)
        self._is_waiting = np.zeros(0, bool)

    @property
    def games(self) -> int:
        return int(self._games.sum(where=self._is_waiting))

    def add(self, plans: Mapping[int, MatchPlan], bots: Mapping[int, JobBot], needs: Needs) -> None:
        """Add one tournament's matches. `plans` is keyed by match id, and `bots` by version id."""
        index_of = np.zeros(max(bots) + 1, np.int32)
        index_of[list(bots)] = [self._index(bot) for bot in bots.values()]
        lineups = index_of[np.array([plan.lineup for plan in plans.values()])].T
        if (table := (len(lineups), needs)) not in self._tables:
            self._tables.append(table)
        seats = max(len(lineups), len(self._lineups))
        lineups = np.hstack([_padded(self._lineups, seats), _padded(lineups, seats)])

        ids = np.append(self._ids, list(plans))
        is_waiting = np.append(self._is_waiting, np.ones(len(plans), bool))
        order = np.argsort(ids, kind="stable")
        order = order[is_waiting[order]]
        self._ids, self._is_waiting = ids[order], is_waiting[order]
        self._games = np.append(self._games, [plan.games for plan in plans.values()])[order]
        self._table = np.append(self._table, [self._tables.index(table)] * len(plans))[order]
        self._lineups = np.ascontiguousarray(lineups[:, order])
        self._has_rivals = np.count_nonzero(self._lineups, axis=0) > 1

    def remove(self, ids: Collection[int]) -> None:
        self._is_waiting[self._positions(ids)] = False

    def ids_from(self, match_id: int, count: int) -> list[int]:
        start = np.searchsorted(self._ids, match_id)
        return list(map(int, self._ids[start : start + count]))

    def peek(self, usage: Usage, avoid: Set[JobBot], taken: Collection[int]) -> Job | None:
        """Choose the next match. `taken` has the ids of those in play, here or elsewhere."""
        tiers = [_UNAVAILABLE if bot in avoid else usage.tier(bot.owner) for bot in self._bots]
        tier = np.array(tiers, np.uint8)[self._lineups].max(axis=0)
        tier[~self._is_waiting] = tier[self._positions(taken)] = _UNAVAILABLE
        if (lowest := tier.min(initial=_UNAVAILABLE)) == _UNAVAILABLE:
            return None
        is_best = tier == lowest
        if (against_house := np.flatnonzero(is_best & ~self._has_rivals)).size:
            return self._job(against_house[-1])
        best = np.flatnonzero(is_best)
        return self._job(
            self._longest_waiting(best) if self._jump_is_due else self._onward(best, taken)
        )

    def note_started(self, job: Job) -> None:
        """Note that a match has started, even in another process, so as to move away from it."""
        self._started += 1
        self._last_served[[self._indexes[bot] for bot in job.bots]] = self._started
        del self._cursors[-1:]
        if sum(bot != HOUSE for bot in job.bots) > 1:
            self._jump_is_due = False

    def note_ended(self, match_id: int) -> None:
        self.remove([match_id])
        self._cursors.append(match_id)

    def jump_next(self) -> None:
        """Let the entry that has waited longest go next. Before any match, they are all equal."""
        self._jump_is_due = self._started > 0

    def _onward(self, best: NDArray[np.intp], taken: Collection[int]) -> int:
        """The next match along the schedule, unless that would be following another slot."""
        ids = self._ids[best]
        others = np.fromiter(taken, np.int64)
        cursor = self._cursors[-1] if self._cursors else 0
        place = int(np.searchsorted(ids, cursor, side="right"))
        if place == len(best):
            cursor = place = 0
        if not ((cursor < others) & (others < ids[place])).any():
            return int(best[place])
        # Take over the second half of the longest stretch that lies ahead of any slot.
        starts = np.sort(np.searchsorted(ids, others))
        lengths = np.diff(starts, append=starts[0] + len(best))
        longest = lengths.argmax()
        return int(best[(starts[longest] + lengths[longest] // 2) % len(best)])

    def _longest_waiting(self, best: NDArray[np.intp]) -> int:
        """The first match of the entry that has waited longest, or on a tie of the newest."""
        lineups = self._lineups[:, best]
        newest_first = np.flatnonzero(np.bincount(lineups.ravel())[1:])[::-1] + 1
        entry = newest_first[self._last_served[newest_first].argmin()]
        return int(best[(lineups == entry).any(axis=0).argmax()])

    def _job(self, position: int) -> Job:
        seats, needs = self._tables[self._table[position]]
        bots = tuple(self._bots[index] for index in self._lineups[:seats, position])
        return Job(Kind.MATCH, int(self._ids[position]), bots, needs, int(self._games[position]))

    def _index(self, bot: JobBot) -> int:
        if bot not in self._indexes:
            self._indexes[bot] = len(self._bots)
            self._bots.append(bot)
            self._last_served = np.append(self._last_served, 0)
        return self._indexes[bot]

    def _positions(self, ids: Collection[int]) -> NDArray[np.intp]:
        """Of those ids that are here."""
        wanted = np.fromiter(ids, np.int64)
        positions = np.searchsorted(self._ids, wanted)
        inside = positions < len(self._ids)
        found: NDArray[np.intp] = positions[inside][self._ids[positions[inside]] == wanted[inside]]
        return found


def _padded(lineups: NDArray[np.int32], seats: int) -> NDArray[np.int32]:
    return np.vstack([lineups, np.zeros((seats - len(lineups), lineups.shape[1]), np.int32)])
