"""Cutting a block from the waiting matches: many among few bots, so that the calls are large."""

import math

import numpy as np
from numpy.typing import NDArray

from referee.contest.dispatch.backlog import NOBODY

# The set of bots grows by this share at a time.
_GROWTH = 0.35
# A match counts this many times more for each of its bots that is in the set already.
_PULL = 8.0


def grow_block(
    lineups: NDArray[np.intp],
    seconds: NDArray[np.float64],
    first_bots: NDArray[np.intp],
    is_live: NDArray[np.bool_],
    may_start: int,
    wanted_seconds: float,
) -> NDArray[np.intp]:
    """Choose matches that take about `wanted_seconds`, and give their columns in playing order.

    `lineups` has a column for each match. From `first_bots`, the set of bots grows by those that
    have most matches with it, of which at most `may_start` are not live.
    """
    never = len(is_live)
    # By bot: when it joined the set.
    rank = np.full(len(is_live), never)
    rank[first_bots] = rank[NOBODY] = 0
    may_start -= int(np.count_nonzero(~is_live[first_bots]))
    is_bot = lineups != NOBODY
    while True:
        is_member = rank[lineups] < never
        is_inside = is_member.all(axis=0)
        if seconds.sum(where=is_inside) >= wanted_seconds:
            break
        members = np.count_nonzero(is_member & is_bot, axis=0)
        pull = np.broadcast_to(_PULL**members * (members > 0), lineups.shape)
        scores = np.bincount(lineups.ravel(), pull.ravel(), len(rank)) * (rank == never)
        best = np.lexsort((~is_live, -scores))[: np.count_nonzero(scores)]
        best = best[is_live[best] | (np.cumsum(~is_live[best]) <= may_start)]
        size = np.count_nonzero(rank < never)
        if not (best := best[: math.ceil(_GROWTH * size)]).size:
            break
        rank[best] = size + np.arange(len(best)) - 1
        may_start -= int(np.count_nonzero(~is_live[best]))
    inside = np.flatnonzero(is_inside)
    inside = inside[rank[lineups[:, inside]].max(axis=0).argsort(kind="stable")]
    chosen: NDArray[np.intp] = inside[
        : np.searchsorted(seconds[inside].cumsum(), wanted_seconds) + 1
    ]
    return chosen
