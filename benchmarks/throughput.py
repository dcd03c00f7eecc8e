"""Whole `arena run` commands, in containers, against the two baselines."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import baselines
from benchmarks.harness import Row, decisions_stored, field_of, median_of, run, scratch_arena
from referee.limits import MB

_GAMES = 20_000


class _Run(NamedTuple):
    rate: float
    seconds: float
    memory: int
    bytes_per_game: float


def measure() -> Iterator[Row]:
    baseline = median_of(3, baselines.unary_calls_per_second)
    yield Row("Baseline: empty unary gRPC calls", f"{baseline:,.0f} a second")
    limit = median_of(3, baselines.decisions_per_second_with_no_wire)

    def against_baseline(rate: float) -> str:
        return f"{rate:,.0f} decisions a second, {rate / baseline:.0f}× baseline"

    yield Row("Limit: no wire", against_baseline(limit), "100×", limit >= 100 * baseline)

    first = sorted(_play(2, _GAMES) for _ in range(3))[1]
    yield Row(
        f"arena run, {_GAMES:,} games",
        f"{against_baseline(first.rate)}, {first.rate / limit:.2f} of limit",
        "50×, 0.33 of limit",
        first.rate >= max(50 * baseline, limit / 3),
    )
    four = _play(4, _GAMES, seats=4)
    yield Row("The same at 4 seats", against_baseline(four.rate), "30×", four.rate >= 30 * baseline)

    field = _play(30, 200)
    result = f"{field.rate:,.0f} decisions a second, {field.rate / first.rate:.2f} of the first"
    yield Row("30 bots, 200 games a lineup", result, "0.33", field.rate >= first.rate / 3)

    long = _play(2, 10 * _GAMES)
    time, memory = long.seconds / first.seconds, long.memory / first.memory
    result = f"{time:.1f}× the time, {memory:.2f}× the memory ({long.memory / MB:.0f} MB)"
    yield Row("Ten times the games", result, "11×, 1.2×", time <= 11 and memory <= 1.2)
    size = long.bytes_per_game
    yield Row("Database growth", f"{size:.0f} bytes a game", "300", size <= 300)

    seconds = median_of(5, lambda: run("--help").seconds)
    yield Row("arena --help", f"{seconds:.2f} s", "0.3 s", seconds <= 0.3)


def _play(entries: int, games: int, seats: int = 2) -> _Run:
    with scratch_arena() as arena:
        tournament = field_of(arena, entries, games, seats)
        file = Path(arena.database.location)
        # Closing folds the write-ahead log into the file.
        arena.database.close()
        before = file.stat().st_size
        cost = run("run")
        growth = (file.stat().st_size - before) / games
        return _Run(decisions_stored(arena, tournament) / cost.seconds, *cost, growth)
