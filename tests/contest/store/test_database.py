import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import create_engine, inspect, text

from referee.common.errors import InputError, PlatformError
from referee.contest.store import matches, results
from referee.contest.store.database import Database, parse_url
from referee.contest.store.tables import WAITING
from referee.contest.tournaments import planning
from tests.support.games import create


def test_a_database_with_another_programs_tables_is_refused_untouched(database_url, home):
    home.mkdir()
    engine = create_engine(parse_url(database_url))
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE users (shoe_size INTEGER)"))
    with pytest.raises(PlatformError, match="already exists"), Database(database_url).write():
        pass
    assert inspect(engine).get_table_names() == ["users"]
    engine.dispose()


def test_several_processes_may_start_at_once_on_an_empty_database(arena, database_url):
    arena.env["ARENA_DATABASE_URL"] = database_url or ""
    started = [arena.start(*words) for n in "abc" for words in (("users", "add", n), ["standings"])]
    assert [process.wait() for process in started] == [0] * 6, [p.said() for p in started]
    assert len(arena.json("users", "list")["users"]) == 3


def test_a_database_from_a_newer_release_is_refused_untouched(on_either, database_url):
    with on_either.arena.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(PlatformError, match="newer release"):
        Database(database_url)
    with on_either.arena.database.read() as session:
        assert session.execute(text("SELECT version_num FROM alembic_version")).scalar() == "9999"


def test_a_match_commits_whole_or_not_at_all_and_only_once(on_either):
    create(on_either, "a", "b", scoring="wins")
    database, cup = on_either.arena.database, on_either.open_tournament("cup")
    planning.plan(on_either.arena, cup.id)

    def commit(wins, then=lambda: None):
        with database.write(shared_lock=True) as session:
            finished = results.FinishedMatch(list(map(results.ParticipantResult, wins)), b"games")
            stored = bool(results.commit(session, {id: finished}, 0))
            session.flush()
            then()
        return stored

    with database.read() as session:
        (id,) = matches.active(session, cup, WAITING)
    with pytest.raises(ZeroDivisionError):
        commit([1, 9], then=lambda: 1 / 0)
    assert [bot.games for bot in on_either.standings("cup").bots] == [0, 0]
    assert (commit([7, 3]), commit([2, 8])) == (True, False)
    assert [bot.wins for bot in on_either.standings("cup").bots] == [7, 3]


def test_both_spellings_of_a_postgres_url_are_accepted():
    assert parse_url("postgres://u:p@host/db") == parse_url("postgresql://u:p@host/db")


@pytest.mark.parametrize("url", ["mysql://u:hunter2@h/d", "postgres://u:hunter2@x@h/d", "hunter2"])
def test_a_bad_url_is_refused_without_repeating_it(url):
    with pytest.raises(InputError) as refusal:
        parse_url(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("command", ["standings", "worker", "serve", "move"])
def test_a_failure_to_connect_never_prints_the_password(arena, postgres, command):
    arena("users", "add", "ada")
    url = postgres.new_database().replace(postgres.password, "hunter2")
    done = arena(command, status=1, ARENA_DATABASE_URL=url)
    assert "password authentication failed" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_a_file_that_is_no_database_is_reported_and_kept(arena, home):
    home.mkdir()
    (home / "arena.db").write_text("my notes " * 100)
    assert "not a database" in arena("standings", status=1).stderr
    assert (home / "arena.db").read_text() == "my notes " * 100


def test_readers_do_not_wait_for_a_writer(local, arena, home):
    create(local, "a", "b")
    with closing(sqlite3.connect(home / "arena.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert len(arena.json("standings", "-t", "cup")["bots"]) == 2


def test_a_url_may_carry_options_with_spaces(postgres):
    url = f"{postgres.new_database()}?options=-c%20statement_timeout%3D60000"
    with closing(Database(url)) as database, database.write() as session:
        assert session.execute(text("SHOW statement_timeout")).scalar() == "1min"
