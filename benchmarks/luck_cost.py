"""What `--scoring luck` adds to a whole `arena run` with trivial bots, in containers."""

import statistics
from collections.abc import Iterator

from benchmarks.harness import Row, field_of, run, scratch_arena
from referee.contest.tournaments.reports import Scoring

_TURNS = 3
# Entries, games a lineup and seats.
_RUNS = [(2, 20_000, 2), (4, 20_000, 4), (6, 6000, 6), (16, 10, 2)]


def measure() -> Iterator[Row]:
    for entries, games, seats in _RUNS:
        turns = [
            [_seconds(entries, games, seats, scoring) for scoring in ("wins", "luck")]
            for _ in range(_TURNS)
        ]
        wins, luck = map(statistics.median, zip(*turns, strict=True))
        result = f"{wins:.1f} s by wins, {luck:.1f} s by luck: {luck / wins - 1:+.0%}"
        yield Row(f"{entries} bots, {seats} seats, {games:,} games a lineup", result)


def _seconds(entries: int, games: int, seats: int, scoring: Scoring) -> float:
    with scratch_arena() as arena:
        field_of(arena, entries, games, seats, scoring)
        return run("run").seconds
