"""Backups that overlap, and the one that comes before a migration."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support.command import ROOT
from tests.support.games import create, play_waiting

RELEASED = ROOT / "tests/released/0.2.0/arena.db"


def contents(path):
    """Each table's rows, with their columns by name."""
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: sorted(
                str(sorted(dict(row).items())) for row in database.execute(f"SELECT * FROM {name}")
            )
            for (name,) in tables
        }


def test_backups_that_overlap_are_each_whole(on_either, tmp_path):
    create(on_either, "a", "b", "c")
    play_waiting(on_either)
    alone, *overlapping = (tmp_path / f"{number}.db" for number in range(13))
    on_either.backup(alone)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: on_either.backup(path), overlapping))

    assert len(contents(alone)["records"]) == 3
    assert all(contents(path) == contents(alone) for path in overlapping)


def test_a_migration_first_writes_the_old_database_and_says_where(arena, home):
    home.mkdir()
    shutil.copy(RELEASED, home)

    said = arena("standings").stderr

    (backup,) = (home / "backups").iterdir()
    assert str(backup) in said
    assert (contents(backup), backup.stat().st_mode & 0o777) == (contents(RELEASED), 0o600)
    assert "backup" not in arena("standings").stderr


def test_nothing_is_migrated_if_that_backup_cannot_be_written(arena, home):
    home.mkdir()
    shutil.copy(RELEASED, home)
    (home / "backups").write_text("In the way.")

    assert "It was left as it is" in arena("standings", status=1).stderr

    assert contents(home / "arena.db") == contents(RELEASED)
