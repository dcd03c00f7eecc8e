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
from typing import NamedTuple

import httpx
import psutil

from arena_sdk import load_rules
from benchmarks.environments import ROOT
from benchmarks.harness import ARENA, Row, load
from benchmarks.league import THINKER, ScratchArena, scratch_arena
from benchmarks.stand_in_workers import JOBS
from referee.common.limits import Limits
from referee.play.bundle.examples import example
from referee.play.match.pool import MatchPool
from referee.play.match.spec import MatchBot, MatchResult, MatchSpec, Table
from referee.play.models.catalogue import read_luck_model
from referee.play.sandbox.providers import open_provider
from scripts.scratch_postgres import free_port

_PROGRAMS = Path(ARENA).parent
_CLASS, _GAMES = 200, 12
# What 12 games take if the bots think 1 ms a decision.
_MATCH_SECONDS = 1.0
_SETTLE_SECONDS, _WINDOW_SECONDS = 10, 20


class _Fed(NamedTuple):
    matches_per_second: float
    # What the server uses, and how long its page of standings takes meanwhile.
    cores: float
    page_seconds: float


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
    sizes = [(workers, _MATCH_SECONDS, 1) for workers in (1, 10, 30, 60, 100)]
    # The last offers more than any server takes, to find its limit.
    for workers, match_seconds, matches_each in [*sizes, (100, _MATCH_SECONDS / 20, 8)]:
        fed = _feed(recorded, workers, match_seconds, matches_each)
        busy = fed.matches_per_second * match_seconds / (workers * JOBS)
        yield Row(
            f"{workers} stand-ins of {JOBS} jobs, {match_seconds:g} s a match",
            f"{busy:.0%} busy, {fed.matches_per_second:,.0f} matches a second, {fed.cores:.2f} of "
            f"the server's cores, standings in {1000 * fed.page_seconds:.0f} ms",
        )


def _record_a_match() -> MatchResult:
    rules = load_rules("classic")
    prepared = open_provider("process", print).prepare(example("greedy"), Limits())
    table = Table(rules, 2, Limits(), read_luck_model(rules, 2))
    lineup = MatchBot("one", prepared), MatchBot("other", prepared)
    with MatchPool(jobs=1, budget=0) as pool:
        return pool.play(MatchSpec(table, lineup, bytes(32), 1, _GAMES))


def _feed(recorded: MatchResult, workers: int, match_seconds: float, matches_each: int) -> _Fed:
    with scratch_arena(_PROGRAMS) as arena:
        arena.fill(_CLASS, _GAMES * matches_each)
        arena.sql("UPDATE tournaments SET games_per_match = ?", _GAMES)
        enough = 0.8 * math.comb(_CLASS, 2) * matches_each
        _hold_back(arena)
        (arena.home / "match").write_bytes(pickle.dumps(recorded))
        arguments = arena.home / "join.json", arena.home / "match", workers, match_seconds
        command = [sys.executable, "-m", "benchmarks.stand_in_workers", *map(str, arguments)]
        port, pages = free_port(), []
        with (
            _hub(arena, port) as server,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as site,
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
                pages.append(load(site, "/t/main"))
                last = _sample(arena, server)
    seconds, matches, cpu = (now - then for now, then in zip(last, first, strict=True))
    return _Fed(matches / seconds, cpu / seconds, statistics.median(pages))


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
def _hub(arena: ScratchArena, port: int = 0) -> Iterator[subprocess.Popen[str]]:
    """Run a server that leaves all bots to workers, and write join.json for them."""
    server = arena.start("serve", f"--port={port}", "--cluster-address=127.0.0.1:0", "--jobs=0")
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
