"""Which lineups play. Bots are numbers from 0, and a lineup is sorted."""

import itertools
import math
import random
from collections.abc import Collection, Iterable, Iterator, Set

Lineup = tuple[int, ...]

# `verify` holds every export to these two, so they can never change.
AFFORDABLE_LINEUPS = 250
_MIN_MEETINGS = 3


def all_play(bots: int, seats: int) -> bool:
    return seats == 2 or math.comb(bots, seats) <= AFFORDABLE_LINEUPS


def due_meetings(bots: int, seats: int) -> int:
    """Work out in how many lineups each pair must meet, if lineups are sampled."""
    return max(AFFORDABLE_LINEUPS * math.comb(seats, 2) // math.comb(bots, 2), _MIN_MEETINGS)


def lineup_count(bots: int, seats: int) -> int:
    """Count the lineups: exactly if all of them play, and as a lower bound if they are sampled."""
    if all_play(bots, seats):
        return math.comb(bots, seats)
    return math.ceil(due_meetings(bots, seats) * math.comb(bots, 2) / math.comb(seats, 2))


def choose_lineups(bots: int, seats: int, kept: Collection[Lineup] = ()) -> list[Lineup]:
    """List `kept` and any other lineups needed, in order."""
    if all_play(bots, seats):
        lineups: Iterable[Lineup] = itertools.combinations(range(bots), seats)
    else:
        lineups = _cover_pairs(bots, seats, set(kept))
    return sorted(lineups)


def pairs_with(bots: int, chosen: Set[int]) -> list[Lineup]:
    """List the heads-up lineups with any of the chosen bots, in order."""
    pairs = (
        (min(one, other), max(one, other))
        for one in chosen
        for other in range(bots)
        if other not in chosen or one < other
    )
    return sorted(pairs)


def missing_games(
    covered: Iterable[tuple[int, int]], games: int, per_match: int
) -> Iterator[tuple[int, int]]:
    """Yield the gaps that `covered` leaves in games 1 to `games`, as (first game, count)."""
    start = 1
    for first, count in [*sorted(covered), (games + 1, 0)]:
        end = min(first, games + 1)
        for number in range(start, end, per_match):
            yield number, min(per_match, end - number)
        start = max(start, first + count)


def _cover_pairs(bots: int, seats: int, chosen: set[Lineup]) -> set[Lineup]:
    """Seat the bot that lacks most meetings with those it has met least, until none lacks any."""
    import numpy as np

    target, rng = due_meetings(bots, seats), random.Random(0)
    meets = np.eye(bots) * 1e9
    kept = np.array(list(chosen), dtype=int).reshape(-1, seats)
    np.add.at(meets, (kept[:, :, None], kept[:, None, :]), 1)
    lack = np.maximum(target - meets, 0).sum(axis=1)
    while lack.any():
        table = [int(lack.argmax())]
        while len(table) < seats:
            # A meeting past the target costs more than one short of it saves.
            met = meets[table]
            cost = (met + 2 * (met >= target)).sum(axis=0) - lack / (lack.max() + 1)
            table.append(int(cost.argmin()))
        while (lineup := tuple(sorted(table))) in chosen:
            table[2:] = rng.sample([bot for bot in range(bots) if bot not in table[:2]], seats - 2)
        chosen.add(lineup)
        meets[np.ix_(table, table)] += 1
        lack[table] = np.maximum(target - meets[table], 0).sum(axis=1)
    return chosen
