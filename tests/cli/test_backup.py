"""Everything is in arena.db, and in a backup."""

import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.command import wait_until
from tests.support.games import create, play_waiting


def games_in_a_copy(arena, file, tmp_path):
    (tmp_path / "restored").mkdir()
    shutil.copy(file, tmp_path / "restored/arena.db")
    report = arena.json("verify", ARENA_HOME=str(tmp_path / "restored"), ARENA_DATABASE_URL="")
    return report["games"]


@pytest.mark.slow
@pytest.mark.parametrize("is_open_elsewhere", [False, True])
def test_the_file_alone_is_whole_after_a_command(arena, local, home, tmp_path, is_open_elsewhere):
    create(local, "a", "b", tournament="main", games=12)
    local.arena.database.close()
    with closing(sqlite3.connect(home / "arena.db")) as other:
        if is_open_elsewhere:
            other.execute("SELECT * FROM users").fetchall()
        arena("run")

        assert games_in_a_copy(arena, home / "arena.db", tmp_path) == 12


@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ("serve", signal.SIGTERM),
        ("serve", signal.SIGHUP),
        ("run", signal.SIGTERM),
        ("run", signal.SIGKILL),
    ],
)
def test_the_file_alone_is_whole_after_a_signal(arena, local, home, tmp_path, command, stop):
    create(local, "a", "b", tournament="main", games=500_000)
    running = (
        arena.serve("--sandbox", "process", "-j", 1)
        if command == "serve"
        else arena.start("run", "-j", 1)
    )
    wait_until(lambda: local.progress("main").games_done)
    local.arena.database.close()

    running.send_signal(stop)

    if stop == signal.SIGKILL:
        running.wait()
        arena("status")
    else:
        assert running.wait(30) == (0 if command == "serve" else 130)
    assert [path.name for path in home.glob("arena.db*")] == ["arena.db"]
    with closing(sqlite3.connect(shutil.copy(home / "arena.db", tmp_path))) as copy:
        assert copy.execute("SELECT count(*) FROM records").fetchone()[0] > 0


def test_a_backup_from_either_database_is_one_private_file_that_opens_as_the_arena(
    arena, on_either, database_url, tmp_path
):
    create(on_either, "a", "b", "c", tournament="main")
    play_waiting(on_either, "main")
    arena.env["ARENA_DATABASE_URL"] = database_url or ""

    with on_either.arena.database.write():
        report = arena.json("backup", "copy.db")

    (file,) = tmp_path.glob("*copy*")
    assert (file.stat().st_size, file.stat().st_mode & 0o777) == (report["bytes"], 0o600)
    restored = {"ARENA_DATABASE_URL": f"sqlite:///{file}"}
    assert arena("export", **restored).stdout == arena("export").stdout
    assert arena.json("run", "--games", 11, **restored)["games"] == 3
    with closing(sqlite3.connect(file)) as opened:
        assert opened.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.slow
def test_a_remote_organiser_backs_up_a_server_that_is_playing(arena, local, tmp_path):
    create(local, *"abcdefgh", tournament="main", games=200)
    token = local.add_user("boss", organiser=True).token
    laptop = {"ARENA_HOME": str(tmp_path / "laptop")}
    server = arena.serve("--sandbox", "process")
    arena("login", server.url, "--token", token, "--organiser", **laptop)
    before = wait_until(lambda: local.progress("main").games_done)

    arena("backup", "copy.db", **laptop)

    server.terminate()
    assert games_in_a_copy(arena, tmp_path / "copy.db", tmp_path) >= before


def test_a_backup_replaces_no_file_and_needs_an_arena(arena, home, tmp_path):
    assert "nothing to back up" in arena("backup", "copy.db", status=2).stderr
    assert list(tmp_path.iterdir()) == []
    arena("users", "add", "ada")

    assert "exists already" in arena("backup", home / "arena.db", status=2).stderr
    assert "Cannot write" in arena("backup", "nowhere/copy.db", status=2).stderr
    assert len(arena.json("users", "list")["users"]) == 1
