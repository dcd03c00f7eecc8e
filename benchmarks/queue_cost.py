"""What a match costs PostgreSQL, and from that, how many workers one database could feed."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil
import psycopg

from benchmarks.harness import Row, field_of, scratch_arena, working
from referee.contest.core.arena import Arena
from referee.service.local import LocalService
from scripts.scratch_postgres import ScratchPostgres, find_programs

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
        with scratch_arena(url) as arena, working(arena, _JOBS):
            before = _now(server)
            field_of(arena, 2, 1000 * _MATCHES)
            match = _wait_for_matches(arena, server, before)
            yield Row("A match of 1,000 games, stored", _describe(match))
            with psycopg.connect(url) as connection:
                query = "SELECT FROM pg_stat_activity WHERE datname = current_database()"
                # Two of them are this process's.
                connections = connection.execute(query).rowcount - 2
    workers = match.seconds / match.database_cpu
    yield Row(f"Connections held by a worker of {_JOBS} jobs", str(connections))
    yield Row("Estimate: such workers for each database core", f"{workers:,.0f}, with trivial bots")


def _now(server: ScratchPostgres) -> _Cost:
    postmaster = psutil.Process(server.pid)
    family = [postmaster, *postmaster.children()]
    return _Cost(time.perf_counter(), sum(sum(process.cpu_times()[:4]) for process in family))


def _wait_for_matches(arena: Arena, server: ScratchPostgres, before: _Cost) -> _Cost:
    """The cost of one."""
    while LocalService(arena).progress("main").waiting:
        time.sleep(1)
    after = _now(server)
    return _Cost(*((now - then) / _MATCHES for now, then in zip(after, before, strict=True)))


def _describe(cost: _Cost) -> str:
    return (
        f"{1000 * cost.seconds:.1f} ms, and {1000 * cost.database_cpu:.1f} ms of the database's CPU"
    )
