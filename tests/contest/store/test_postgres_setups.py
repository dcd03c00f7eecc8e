"""PostgreSQL as departments run it: behind PgBouncer, in another encoding, or a later version."""

from contextlib import ExitStack, closing

import pytest
import yaml
from sqlalchemy import text

from referee.contest.core.arena import Arena
from referee.contest.store.database import Database
from referee.service.local import LocalService
from tests.support.command import ROOT
from tests.support.pgbouncer import through_pgbouncer

NAME = "Łucja 🂡"


def test_a_statement_can_be_repeated_through_pgbouncer(postgres):
    with through_pgbouncer(postgres.new_database()) as url, closing(Database(url)) as database:
        with database.write():
            pass
        # So that the pooler has several connections to hand out in turn.
        with ExitStack() as stack:
            other = stack.enter_context(closing(Database(url)))
            for _ in range(3):
                stack.enter_context(other.read())
        for number in range(50):
            with database.write() as session:
                assert session.execute(text("SELECT :n + 1"), {"n": number}).scalar() == number + 1


def test_any_name_is_stored_whole_whatever_the_clients_encoding(arena, postgres):
    arena.env |= {"ARENA_DATABASE_URL": postgres.new_database(), "PGCLIENTENCODING": "LATIN1"}
    arena("users", "add", NAME)
    assert [user["name"] for user in arena.json("users", "list")["users"]] == [NAME]


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_no_arena_is_made_in_an_encoding_that_lacks_characters(arena, postgres, encoding):
    url = postgres.new_database(encoding)
    said = arena("users", "add", "ada", status=2, ARENA_DATABASE_URL=url).stderr
    assert f"is in {encoding}" in said
    assert "ENCODING 'UTF8'" in said
    with closing(Database(url)) as database:
        assert not database.exists()


def test_an_arena_in_such_an_encoding_can_be_read_and_moved(arena, postgres, monkeypatch):
    old, new = postgres.new_database("LATIN1"), postgres.new_database()
    with monkeypatch.context() as patch, closing((stored := Arena(old)).database):
        patch.setattr(Database, "_require_utf8", lambda self: None)
        LocalService(stored).add_user("Zoë")

    assert "arena move" in arena("users", "add", NAME, status=2, ARENA_DATABASE_URL=old).stderr
    arena("move", new, "--from", old)

    arena.env["ARENA_DATABASE_URL"] = new
    arena("users", "add", NAME)
    assert {user["name"] for user in arena.json("users", "list")["users"]} == {"Zoë", NAME}


def test_compose_tells_any_version_of_the_image_to_keep_its_data_in_the_volume():
    service = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["database"]
    assert f"database:{service['environment']['PGDATA']}" in service["volumes"]
