"""Cutting a block from the waiting matches: many among few bots, so that the calls are large."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.contest.dispatch.backlog import NOBODY

# The set of bots grows by this share at a time.
_GROWTH = 0.35
# A match counts this many times more for each of its bots that is in the set already.
_PULL = 8.0


class Room(NamedTuple):
    """How many more bots a block may take in, and which are at hand. The arrays go by bot."""

    # Those that are in a match on the host cost nothing. The other live ones take a place each.
    is_busy: NDArray[np.bool_]
    is_live: NDArray[np.bool_]
    places: int
    # Of those places, how many may go to bots that must be started.
    starts: int

    def take(self, bots: NDArray[np.intp]) -> "Room":
        places, starts = (
            int(np.count_nonzero(~kind[bots])) for kind in (self.is_busy, self.is_live)
        )
        return self._replace(places=self.places - places, starts=self.starts - starts)

    def fitting(self, bots: NDArray[np.intp]) -> NDArray[np.intp]:
        """Leave out those of these bots that there is no room for, after the ones before them."""
        bots = bots[self.is_live[bots] | (np.cumsum(~self.is_live[bots]) <= self.starts)]
        return bots[self.is_busy[bots] | (np.cumsum(~self.is_busy[bots]) <= self.places)]


def grow_block(
    lineups: NDArray[np.intp],
    seconds: NDArray[np.float64],
    first_bots: NDArray[np.intp],
    room: Room,
    wanted_seconds: float,
) -> NDArray[np.intp]:
    """Choose matches that take about `wanted_seconds`, and give their columns in playing order.

    `lineups` has a column for each match. From `first_bots`, the set of bots grows by those that
    have most matches with it. On a tie, a live bot goes first, and then one that is nearly done.
    """
    never = len(room.is_live)
    # By bot: when it joined the set.
    rank = np.full(never, never)
    rank[first_bots] = rank[NOBODY] = 0
    room, matches = room.take(first_bots), np.bincount(lineups.ravel(), minlength=never)
    is_bot = lineups != NOBODY
    while True:
        is_member = rank[lineups] < never
        is_inside = is_member.all(axis=0)
        if seconds.sum(where=is_inside) >= wanted_seconds:
            break
        members = np.count_nonzero(is_member & is_bot, axis=0)
        pull = np.broadcast_to(_PULL**members * (members > 0), lineups.shape)
        scores = np.bincount(lineups.ravel(), pull.ravel(), len(rank)) * (rank == never)
        best = room.fitting(
            np.lexsort((matches, ~room.is_live, -scores))[: np.count_nonzero(scores)]
        )
        size = np.count_nonzero(rank < never)
        if not (best := best[: math.ceil(_GROWTH * size)]).size:
            break
        rank[best] = size + np.arange(len(best)) - 1
        room = room.take(best)
    inside = np.flatnonzero(is_inside)
    inside = inside[rank[lineups[:, inside]].max(axis=0).argsort(kind="stable")]
    chosen: NDArray[np.intp] = inside[
        : np.searchsorted(seconds[inside].cumsum(), wanted_seconds) + 1
    ]
    return chosen
