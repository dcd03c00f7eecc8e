"""Reading creates nothing, and says where it looked."""

import json

import pytest
from sqlalchemy import create_engine, inspect
from typer.testing import CliRunner

from referee.cli.main import app
from referee.contest.core.arena import Arena
from referee.contest.dispatch.run_tournament import has_workers
from referee.contest.store.database import parse_url

READERS = [
    "standings",
    "games",
    "logs greedy",
    "verify",
    "status",
    "retry",
    "rules -t main",
    "tournament show",
    "tournament list",
    "users list",
]


@pytest.mark.parametrize("command", READERS)
def test_a_command_names_a_missing_arena_and_does_not_make_it(home, command):
    text, as_json = (CliRunner().invoke(app, f"{command} {flag}") for flag in ("", "--json"))

    assert (text.exit_code, as_json.exit_code) == (0, 0)
    assert text.stdout.strip()
    assert str(home / "arena.db") in text.stderr
    assert isinstance(json.loads(as_json.stdout), dict)
    assert not home.exists()


def test_the_default_tournament_can_still_be_created_after_it_was_read(arena, home):
    arena("users", "add", "ada")
    done = arena("standings", "--json")
    exported = json.loads(arena("export").stdout)

    assert f"{home / 'arena.db'} has no tournament main" in done.stderr
    assert (json.loads(done.stdout)["bots"], exported["seed_hash"]) == ([], "")
    assert arena.json("tournament", "create", "main", "--seats", 3)["seats"] == 3


def test_the_export_of_an_arena_that_is_not_made_yet_can_be_verified(arena, tmp_path):
    (tmp_path / "empty.jsonl").write_text(arena("export").stdout)

    assert arena.json("verify", tmp_path / "empty.jsonl")["ok"]


def test_reading_an_empty_postgres_database_makes_no_tables(arena, postgres):
    arena.env["ARENA_DATABASE_URL"] = url = postgres.new_database()
    for command in ("standings", "status"):
        assert "There is no arena at postgresql://" in arena(command).stderr

    engine = create_engine(parse_url(url))
    assert inspect(engine).get_table_names() == []
    engine.dispose()


def test_an_empty_postgres_database_has_no_workers(postgres):
    empty = Arena(postgres.new_database())

    assert not has_workers(empty)
    empty.database.close()
