"""What going through a worker costs, and how many workers one server can feed."""

import math
import pickle
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from arena_sdk import load_rules
from benchmarks.environments import ROOT
from benchmarks.harness import ARENA, Row
from benchmarks.league import THINKER, ScratchArena, scratch_arena
from benchmarks.stand_in_workers import JOBS
from referee.common.limits import Limits
from referee.play.bundle.examples import example
from referee.play.match.pool import MatchPool
from referee.play.match.spec import MatchBot, MatchResult, MatchSpec, Table
from referee.play.models.catalogue import read_luck_model
from referee.play.sandbox.providers import open_provider

_PROGRAMS = Path(ARENA).parent
_CLASS, _GAMES = 200, 12
# What 12 games take if the bots think 1 ms a decision.
_MATCH_SECONDS = 1.0
_SETTLE_SECONDS, _WINDOW_SECONDS = 10, 20


def measure_overhead() -> Iterator[Row]:
    """The two take turns, since the machine's speed drifts."""
    rounds = [[_thinking_league(by_worker) for by_worker in (False, True)] for _ in range(3)]
    if len({checksum for pair in rounds for _, checksum in pair}) != 1:
        raise RuntimeError("The games differ.")
    ratios = [by_worker / in_server for (in_server, _), (by_worker, _) in rounds]
    seconds = statistics.median(in_server for (in_server, _), _ in rounds)
    yield Row("12 bots that think 1 ms, in the server", f"{seconds:.1f} s")
    shown = ", ".join(f"{ratio:.3f}" for ratio in ratios)
    yield Row("The same through a worker", f"{statistics.median(ratios):.2f} as long ({shown})")


def _thinking_league(by_worker: bool) -> tuple[float, str]:
    with scratch_arena(_PROGRAMS) as arena, ExitStack() as stack:
        arena.fill(12, 20, source=THINKER)
        _hold_back(arena)
        if by_worker:
            stack.enter_context(_hub(arena))
            home = {"ARENA_HOME": str(arena.home / "worker")}
            worker = arena.start("worker", "--join=join.json", "--jobs=2", **home)
            stack.enter_context(_running(worker, "has 2 jobs"))
        else:
            stack.enter_context(_running(arena.start("serve", "--port=0", "--jobs=2"), "Serving"))
        started = _release(arena)
        while _done(arena) < 66:
            time.sleep(0.1)
        return time.perf_counter() - started, arena.checksum()


def measure_feeding() -> Iterator[Row]:
    recorded = _record_a_match()
    for workers in (1, 10, 30, 60, 100):
        rate, cores = _feed(recorded, workers, _MATCH_SECONDS)
        busy = rate / (workers * JOBS / _MATCH_SECONDS)
        yield Row(
            f"{workers} stand-ins of {JOBS} jobs, {_MATCH_SECONDS:g} s a match",
            f"{busy:.0%} busy, {rate:,.0f} matches a second, on {cores:.2f} of the server's cores",
        )
    rate, cores = _feed(recorded, 100, _MATCH_SECONDS / 20, matches_each=8)
    yield Row("The same, at 0.05 s a match", f"{rate:,.0f} matches a second, on {cores:.2f} cores")


def _record_a_match() -> MatchResult:
    rules = load_rules("classic")
    prepared = open_provider("process", print).prepare(example("greedy"), Limits())
    table = Table(rules, 2, Limits(), read_luck_model(rules, 2))
    lineup = MatchBot("one", prepared), MatchBot("other", prepared)
    with MatchPool(jobs=1, budget=0) as pool:
        return pool.play(MatchSpec(table, lineup, bytes(32), 1, _GAMES))


def _feed(
    recorded: MatchResult, workers: int, match_seconds: float, matches_each: int = 1
) -> tuple[float, float]:
    """Measure the matches that are stored a second, and the cores that the server uses for it."""
    with scratch_arena(_PROGRAMS) as arena:
        arena.fill(_CLASS, _GAMES * matches_each)
        arena.sql("UPDATE tournaments SET games_per_match = ?", _GAMES)
        enough = 0.8 * math.comb(_CLASS, 2) * matches_each
        _hold_back(arena)
        (arena.home / "match").write_bytes(pickle.dumps(recorded))
        arguments = arena.home / "join.json", arena.home / "match", workers, match_seconds
        command = [sys.executable, "-m", "benchmarks.stand_in_workers", *map(str, arguments)]
        with (
            _hub(arena) as server,
            _running(
                subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True), "Joined"
            ),
        ):
            _release(arena)
            while not _done(arena):
                time.sleep(1)
            time.sleep(_SETTLE_SECONDS)
            first = last = _sample(arena, server)
            # The end of a league, when work runs short, is not what is measured.
            while last[0] < first[0] + _WINDOW_SECONDS and last[1] < enough:
                time.sleep(1)
                last = _sample(arena, server)
    seconds, matches, cpu = (now - then for now, then in zip(last, first, strict=True))
    return matches / seconds, cpu / seconds


def _sample(arena: ScratchArena, server: subprocess.Popen[str]) -> tuple[float, int, float]:
    return time.perf_counter(), _done(arena), sum(psutil.Process(server.pid).cpu_times()[:2])


def _done(arena: ScratchArena) -> int:
    return int(arena.sql("SELECT count(*) FROM matches WHERE state = 'done'")[0][0])


def _hold_back(arena: ScratchArena) -> None:
    """Have the tournament look planned, so that nothing is played until `_release`."""
    arena.sql("UPDATE tournaments SET scheduled_revision = revision")


def _release(arena: ScratchArena) -> float:
    arena.sql("UPDATE tournaments SET scheduled_revision = 0")
    return time.perf_counter()


@contextmanager
def _hub(arena: ScratchArena) -> Iterator[subprocess.Popen[str]]:
    """Run a server that leaves all bots to workers, and write join.json for them."""
    server = arena.start("serve", "--port=0", "--cluster-address=127.0.0.1:0", "--jobs=0")
    with _running(server, "Serving"):
        arena.run("cluster", "invite", "bench", "--output=join.json")
        yield server


@contextmanager
def _running(process: subprocess.Popen[str], when_ready: str) -> Iterator[None]:
    try:
        if not any(when_ready in line for line in process.stdout or ()):
            raise RuntimeError(f"{process.args!r} has ended.")
        yield
    finally:
        process.terminate()
        process.communicate()
