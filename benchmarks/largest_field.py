"""The write lock and the front page at 1,000 entries and 499,500 matches, during play."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
from sqlalchemy import text

from benchmarks.harness import (
    Row,
    each_database,
    field_of,
    load,
    scratch_arena,
    serving_and_playing,
)
from benchmarks.write_lock import LockWatch
from referee.contest.core.arena import Arena
from referee.contest.people.roster_file import MAX_ROWS, RosterFile
from referee.contest.store import results
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments import planning
from referee.contest.tournaments.options import TournamentOptions
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import example
from referee.play.ratings.luck import luck_sums
from referee.service.local import LocalService
from referee.service.login import Login
from referee.service.remote import RemoteService
from referee.service.user_import import import_users

_ENTRIES, _GAMES = planning.MAX_ENTRIES, 10


def measure() -> Iterator[Row]:
    for database, url in each_database():
        yield from _measure(database, url)


def _measure(database: str, url: str | None) -> Iterator[Row]:
    with scratch_arena(url) as arena:
        field_of(arena, _ENTRIES, _GAMES)
        token = LocalService(arena).add_user("organiser", organiser=True).token
        with serving_and_playing(arena) as client:
            yield _change(f"{database}: the first plan", arena, client, lambda: None)
        _invent_results(arena)
        with serving_and_playing(arena) as client:
            server = RemoteService(Login(str(client.base_url), token), lambda text: None)
            for name, change in _changes(server).items():
                yield _change(f"{database}: {name}", arena, client, change)


def _changes(server: RemoteService) -> dict[str, Callable[[], object]]:
    new = Bundle({"bot.py": File(example("greedy").files["bot.py"].data + b"# new")}, "new")
    rows = (f"Student {number},student{number}@example.org\n" for number in range(MAX_ROWS))
    roster = RosterFile(data=f"Name,Email\n{''.join(rows)}".encode())
    return {
        "a withdrawal": lambda: server.withdraw("main", "bot500"),
        "the same withdrawal again": lambda: server.withdraw("main", "bot500"),
        "a new entry": lambda: server.wait_for_checks([server.submit("main", Upload("new"), new)])[
            0
        ],
        "another withdrawal": lambda: server.withdraw("main", "bot600"),
        "a rollback": lambda: server.roll_back("main", "bot600"),
        "importing 20,000 users": lambda: import_users(server, roster, lambda *_: None),
        "copying the tournament": lambda: server.create_tournament(
            TournamentOptions("final", copy_of="main")
        ),
    }


def _change(work: str, arena: Arena, client: httpx.Client, change: Callable[[], object]) -> Row:
    """Ask for the front page again and again, from the change until `main` has been planned."""

    def timed_change() -> float:
        started = time.perf_counter()
        change()
        return time.perf_counter() - started

    pages = []
    with LockWatch(arena.database) as lock, ThreadPoolExecutor(1) as thread:
        changing, is_over = thread.submit(timed_change), False
        while not is_over:
            time.sleep(0.2)
            is_over = changing.done() and planning.is_planned(
                LocalService(arena).open_tournament("main")
            )
            pages.append(load(client, "/"))
    result = (
        f"took {changing.result():.2f} s, lock {lock.longest:.2f} s, front page {max(pages):.2f} s"
    )
    return Row(work, result)


def _invent_results(arena: Arena) -> None:
    """Nine matches in ten get a score, and no games or luck. The others are left to play."""
    with arena.database.write() as session:
        finished = "IN (SELECT id FROM matches WHERE state = 'waiting' AND id % 10 > 0)"
        score = f"CASE position WHEN 0 THEN match_id % 7 + 2 ELSE {_GAMES - 2} - match_id % 7 END"
        session.execute(text(f"UPDATE parts SET wins = {score} WHERE match_id {finished}"))
        session.execute(
            text(f"UPDATE matches SET state = 'done', luck_sums = :sums WHERE id {finished}"),
            {"sums": results.pack_sums(luck_sums(np.zeros(1, int), np.zeros((1, 2))))},
        )
