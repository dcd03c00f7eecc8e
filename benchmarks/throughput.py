"""Whole `arena run` commands, in containers, against the baseline."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.baselines import unary_calls_per_second
from benchmarks.harness import Row, decisions_stored, field_of, median_of, run, scratch_arena
from referee.common.limits import MB

_GAMES = 20_000
_FIELD = 30


class _Run(NamedTuple):
    rate: float
    seconds: float
    memory: int
    bytes_per_game: float
    # Calls a second, as the mean of a reading just before the run and one just after it.
    baseline: float

    @property
    def ratio(self) -> float:
        return self.rate / self.baseline

    def __str__(self) -> str:
        speed = f"{self.rate:,.0f} decisions a second"
        return f"{self.seconds:.1f} s, {speed}, {self.ratio:.0f}× baseline of {self.baseline:,.0f}"


def measure() -> Iterator[Row]:
    first = _median_run(2, _GAMES)
    yield Row(f"arena run, {_GAMES:,} games", str(first))
    yield Row("The same at 4 seats", str(_median_run(4, _GAMES, seats=4)))
    yield Row(f"{_FIELD} bots, 200 games a lineup", str(_play(_FIELD, 200)))
    small = _median_run(_FIELD, 10)
    match = small.seconds / math.comb(_FIELD, 2)
    yield Row(f"{_FIELD} bots, 10 games a lineup", str(small))
    yield Row("One of those matches", f"{1000 * match:.0f} ms, {match * small.baseline:.0f} calls")

    long = _play(2, 10 * _GAMES)
    time, memory = long.seconds / first.seconds, long.memory / first.memory
    result = f"{time:.1f}× the time, {memory:.2f}× the memory ({long.memory / MB:.0f} MB)"
    yield Row("Ten times the games", result)
    yield Row("Database growth", f"{long.bytes_per_game:.0f} bytes a game")
    yield Row("arena --help", f"{median_of(5, lambda: run('--help').seconds):.2f} s")


def _median_run(entries: int, games: int, seats: int = 2) -> _Run:
    return sorted((_play(entries, games, seats) for _ in range(3)), key=lambda run: run.ratio)[1]


def _play(entries: int, games: int, seats: int = 2) -> _Run:
    with scratch_arena() as arena:
        tournament = field_of(arena, entries, games, seats, "wins")
        file = Path(arena.database.location)
        # Closing folds the write-ahead log into the file.
        arena.database.close()
        before = file.stat().st_size
        baseline = unary_calls_per_second()
        cost = run("run")
        baseline = (baseline + unary_calls_per_second()) / 2
        growth = (file.stat().st_size - before) / games
        return _Run(decisions_stored(arena, tournament) / cost.seconds, *cost, growth, baseline)
