"""A home folder on a network file system, played by an entry in the table of mounts."""

import shutil
import sqlite3
import stat
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from referee.common import settings
from referee.common.errors import InputError
from referee.common.file_systems import network_file_system
from referee.contest.store.backups import write_backup
from referee.contest.store.database import Database
from referee.play import cache
from referee.service.machine import clear_cache, describe_database
from tests.support.bots import GREEDY, write_files
from tests.support.command import at_start_up
from tests.support.wheels import add_wheel, install

# What the `mount` fixture does, for a command in another process.
MOUNT = """
import pathlib, types, psutil
from referee.common import settings

mount = types.SimpleNamespace(mountpoint={home!r}, fstype="nfs4")
psutil.disk_partitions = lambda all: [mount]
settings.LOCAL_DISK = pathlib.Path({local_disk!r})
"""


@pytest.fixture
def mount(tmp_path, monkeypatch):
    mounts = psutil.disk_partitions(all=True)
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    (local_disk := tmp_path / "var-tmp").mkdir()
    monkeypatch.setattr(settings, "LOCAL_DISK", local_disk)

    def mount(folder, kind="nfs4"):
        mounts.append(SimpleNamespace(mountpoint=str(folder), fstype=kind))
        network_file_system.cache_clear()

    return mount


def test_a_path_is_on_the_last_and_deepest_mount_that_its_links_lead_to(mount, tmp_path):
    for folder, kind in (("a", "autofs"), ("a", "smbfs"), ("a/b", "ext4"), ("c", "fuse.sshfs")):
        mount(tmp_path / folder, kind)
    (tmp_path / "link").symlink_to("a")

    found = [network_file_system(tmp_path / path) for path in ("link/x", "a/b/x", "ab", "c/x/y")]
    assert found == ["smbfs", None, None, "fuse.sshfs"]


def test_no_database_is_made_there_but_commands_that_need_none_go_on(mount, home):
    mount(home)
    with closing(Database()) as database:
        database.ping()
        with pytest.raises(InputError, match=r"(?s)\(nfs4\).*Set ARENA_HOME"), database.write():
            pass
    assert "cannot hold an arena" in describe_database()
    assert not home.exists()


def test_an_author_plays_there_and_an_organiser_is_told_the_way_out(arena, home, tmp_path):
    arena.env |= at_start_up(tmp_path, MOUNT.format(home=str(home), local_disk=str(tmp_path)))
    write_files(tmp_path, {"mine.py": GREEDY})

    played = arena.json("play", "mine.py", "random", "--games", 2)

    assert [bot["faults"] for bot in played["bots"]] == [{}, {}]
    assert "Set ARENA_HOME" in arena("tournament", "create", "main", status=2).stderr
    assert list(home.rglob("*")) == []


def test_an_arena_that_is_there_is_left_alone_and_opens_once_it_is_copied(
    mount, home, tmp_path, monkeypatch
):
    with closing(Database()) as database, database.write():
        pass
    before = (home / "arena.db").read_bytes()
    mount(home)

    with pytest.raises(InputError, match=f"copy the folder {home} to .* set ARENA_HOME"):
        Database()
    with pytest.raises(InputError, match=r"copy all files named b\.db\* .* ARENA_DATABASE_URL"):
        Database(f"sqlite:///{shutil.copy(home / 'arena.db', home / 'b.db')}")

    assert (home / "arena.db").read_bytes() == before
    monkeypatch.setenv("ARENA_HOME", str(shutil.copytree(home, tmp_path / "copy")))
    with closing(Database()) as database:
        assert database.exists()


def test_a_backup_is_written_with_no_locks(local, tmp_path):
    (path := tmp_path / "50% ?#.db").touch()
    # This stands for a file system that refuses every lock.
    with closing(sqlite3.connect(path)) as other, local.arena.database.read() as session:
        other.execute("PRAGMA journal_mode=OFF")
        other.execute("BEGIN EXCLUSIVE")
        write_backup(session.connection(), path)
    with closing(Database(f"sqlite:///{path.rename(tmp_path / 'arena.db')}")) as restored:
        assert restored.exists()


def test_the_cache_goes_to_a_private_folder_on_the_local_disk(mount, home, index):
    mount(home)
    add_wheel(index, "cards", "1.0", {"cards.py": ""})

    [wheel] = install(["cards"]).folders

    assert wheel.parent.parent == settings.LOCAL_DISK
    assert stat.S_IMODE(wheel.parent.stat().st_mode) == 0o700
    assert (clear_cache() > 0, wheel.exists(), home.exists()) == (True, False, False)


def test_a_cache_that_someone_else_has_put_there_is_refused(mount, home, tmp_path):
    mount(home)
    settings.cache_path().symlink_to(tmp_path)
    with pytest.raises(InputError, match="not a folder of yours"):
        settings.cache()


def test_wheels_are_fetched_again_after_the_system_has_deleted_old_files(mount, home, index):
    mount(home)
    add_wheel(index, "cards", "1.0", {"cards.py": ""})
    [wheel] = install(["cards"]).folders
    assert install(["cards"]).fetched == ()

    for old in (settings.cache() / cache._OLDEST, wheel / "cards.py"):
        old.unlink()

    assert install(["cards"]).fetched == (wheel,)
    assert (wheel / "cards.py").exists()
