"""Which lineups play, and in what order. Bots are numbers from 0, and a lineup is sorted."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence, Set

Lineup = tuple[int, ...]

# `verify` holds every export to these two, so they can never change.
AFFORDABLE_LINEUPS = 250
_MIN_MEETINGS = 3

_OPENING_LINEUPS = 3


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
    """List `kept` and any other lineups needed, ordered so that neighbours share most bots."""
    if all_play(bots, seats):
        lineups: Iterable[Lineup] = itertools.combinations(range(bots), seats)
    else:
        lineups = _cover_pairs(bots, seats, set(kept))
    return _in_order(lineups, bots, seats)


def pairs_with(bots: int, chosen: Set[int]) -> list[Lineup]:
    """List the heads-up lineups with any of the chosen bots, in the order of `choose_lineups`."""
    pairs = (
        (min(one, other), max(one, other))
        for one in chosen
        for other in range(bots)
        if other not in chosen or one < other
    )
    return _in_order(pairs, bots, 2)


def opening(lineups: Sequence[Lineup]) -> set[Lineup]:
    """Choose a few lineups for each bot to play first, with opponents from all over the field."""
    lacking = Counter(dict.fromkeys(itertools.chain.from_iterable(lineups), _OPENING_LINEUPS))
    chosen = set()
    for lineup in random.Random(0).sample(lineups, len(lineups)):
        if not lacking:
            break
        if any(bot in lacking for bot in lineup):
            chosen.add(lineup)
            lacking -= Counter(lineup)
    return chosen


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


def _in_order(lineups: Iterable[Lineup], bots: int, seats: int) -> list[Lineup]:
    spread = [_spread_bits(bot, seats) for bot in range(bots)]
    return sorted(lineups, key=lambda lineup: _place_on_curve(lineup, spread))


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


def _spread_bits(number: int, stride: int) -> int:
    return sum((number >> bit & 1) << bit * stride for bit in range(number.bit_length()))


def _place_on_curve(lineup: Lineup, spread: list[int]) -> int:
    """A Z-order curve has locality at every scale, so it suits any number of warm sandboxes.

    Read as a Gray code, it also changes only one bot at a step.
    """
    place = sum(spread[bot] << position for position, bot in enumerate(lineup))
    shift = 1
    while place >> shift:
        place ^= place >> shift
        shift *= 2
    return place
