"""What judging moves adds to playing them, and the table of decisions against the export."""

from collections.abc import Iterator

from benchmarks.harness import Row, decisions_stored, field_of, median_of, run, scratch_arena
from referee.common.limits import MB

_GAMES = 10_000


def measure() -> Iterator[Row]:
    with scratch_arena():
        for games in (400, _GAMES):
            options = ["--games", str(games), "--seed", "1"]
            review = _seconds("review", "hoarder", *options)
            play = _seconds("play", "hoarder", "hoarder", *options)
            yield Row(
                f"arena review, {games:,} games", f"{review:.1f} s, {review / play:.1f}× play"
            )
    for games in (_GAMES, 10 * _GAMES):
        with scratch_arena() as arena:
            tournament = field_of(arena, 2, games)
            run("run")
            table, export = run("export", "--decisions"), run("export")
            rate = decisions_stored(arena, tournament) / table.seconds
            result = f"{rate:,.0f} rows a second, {table.seconds / export.seconds:.1f}× export"
            yield Row(
                f"export --decisions, {games:,} games", f"{result}, {table.memory / MB:.0f} MB"
            )
            seconds = _seconds("games", "--bot", "bot000", "--costliest")
            yield Row(f"games --costliest, {games:,} games", f"{seconds:.1f} s")


def _seconds(*arguments: str) -> float:
    return median_of(3, lambda: run(*arguments).seconds)
