"""What each release stored still opens whole. The files in these folders never change."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from referee.contest.core.arena import Arena
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/arena.db"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def holds(now, then):
    """Objects may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def lines(text):
    return list(map(json.loads, text.splitlines()))


@pytest.mark.slow
def test_its_database_opens_whole_and_its_bots_still_play(release, arena, home, database_url):
    home.mkdir()
    shutil.copy(release / "arena.db", home)
    if database_url:
        arena("move", database_url)
        arena.env["ARENA_DATABASE_URL"] = database_url

    assert holds(lines(arena("export").stdout), lines((release / "export.jsonl").read_text()))
    assert holds(arena.json("logs", "moody"), json.loads((release / "logs.json").read_text()))
    for file in release.glob("reports/*.json"):
        assert holds(arena.json(*file.stem.split("-")), json.loads(file.read_text())), file.name
    arena("tournament", "create", "again", "--from", "main")
    bots = arena.json("run", "-t", "again", "--here", "--sandbox", "process")["bots"]
    assert all(bot["games"] and (bot["name"] == "moody" or not bot["faults"]) for bot in bots)


def test_all_of_it_becomes_the_course_main_and_its_tokens_work(release, home, database_url):
    home.mkdir()
    shutil.copy(release / "arena.db", home)
    # The tokens themselves were not kept, so its first user gets one as the release stored them.
    token_hash = hashlib.sha256(b"a99_old").hexdigest()
    if database_url:
        with psycopg.connect(database_url) as connection:
            connection.execute((release / "postgres.sql").read_bytes())
    with closing(
        psycopg.connect(database_url) if database_url else sqlite3.connect(home / "arena.db")
    ) as stored:
        stored.execute(
            f"UPDATE users SET token_hash = '{token_hash}', organiser = true WHERE id = 1"
        )
        names = {name for (name,) in stored.execute("SELECT name FROM users")}
        stored.commit()
    service = LocalService(Arena(database_url, Isolation.NONE))

    with closing(service.arena.database):
        organiser = service.for_token("a99_old")
        (course,) = organiser.list_courses().courses
        assert (course.name, course.role, "main" in course.tournaments) == (
            "main",
            "organiser",
            True,
        )
        people = organiser.list_users().users
        assert {user.name for user in people} == names
        assert all(service.make_link(user.person.email, None) for user in people if user.person)
        assert organiser.verify("main", lambda *_: None).ok
        organiser.create_course("spring")
        assert len(service.list_users(course="spring").users) == 1


def test_its_seed_and_its_bots_give_the_very_same_games(release, arena, home):
    def games(text):
        replays = (line for line in lines(text) if "events" in line)
        return {(*r["seats"], *r["versions"], r["number"]): r["events"] for r in replays}

    home.mkdir()
    shutil.copy(release / "arena.db", home)
    arena("tournament", "create", "again", "--from", "main", "--seed", "3")
    arena("run", "-t", "again", "--sandbox", "process")

    again = games(arena("export", "-t", "again").stdout)

    assert len(again) >= 10
    assert again.items() <= games((release / "export.jsonl").read_text()).items()


def test_its_export_verifies_and_replays(release, arena):
    assert arena.json("verify", release / "export.jsonl")["shuffles_checked"]
    assert "wins" in arena("replay", release / "export.jsonl").stdout
