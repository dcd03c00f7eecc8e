"""Which matches a host should play next, and which it should give back. It does no I/O.

Matches are in one of two lanes, by whether any of their bots is slow, so that slow bots never hold
up quick ones. A bot counts as quick until it has been timed. Within a lane:

1. A newcomer's first matches go ahead of all others, but take at most half of the lane.
2. Of the others, only matches whose heaviest owner is in the lowest tier of usage are considered.
3. A block starts from a match whose bots are live, if there is one.
4. When a new field comes, and now and then, one starts from the entry that has waited longest.
"""

import random
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from referee.common.limits import MB
from referee.contest.dispatch.backlog import NOBODY, Backlog, Positions
from referee.contest.dispatch.first_matches import FIRST_LINEUPS, FirstMatches
from referee.contest.dispatch.job import JobBot
from referee.contest.dispatch.tiling import Room, grow_block
from referee.contest.dispatch.usage import Usage
from referee.play.match.messages import Status
from referee.play.match.pace import SLOW_PACE
from referee.play.match.window import MAX_LIVE_BOTS

# Work is reckoned in seconds of one core. A match counts for no more than this, however long it is.
LONG_MATCH = 10.0
# For each core: the work of a block, and the work in a lane below which it takes another.
_BLOCK_SECONDS = _LANE_SECONDS = LONG_MATCH
# For an owner whose turn it is, a full lane still takes a small block. That goes on up to twice its
# usual work, and this much more.
_SMALL_BLOCK_SECONDS, _EXTRA_SECONDS = 5.0, 4 * LONG_MATCH
# Less work than this is not worth starting bots on another host for.
_LEAST_BLOCK_SECONDS = 2.0
# What the platform itself spends on a decision, and on a match.
_DECISION_COST, _MATCH_COST = 10e-6, 0.002
# A bot's memory until any is measured, and the share of the budget that is left for starting bots.
_USUAL_MEMORY, _STARTING_SHARE = 64 * MB, 0.1
# When the window is full, a block brings in at most this share of it. The other bots stay.
_PASSING_SHARE = 0.25
_MAX_JUMPS_DUE = 4
# For each core: the most first matches in a lane, however short they are.
_MAX_FIRST_MATCHES = 2 * FIRST_LINEUPS


@dataclass(frozen=True)
class HostView:
    """A match host, as the scheduler needs to know it."""

    cores: int
    memory: int
    status: Status
    # By id, each match that it has been given: its games that are done, or None before it begins.
    matches: Mapping[int, float | None]
    # Of the cores of all the hosts.
    share: float = 1.0


@dataclass(frozen=True)
class _Load:
    """A host's matches, with the work that is left in each."""

    positions: Positions
    seconds: NDArray[np.float64]
    is_slow: NDArray[np.bool_]
    # NaN if it has not begun.
    games_done: NDArray[np.float64]


