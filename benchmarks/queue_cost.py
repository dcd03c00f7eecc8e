"""What a match costs PostgreSQL, and from that, how many workers one database could feed."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil
import psycopg

from benchmarks.harness import ARENA, Row, field_of, scratch_arena
from referee.core.arena import Arena
from referee.dispatch.run_tournament import has_workers
from referee.store import queue
from referee.tournament import planning
from scripts.scratch_postgres import ScratchPostgres, find_programs

_EMPTY_JOBS = 1000
_MATCHES = 40
_JOBS = 2


class _Cost(NamedTuple):
    seconds: float
    database_cpu: float


def measure() -> Iterator[Row]:
    if not (programs := find_programs()):
        yield Row("The queue", "not measured: PostgreSQL is not installed")
        return
    with ScratchPostgres(programs) as server:
        url = server.new_database()
        with scratch_arena(url) as arena, _worker(arena):
            before = _now(server)
            with arena.database.write() as session:
                for missing in range(-_EMPTY_JOBS, 0):
                    queue.add_matches(session, [missing], even_if_queued=True)
            empty = _drain(arena, server, before, _EMPTY_JOBS)
            yield Row("A job with nothing to play", _describe(empty))

            before = _now(server)
            planning.plan(arena, field_of(arena, 2, 1000 * _MATCHES).id)
            match = _drain(arena, server, before, _MATCHES)
            yield Row("A job of 1,000 games, stored", _describe(match))
            with psycopg.connect(url) as connection:
                query = "SELECT FROM pg_stat_activity WHERE datname = current_database()"
                # Two of them are this process's.
                connections = connection.execute(query).rowcount - 2
    workers = match.seconds / match.database_cpu
    yield Row(f"Connections held by a worker of {_JOBS} jobs", str(connections))
    yield Row("Estimate: such workers for each database core", f"{workers:,.0f}, with trivial bots")


@contextmanager
def _worker(arena: Arena) -> Iterator[None]:
    with subprocess.Popen(
        [ARENA, "worker", f"--jobs={_JOBS}"], stderr=subprocess.DEVNULL
    ) as worker:
        try:
            while not has_workers(arena):
                time.sleep(0.2)
            yield
        finally:
            worker.terminate()


def _now(server: ScratchPostgres) -> _Cost:
    postmaster = psutil.Process(server.pid)
    family = [postmaster, *postmaster.children()]
    return _Cost(time.perf_counter(), sum(sum(process.cpu_times()[:4]) for process in family))


def _drain(arena: Arena, server: ScratchPostgres, before: _Cost, jobs: int) -> _Cost:
    while True:
        time.sleep(0.25)
        with arena.database.read() as session:
            if not queue.has_matches(session):
                return _Cost(
                    *((now - then) / jobs for now, then in zip(_now(server), before, strict=True))
                )


def _describe(cost: _Cost) -> str:
    return (
        f"{1000 * cost.seconds:.1f} ms, and {1000 * cost.database_cpu:.1f} ms of the database's CPU"
    )
