"""A scratch arena, and timing whole commands against it."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

from referee.common.limits import Limits
from referee.contest.core.arena import Arena
from referee.contest.dispatch.run_tournament import has_workers
from referee.contest.results.export import stored_replays
from referee.contest.store import bots, results, tournaments
from referee.contest.store.tables import Bot, Tournament
from referee.contest.tournaments.options import TournamentOptions
from referee.contest.tournaments.reports import Scoring
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.examples import example
from referee.service.local import LocalService
from scripts.scratch_postgres import ScratchPostgres, find_programs, free_port

ARENA = str(Path(sys.executable).with_name("arena"))


class Row(NamedTuple):
    work: str
    result: str


class Cost(NamedTuple):
    seconds: float
    # The most that the command and its child processes held together. Bots are not among them.
    memory: int
    # How far the machine's available memory fell, which does count the bots and Docker.
    machine_memory: int


@contextmanager
def scratch_arena(url: str | None = None) -> Iterator[Arena]:
    for name in ("ARENA_DATABASE_URL", "ARENA_SANDBOX"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"ARENA_HOME": home} | ({"ARENA_DATABASE_URL": url} if url else {})
        arena = Arena(url)
        # As after a submission, the image exists before anything is timed.
        arena.providers.default().prepare(
            example("greedy"), Limits(), group=arena.stock.image_group
        )
        yield arena
        arena.providers.default().remove_images(arena.stock.image_group)
        arena.database.close()


def field_of(
    arena: Arena, entries: int, games: int, seats: int = 2, scoring: Scoring = "luck"
) -> Tournament:
    """The tournament `main`, with that many copies of `greedy` entered."""
    options = TournamentOptions("main", seats=seats, games=games, scoring=scoring)
    return tournament_of(arena, options, [example("greedy")] * entries)


def tournament_of(arena: Arena, options: TournamentOptions, bundles: list[Bundle]) -> Tournament:
    LocalService(arena).create_tournament(options)
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, 1)
        for number, bundle in enumerate(bundles):
            name = f"bot{number:03}"
            bot = Bot(name=name, key=name, course_id=tournament.course_id)
            version = bots.add_version(session, bot, bundle, ())
            tournaments.enter(session, tournament, version)
        return tournament


def decisions_stored(arena: Arena, tournament: Tournament) -> int:
    with arena.database.read() as session:
        played = results.played(session, tournament)
    if any(match.faults for match in played):
        raise RuntimeError("A bot forfeited, so the figure would not be for whole games.")
    replays = (replay for match in played for replay in stored_replays(arena, tournament, match.id))
    return sum(replay.plays for replay in replays)


def run(*arguments: str) -> Cost:
    started, peak = time.perf_counter(), 0
    available = least_available = psutil.virtual_memory().available
    with psutil.Popen(
        [ARENA, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as command:
        while True:
            try:
                _, errors = command.communicate(timeout=0.5)
                break
            except subprocess.TimeoutExpired:
                least_available = min(least_available, psutil.virtual_memory().available)
                with suppress(psutil.Error):
                    family = [command, *command.children(recursive=True)]
                    peak = max(peak, sum(process.memory_info().rss for process in family))
    if command.returncode:
        raise RuntimeError(errors.decode())
    return Cost(time.perf_counter() - started, peak, available - least_available)


def median_of(times: int, measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(times))


@contextmanager
def served(*options: str) -> Iterator[httpx.Client]:
    port = free_port()
    command = [ARENA, "serve", "--port", str(port), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr or () if "Serving on" in line)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                client.get("/healthz").raise_for_status()
                yield client
        finally:
            server.terminate()


def load(client: httpx.Client, page: str) -> float:
    return client.get(page).raise_for_status().elapsed.total_seconds()


@contextmanager
def working(arena: Arena, jobs: int) -> Iterator[None]:
    with subprocess.Popen([ARENA, "worker", f"--jobs={jobs}"], stderr=subprocess.DEVNULL) as worker:
        try:
            while not has_workers(arena):
                time.sleep(0.2)
            yield
        finally:
            worker.terminate()


@contextmanager
def serving_and_playing(arena: Arena) -> Iterator[httpx.Client]:
    """A server with two jobs, which on PostgreSQL are a worker's."""
    with ExitStack() as stack:
        if arena.database.is_postgres:
            stack.enter_context(working(arena, jobs=2))
        yield stack.enter_context(served("--jobs=2"))


def each_database() -> Iterator[tuple[str, str | None]]:
    """The name and URL of each kind that is installed."""
    yield "SQLite", None
    if programs := find_programs():
        with ScratchPostgres(programs) as server:
            yield "PostgreSQL", server.new_database()
