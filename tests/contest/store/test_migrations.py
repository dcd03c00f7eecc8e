"""A database that 0.1.0 left in the middle of its work, on SQLite and on PostgreSQL."""

import hashlib
import json
import math
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, insert, inspect, select, update

from referee.common.limits import Limits
from referee.contest.core.arena import Arena
from referee.contest.store.database import parse_url
from referee.contest.store.tables import Submission
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from tests.support.rosters import enrol

RELEASED = Path(__file__).parents[2] / "released/0.1.0/arena.db"


@pytest.fixture
def migrated(database_url, home):
    """The released database, with more games due and two uploads waiting."""
    home.mkdir()
    if database_url:
        with psycopg.connect(database_url) as connection:
            connection.execute(RELEASED.with_name("postgres.sql").read_bytes())
    else:
        shutil.copy(RELEASED, home)
    engine, released = create_engine(parse_url(database_url)), MetaData()
    with engine.begin() as connection:
        released.reflect(connection)
        assert ("procrastinate_jobs" in released.tables) == bool(database_url)
        leave_work_undone(connection, released.tables)
    engine.dispose()
    service = LocalService(Arena(database_url, Isolation.NONE))
    with closing(service.arena.database):
        yield service


def leave_work_undone(connection, tables):
    main = tables["tournaments"]
    connection.execute(
        update(main).values(
            closed=None, games_per_lineup=main.c.games_per_lineup + 1, revision=main.c.revision + 1
        )
    )
    digest = connection.execute(select(tables["versions"].c.digest)).scalars().first()
    for id, organiser in ((101, False), (102, True)):
        user = {"id": id, "name": f"user{id}", "key": f"user{id}", "organiser": organiser}
        token_hash = hashlib.sha256(f"a99_{id}".encode()).hexdigest()
        connection.execute(insert(tables["users"]).values(**user, token_hash=token_hash, created=1))
        upload = {"id": id, "user_id": id, "name": f"bot{id}", "digest": digest, "state": "waiting"}
        connection.execute(
            insert(tables["submissions"]).values(**upload, tournament_id=1, created=1)
        )


def test_it_gets_the_tables_of_a_new_database_and_no_others(migrated):
    with migrated.arena.database.read() as session:
        connection = session.connection()
        assert compare_metadata(MigrationContext.configure(connection), Submission.metadata) == []
        assert not any("procrastinate" in name for name in inspect(connection).get_table_names())
        assert [session.get(Submission, id).by_organiser for id in (101, 102)] == [False, True]


def test_it_is_first_backed_up_as_it_was(migrated, home):
    migrated.list_tournaments()
    (backup,) = (home / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
        assert old.execute("SELECT name FROM submissions WHERE id = 102").fetchone() == ("bot102",)


def test_a_tournament_that_was_closed_before_the_upgrade_keeps_its_grades(local, home):
    home.mkdir()
    shutil.copy(RELEASED.parent.with_name("0.2.0") / "arena.db", home)
    before = local.grades("main").students
    assert any(each.team for each in before)

    local.change_team("everyone", [each.user for each in before])

    assert local.grades("main").students == before


def test_its_users_are_matched_to_a_roster_by_name_and_their_tokens_still_work(migrated):
    report, tokens = enrol(migrated, "Name,Email\nUser101,u@example.org\nBo Li,b@example.org")

    assert ([user.name for user in report.updated], list(tokens)) == (["user101"], ["Bo Li"])
    assert [migrated.for_token(f"a99_{id}").me().organiser for id in (101, 102)] == [
        False,
        True,
    ]
    assert migrated.list_submissions("main", "u@example.org", 10).submissions[0].name == "bot101"
    statuses = {each.user: each.status for each in migrated.grades("main").students}
    assert (statuses["user101"], statuses["Bo Li"]) == ("waiting", "never tried")


@pytest.mark.slow
def test_what_waited_is_checked_and_played(migrated, arena, database_url):
    # Fewer lineups.
    migrated.withdraw("main", "random")
    before = migrated.show_tournament("main")
    assert before.progress.waiting

    arena("run", "--here", "--sandbox", "process", ARENA_DATABASE_URL=database_url or "")

    bots = migrated.standings("main").bots
    lineups_each = math.comb(len(bots) - 1, before.seats - 1)
    assert len(bots) == len(before.entries) + 2
    assert {bot.games for bot in bots} == {lineups_each * before.games_per_lineup}


def test_uploads_that_were_set_aside_or_superseded_get_those_states(local, home):
    home.mkdir()
    shutil.copy(RELEASED.parent.with_name("0.2.0") / "arena.db", home)
    skipped = "It was skipped, because a newer upload of the same bot passed its check."
    stored = [
        ("failed", True, "The platform failed."),
        ("failed", False, "The upload was not received."),
        ("rejected", False, skipped),
        ("rejected", False, f'It raised ValueError: ,"reason":"{skipped}'),
    ]
    with closing(sqlite3.connect(home / "arena.db")) as old, old:
        for id, (state, set_aside, reason) in enumerate(stored, start=10):
            outcome = {"id": id, "tournament": "main", "name": "x", "state": state}
            old.execute(
                "INSERT INTO submissions (id, tournament_id, name, state, set_aside, outcome_json, "
                "created, by_organiser, refused, marked_late) "
                "VALUES (?, 1, 'x', ?, ?, ?, 1, 1, 0, 0)",
                (id, state, set_aside, json.dumps(outcome | {"reason": reason}, separators=",:")),
            )

    reports = [local.show_submission(id) for id in range(10, 14)]

    assert [each.state for each in reports] == ["set_aside", "failed", "superseded", "rejected"]
    assert [each.reason for each in reports] == [reason for _, _, reason in stored]
    assert [each.submission for each in local.status().failed_submissions] == [10]


@pytest.mark.parametrize(("games", "per_game"), [(12, 10 / 12), (1000, 0.01)])
def test_a_stored_tournaments_bots_keep_the_ten_seconds_that_each_match_gave(
    local, home, games, per_game
):
    home.mkdir()
    shutil.copy(RELEASED.parent.with_name("0.2.0") / "arena.db", home)
    with closing(sqlite3.connect(home / "arena.db")) as old, old:
        old.execute("UPDATE matches SET games = ?", [games])

    limits = Limits().override(local.show_tournament("main").limits)

    assert (limits.clock_time, limits.clock_increment) == (10, 0.02)
    assert limits.clock_per_game == pytest.approx(per_game)
