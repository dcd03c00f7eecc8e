"""Which games a tournament lacks, going by its entries and settings."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from referee.common.text import plural
from referee.contest.results.export import Header
from referee.contest.tournaments import schedule

# Names and versions, sorted.
Lineup: TypeAlias = tuple[tuple[str, int], ...]


class Gap(NamedTuple):
    message: str
    games: int


def is_sampled(header: Header) -> bool:
    return not schedule.all_play(len(header.entries), header.seats)


def extra_games(header: Header) -> int:
    """Count the games between current entries that lie past the games per lineup."""
    entered = {(entry.name, entry.version) for entry in header.entries}
    return sum(
        min(max(match.first + match.games - 1 - header.games_per_lineup, 0), match.games)
        for match in header.matches
        if entered.issuperset(match.lineup)
    )


def gaps(header: Header) -> Iterator[Gap]:
    """Find where due lineups lack any of games 1 to N. If sampled, the listed lineups are due."""
    entries = sorted((entry.name, entry.version) for entry in header.entries)
    entered, played = set(entries), defaultdict[Lineup, list[tuple[int, int]]](list)
    for match in header.matches:
        if entered.issuperset(match.lineup):
            played[tuple(sorted(match.lineup))].append((match.first, match.games))
    due = list(played) if is_sampled(header) else itertools.combinations(entries, header.seats)
    games = header.games_per_lineup
    for lineup in due:
        if missing := list(schedule.missing_games(played.get(lineup, ()), games, games)):
            count = sum(count for _, count in missing)
            lacks = f"{plural(count, 'game')} of {games:,}, from game {missing[0][0]:,} on"
            yield Gap(f"The lineup {_names(lineup)} lacks {lacks}.", count)
    if is_sampled(header):
        yield from _missing_meetings(header, entries, played)


def _missing_meetings(
    header: Header, entries: list[tuple[str, int]], lineups: Iterable[Lineup]
) -> Iterator[Gap]:
    due = schedule.due_meetings(len(entries), header.seats)
    met = Counter(pair for lineup in lineups for pair in itertools.combinations(lineup, 2))
    short = [pair for pair in itertools.combinations(entries, 2) if met[pair] < due]
    if short:
        # The fewest lineups that could make up for them.
        lacking = math.ceil(sum(due - met[pair] for pair in short) / math.comb(header.seats, 2))
        yield Gap(
            f"Each pair must meet in {due} lineups, and {plural(len(short), 'pair')} did not, such "
            f"as {_names(short[0])} with {met[short[0]]}.",
            lacking * header.games_per_lineup,
        )


def _names(lineup: Lineup) -> str:
    return ", ".join(f"{name}@{version}" for name, version in lineup)
