"""Reading an arena of 200 bots and 19,900 matches, by command and through the site."""

import itertools
import random
import statistics
import time
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx

from benchmarks.harness import Row, field_of, median_of, run, scratch_arena, served
from referee.contest.core.arena import Arena
from referee.contest.dispatch.job import Job, Kind, Task
from referee.contest.dispatch.run_job import run_job
from referee.contest.store import matches, results
from referee.contest.store.tables import Bot, Match, Tournament
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments import planning
from referee.play.tasks.executor import LocalExecutor
from referee.service.local import LocalService

BOTS, GAMES = 200, 200
_READERS, _SECONDS, _LOADS = 50, 20, 10
# BOT is the reader's own, and GAME is another game at each load.
PAGES = (
    "/",
    "/t/main",
    "/t/main/rules",
    "/t/main/enter",
    "/t/main/games",
    "/t/main/games?bot=BOT&against=bot150",
    "/t/main/head-to-head",
    "/t/main/bots/BOT",
    "/t/main/bots/bot101?lost=true",
    "/t/main/bots/BOT/logs",
    "/games/GAME",
    "/guide",
    "/status",
)
ORGANISERS_PAGES = (
    "/t/main/console",
    "/t/main/console/users/student7",
    "/t/main/console/record",
    "/t/main/console/downloads",
    "/t/main/console/settings",
)
# Each starts a report in the background, which would slow the other pages.
_SLOW_REPORTS = ("/t/main/bots/BOT/review", "/t/main/present", "/t/main/console/integrity")


class Reader:
    """Someone who is logged in to the site, and owns a bot."""

    def __init__(self, client: httpx.Client, token: str, bot: str) -> None:
        self.client, self.bot = client, bot
        session = client.post("/login", data={"token": token}).cookies["arena_session"]
        self._headers = {"Cookie": f"arena_session={session}"}
        client.cookies.clear()

    def load(self, page: str) -> float:
        game = f"{random.randint(1, 19_900)}-{random.randint(1, GAMES)}"
        address = page.replace("BOT", self.bot).replace("GAME", game)
        response = self.client.get(address, headers=self._headers)
        return response.raise_for_status().elapsed.total_seconds()


def measure() -> Iterator[Row]:
    with scratch_arena() as arena:
        fill(arena)
        tokens, organisers = _enrol(arena)
        seconds = median_of(3, lambda: run("standings").seconds)
        yield Row("arena standings, 200 bots, 19,900 matches", f"{seconds:.2f} s")
        seconds = median_of(3, lambda: run("replay", "12345-67").seconds)
        yield Row("arena replay there", f"{seconds:.2f} s")
        with served() as client:
            readers = [Reader(client, token, f"bot{n:03}") for n, token in enumerate(tokens)]
            organiser = Reader(client, organisers, "bot000")
            visits = dict.fromkeys(PAGES, readers[0]) | dict.fromkeys(ORGANISERS_PAGES, organiser)
            idle = _time_each(visits)
            _start_run(arena, client)
            for page, times in _time_each(visits).items():
                yield Row(f"GET {page}", f"idle: {_spread(idle[page])}; in a run: {_spread(times)}")
            yield _crowd(client, readers[:_READERS])
            for page, times in _time_each(dict.fromkeys(_SLOW_REPORTS, organiser)).items():
                yield Row(f"GET {page}", f"in a run, while it is made: {_spread(times)}")


def _enrol(arena: Arena) -> tuple[list[str], str]:
    """Give each bot an owner and an attempt. Returns their tokens, and an organiser's."""
    service = LocalService(arena)
    tokens = [service.add_user(f"student{number}").token for number in range(BOTS)]
    with arena.database.write() as session:
        for id in range(1, BOTS + 1):
            session.get_one(Bot, id).owner_id = id
    for token in tokens:
        service.for_token(token).record_rejection("main", Upload("draft"), "It has no bot.py.")
    return tokens, service.add_user("organiser", organiser=True).token


def _time_each(visits: dict[str, Reader]) -> dict[str, list[float]]:
    """In rounds, so that each page meets whatever the server does in the background."""
    rounds = [{page: reader.load(page) for page, reader in visits.items()} for _ in range(_LOADS)]
    return {page: [times[page] for times in rounds] for page in visits}


def _spread(times: list[float]) -> str:
    return f"median {1000 * statistics.median(times):3.0f} ms, worst {1000 * max(times):3.0f}"


def fill(arena: Arena) -> None:
    """One match is played. The others get a copy of its games and luck."""
    tournament = field_of(arena, BOTS, GAMES)
    planning.plan(arena, tournament.id)
    with closing(LocalExecutor(arena.stock, 1, arena.notify)) as executor:
        run_job(arena, Task(Job(Kind.MATCH, (1,)), executor.hosts[0]))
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
            one, other = (strength[version % len(strength)] for version in match.lineup)
            wins = sum(rng.random() < one / (one + other) for _ in range(GAMES))
            wins *= match.lineup not in thrown
            scores = [results.ParticipantResult(wins), results.ParticipantResult(GAMES - wins)]
            results.commit(
                session, {id: results.FinishedMatch(scores, *records[id % len(records)])}, 0
            )
    arena.database.close()


def _matches_played(client: httpx.Client) -> int:
    return int(client.get("/api/v1/tournaments/main/progress").json()["matches_done"])


def _start_run(arena: Arena, client: httpx.Client) -> None:
    before = _matches_played(client)
    LocalService(arena).run("main", 2 * GAMES)
    while _matches_played(client) == before:
        time.sleep(0.5)


def _crowd(client: httpx.Client, readers: list[Reader]) -> Row:
    """Each reader is logged in, and asks for one page after another, with no pause."""

    def read(first: int, reader: Reader) -> list[float | None]:
        times: list[float | None] = []
        while time.monotonic() < end:
            try:
                times.append(reader.load(PAGES[(first + len(times)) % len(PAGES)]))
            except httpx.HTTPError:
                times.append(None)
        return times

    before, end = _matches_played(client), time.monotonic() + _SECONDS
    with ThreadPoolExecutor(len(readers)) as threads:
        loads = [each for times in threads.map(read, itertools.count(), readers) for each in times]
    twentieths = statistics.quantiles(filter(None, loads), n=20)
    result = (
        f"{len(loads):,} pages, {loads.count(None)} errors, median {twentieths[9]:.2f} s, "
        f"95% within {twentieths[-1]:.2f} s, {_matches_played(client) - before} matches"
    )
    return Row(f"{len(readers)} readers for {_SECONDS} s during a run", result)
