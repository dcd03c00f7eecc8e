"""Reading an arena of 200 bots and 19,900 matches, by command and through the site."""

import random
import statistics
import time
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks.harness import Row, field_of, load, median_of, run, scratch_arena, served
from referee.core.arena import Arena
from referee.dispatch.job import HOUSE, Job, Kind, Task
from referee.dispatch.run_job import run_job
from referee.match.pool import MatchPool
from referee.service.local import LocalService
from referee.store import matches, results
from referee.store.tables import Match, Tournament
from referee.tournament import planning

BOTS, GAMES = 200, 200
_READERS, _SECONDS = 50, 20
_PAGES = (
    "/",
    "/t/main",
    "/t/main/rules",
    "/t/main/enter",
    "/t/main/games",
    "/t/main/bots/bot100",
    "/t/main/bots/bot101?lost=true",
    "/games/12345-67",
    "/status",
)


def measure() -> Iterator[Row]:
    with scratch_arena() as arena:
        _fill(arena)
        seconds = median_of(3, lambda: run("standings").seconds)
        yield Row("arena standings, 200 bots, 19,900 matches", f"{seconds:.2f} s")
        seconds = median_of(3, lambda: run("replay", "12345-67").seconds)
        yield Row("arena replay there", f"{seconds:.2f} s")
        with served() as client:
            for page in _PAGES:
                first, *later = (1000 * load(client, page) for _ in range(6))
                result = f"{first:.0f} ms the first time, then {statistics.median(later):.0f} ms"
                yield Row(f"GET {page}", result)
            LocalService(arena).queue_run("main", 2 * GAMES)
            yield _crowd(client)


def _fill(arena: Arena) -> None:
    """One match is played. The others get a copy of its games and luck."""
    tournament = field_of(arena, BOTS, GAMES)
    planning.plan(arena, tournament.id)
    with MatchPool(jobs=1, budget=0) as pool:
        run_job(arena, pool, Task(Job(Kind.MATCH, 1, (HOUSE, HOUSE))))
    with arena.database.read() as session:
        played = results.record(session, 1), session.get_one(Match, 1).luck_sums
    store_scores(arena, tournament, [played])


def store_scores(
    arena: Arena,
    tournament: Tournament,
    records: Sequence[tuple[bytes, bytes | None]],
    thrown: Container[tuple[int, ...]] = (),
) -> None:
    """Each match gets a random score, and one of the `records` of games with its sums of luck.

    In a lineup that is `thrown`, the first bot wins nothing.
    """
    planning.plan(arena, tournament.id)
    rng = random.Random(0)
    strength = [rng.lognormvariate(0, 0.3) for _ in range(BOTS + 1)]
    with arena.database.write() as session:
        for id, match in matches.active(session, tournament).items():
            one, other = (strength[version] for version in match.lineup)
            wins = sum(rng.random() < one / (one + other) for _ in range(GAMES))
            wins *= match.lineup not in thrown
            results.commit(
                session,
                id,
                [results.ParticipantResult(wins), results.ParticipantResult(GAMES - wins)],
                *records[id % len(records)],
            )
            session.flush()
    arena.database.close()


def _crowd(client: httpx.Client) -> Row:
    """Each reader asks for one page after another, with no pause."""

    def played() -> int:
        return int(client.get("/api/v1/tournaments/main/progress").json()["matches_done"])

    def read(reader: int) -> list[float | None]:
        times: list[float | None] = []
        while time.monotonic() < end:
            try:
                times.append(load(client, _PAGES[(reader + len(times)) % len(_PAGES)]))
            except httpx.HTTPError:
                times.append(None)
        return times

    idle = played()
    while (before := played()) == idle:
        time.sleep(0.5)
    end = time.monotonic() + _SECONDS
    with ThreadPoolExecutor(_READERS) as threads:
        loads = [each for times in threads.map(read, range(_READERS)) for each in times]
    errors, median = loads.count(None), statistics.median(filter(None, loads))
    result = (
        f"{len(loads):,} pages, {errors} errors, median {median:.2f} s, {played() - before} matches"
    )
    return Row(f"{_READERS} readers for {_SECONDS} s during a run", result)
