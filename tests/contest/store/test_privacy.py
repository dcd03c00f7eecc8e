"""Other accounts on the machine can read neither seeds nor code."""

import os

import pytest

from referee.common import settings
from referee.common.bugs import save_traceback
from referee.contest.store.database import Database
from referee.service.login import Login
from tests.support.games import create


@pytest.fixture(autouse=True)
def open_folder(home):
    before = os.umask(0o022)
    home.mkdir(0o755)
    yield
    os.umask(before)


def open_to_others(folder):
    return [path.name for path in folder.iterdir() if path.stat().st_mode & 0o077]


def test_nothing_new_is_readable_in_a_folder_that_is(local, home):
    create(local, "ace")
    Login("https://arena.example.org", "a99_x").save()
    save_traceback(ValueError("A secret."))

    assert {"arena.db", "arena.db-wal", "cache"} <= {path.name for path in home.iterdir()}
    assert open_to_others(home) == []


def test_what_an_earlier_release_left_readable_is_closed_at_the_first_look(local, home):
    create(local, "ace")
    for path in home.iterdir():
        path.chmod(0o755)

    later = Database()
    assert later.exists()
    later.close()
    settings.cache()

    assert open_to_others(home) == []