class Scheduler:
    def __init__(self, backlog: Backlog) -> None:
        self.usage = Usage()
        self._backlog = backlog
        # By key: seconds a decision.
        self._paces: dict[str, float] = {}
        # By bot: how many blocks had been chosen when it was last in one.
        self._last_served: dict[int, int] = {}
        self._blocks = self._jumps_due = 0
        self._first_matches = FirstMatches(backlog)
        self._rng = random.Random(0)

    def observe(self, status: Status) -> None:
        """Learn the bots' paces, and charge each owner for the time that their own bots took."""
        self._paces |= {key: bot.pace for key, bot in status.bots.items() if bot.pace is not None}
        for key, owner in self._backlog.bots:
            if owner is not None and (seconds := status.waited.get(key)):
                self.usage.add(owner, seconds)

    def welcome(self, newcomers: Collection[JobBot], rated: Collection[JobBot]) -> None:
        """Let a few waiting matches of each newcomer go first, mostly against `rated` bots."""
        is_rated = np.array([bot in rated for bot in self._backlog.bots])
        is_slow = self._paces_by_bot() > SLOW_PACE
        for index, bot in enumerate(self._backlog.bots):
            if bot in newcomers:
                self._first_matches.choose(index, is_rated, is_slow)

    def jump_next(self, blocks: int = 1) -> None:
        """Let the entries that have waited longest go next. Before any block, all are equal."""
        if self._blocks:
            self._jumps_due = min(self._jumps_due + blocks, _MAX_JUMPS_DUE)

    def next_block(self, host: HostView, taken: Collection[int]) -> list[int]:
        """Choose the ids of a host's next block, if it has room. `taken` are in play anywhere."""
        backlog, paces, load = self._backlog, self._paces_by_bot(), self._load(host)
        tiers = np.array([self.usage.tier(bot.owner) for bot in backlog.bots])
        firsts = self._first_matches.waiting()
        is_first = np.isin(load.positions, [each for own in firsts.values() for each in own])
        for is_slow in (False, True) if paces.max() > SLOW_PACE else (False,):
            in_lane = load.is_slow == is_slow
            seconds = load.seconds.sum(where=in_lane)
            # Quick matches end soon, so only behind slow ones could an owner wait long for a turn.
            heaviest = tiers[backlog.lineups[:, load.positions[in_lane & is_slow]]].max(initial=0)
            first_seconds = load.seconds[in_lane & is_first]
            takes_first = bool(firsts) and _has_room_for_first(host, first_seconds)
            has_room = seconds - first_seconds.sum() < _LANE_SECONDS * host.cores
            is_jump = self._jumps_due > 0
            if seconds >= _most_seconds(host) or not (
                has_room or is_jump or heaviest or takes_first
            ):
                continue
            is_free = backlog.is_waiting & (
                (paces > SLOW_PACE)[backlog.lineups].any(axis=0) == is_slow
            )
            is_free[backlog.positions(taken)] = False
            if not (free := np.flatnonzero(is_free)).size:
                continue
            if takes_first and (block := self._first_block(firsts, is_free, tiers)):
                return block
            tier = tiers[backlog.lineups[:, free]].max(axis=0)
            if has_room or is_jump or tier.min() < heaviest:
                best = free[tier == tier.min()]
                wanted = _BLOCK_SECONDS * host.cores if has_room else _SMALL_BLOCK_SECONDS
                if block := self._block_among(best, host, load, wanted, may_wait=in_lane.any()):
                    return block
        self._jumps_due = 0
        return []

    def surplus(self, host: HostView) -> list[int]:
        """Choose the ids to take back from a host whose bots have turned out slow.

        Those that have not begun go first. Of the rest only long ones go, the least advanced first.
        """
        load, ids = self._load(host), []
        for in_lane in (~load.is_slow, load.is_slow):
            excess = load.seconds.sum(where=in_lane) - _most_seconds(host)
            if excess > _BLOCK_SECONDS * host.cores + LONG_MATCH:
                done = np.nan_to_num(load.games_done, nan=-1)
                may_go = np.flatnonzero(in_lane & ((done < 0) | (load.seconds >= LONG_MATCH)))[::-1]
                may_go = may_go[done[may_go].argsort(kind="stable")]
                going = may_go[: np.searchsorted(load.seconds[may_go].cumsum(), excess) + 1]
                ids += self._backlog.ids[load.positions[going]].tolist()
        return ids

    def _first_block(
        self, firsts: Mapping[int, Positions], is_free: NDArray[np.bool_], tiers: NDArray[np.intp]
    ) -> list[int]:
        """Choose a small block of one newcomer's first matches, if any are free.

        It is for the owner who has used least time, and then for the bot that has most to come.
        """
        free = {bot: own[is_free[own]] for bot, own in firsts.items() if is_free[own].any()}
        if not free:
            return []
        chosen = free[min(free, key=lambda bot: (tiers[bot], -len(free[bot])))]
        count = np.searchsorted(self._seconds(chosen).cumsum(), _SMALL_BLOCK_SECONDS) + 1
        return list(map(int, self._backlog.ids[chosen[:count]]))

    def _block_among(
        self, free: Positions, host: HostView, load: _Load, wanted: float, *, may_wait: np.bool_
    ) -> list[int]:
        """Choose about `wanted` seconds of work among the free matches.

        With `may_wait`, there is no block until the host has the memory for a good one.
        """
        backlog = self._backlog
        is_busy = np.zeros(len(backlog.bots), bool)
        is_busy[backlog.lineups[:, load.positions]] = is_busy[NOBODY] = True
        is_live = is_busy | np.array([bot.key in host.status.bots for bot in backlog.bots])
        seconds = self._seconds(free)
        if host.share < 1:
            # Leave the other hosts their part.
            everything = self._seconds(np.flatnonzero(backlog.is_waiting)).sum()
            wanted = min(wanted, max(0.99 * host.share * everything, _LEAST_BLOCK_SECONDS))
        first = int(np.count_nonzero(~is_live[backlog.lineups[:, free]], axis=0).argmin())
        # Starting a bot costs little beside a long match.
        if is_jump := self._jumps_due > 0 or seconds[first] >= LONG_MATCH:
            first = self._longest_waiting(free)
            self._jumps_due = max(self._jumps_due - 1, 0)
        first_bots = backlog.lineups[:, free[first]]
        is_same_table = backlog.tournaments[free] == backlog.tournaments[free[first]]
        free, seconds = free[is_same_table], seconds[is_same_table]
        if is_jump:
            first_bots = np.union1d(first_bots, self._house_bots(free))

        window = _window(host)
        passing, places = int(_PASSING_SHARE * window), window - int(is_busy[1:].sum())
        if may_wait and not is_jump and places < passing and not is_busy[first_bots].all():
            return []
        starts = window - int(np.count_nonzero(is_live & (backlog.matches_by_bot() > 0)))
        if is_jump or not is_live[first_bots].all():
            starts = max(starts, passing)
        lineups, room = backlog.lineups[:, free], Room(is_busy, is_live, places, starts)
        chosen = grow_block(lineups, seconds, first_bots, room, wanted)
        self._blocks += 1
        self._last_served |= dict.fromkeys(np.unique(lineups[:, chosen]).tolist(), self._blocks)
        return list(map(int, backlog.ids[free[chosen]]))

    def _longest_waiting(self, free: Positions) -> int:
        """Find a match of the entry that has waited longest, or on a tie of the newest.

        It is against house bots if there is one such, and otherwise against anyone.
        """
        lineups = self._backlog.lineups[:, free]
        is_entry = np.array([bot.owner is not None for bot in self._backlog.bots])
        present = np.flatnonzero(np.bincount(lineups.ravel())).tolist()
        entry = min(present, key=lambda b: (not is_entry[b], self._last_served.get(b, 0), -b))
        its_own = np.flatnonzero((lineups == entry).any(axis=0))
        against_house = its_own[np.count_nonzero(is_entry[lineups[:, its_own]], axis=0) == 1]
        return int(self._rng.choice(against_house if against_house.size else its_own))

    def _house_bots(self, free: Positions) -> NDArray[np.intp]:
        present = np.flatnonzero(np.bincount(self._backlog.lineups[:, free].ravel()))
        return present[[self._backlog.bots[bot].owner is None for bot in present]]

    def _paces_by_bot(self) -> NDArray[np.float64]:
        return np.array([self._paces.get(bot.key, 0.0) for bot in self._backlog.bots])

    def _seconds(
        self, positions: Positions, share_left: NDArray[np.float64] | float = 1.0
    ) -> NDArray[np.float64]:
        backlog, costs = self._backlog, self._paces_by_bot() + _DECISION_COST
        costs[NOBODY] = 0
        whole = backlog.decisions[positions] * costs[backlog.lineups[:, positions]].sum(axis=0)
        seconds: NDArray[np.float64] = np.minimum(whole * share_left + _MATCH_COST, LONG_MATCH)
        return seconds

    def _load(self, host: HostView) -> _Load:
        backlog = self._backlog
        positions = backlog.positions(host.matches.keys())
        done = np.array([host.matches[id] for id in backlog.ids[positions].tolist()], float)
        seconds = self._seconds(positions, 1 - np.nan_to_num(done) / backlog.games[positions])
        is_slow = self._paces_by_bot()[backlog.lineups[:, positions]].max(axis=0) > SLOW_PACE
        return _Load(positions, seconds, is_slow, done)


def _most_seconds(host: HostView) -> float:
    return 2 * _LANE_SECONDS * host.cores + _EXTRA_SECONDS


def _has_room_for_first(host: HostView, seconds: NDArray[np.float64]) -> bool:
    """Say whether a lane takes more first matches, given the work left in those that it has."""
    is_under_half = seconds.sum() + _SMALL_BLOCK_SECONDS < _most_seconds(host) / 2
    return bool(is_under_half) and len(seconds) < _MAX_FIRST_MATCHES * host.cores


def _window(host: HostView) -> int:
    """Estimate how many bots fit in a host's memory."""
    measured = [bot.memory for bot in host.status.bots.values() if bot.memory]
    each = sum(measured) / len(measured) if measured else _USUAL_MEMORY
    budget = (1 - _STARTING_SHARE) * (host.status.memory or host.memory)
    return min(int(budget / each), MAX_LIVE_BOTS)
