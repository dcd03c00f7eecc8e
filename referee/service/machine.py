"""Upkeep of this machine. It needs no open arena, and no server offers it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from referee.common import settings
from referee.common.file_systems import network_file_system
from referee.play import cache
from referee.service.login import saved_login


def describe_database() -> str:
    """Open this machine's database, and say where it is."""
    from referee.contest.store.database import Database

    with closing(Database(settings.database_url())) as database:
        if database.exists():
            return database.location
        if kind := database.network_file_system:
            return (
                f"{database.location}, which cannot hold an arena, since it is on a network file "
                f"system ({kind}). To hold one, set ARENA_HOME to a folder on this machine's disk."
            )
        return f"{database.location}, which has no arena yet"


def is_organisers_machine() -> bool:
    """Whether other people's bots may be lying about: its arena has users, or it manages one."""
    login = saved_login()
    return bool(login and (login.organiser or login.has_organisers_token)) or _arena_has_users()


def _arena_has_users() -> bool:
    """A quick look, which loads no models and migrates nothing. In doubt, it says yes."""
    path = settings.default_database()
    if text := settings.database_url():
        from referee.contest.store.database import parse_url

        url = parse_url(text)
        if url.get_backend_name() != "sqlite":
            return True
        path = Path(url.database or "")
    if not path.exists():
        return False
    if network_file_system(path):
        return True
    try:
        with closing(sqlite3.connect(path)) as database:
            has_table = database.execute("PRAGMA table_info(users)").fetchall()
            return bool(has_table and database.execute("SELECT 1 FROM users LIMIT 1").fetchall())
    except sqlite3.Error:
        return True


def clear_cache() -> int:
    """Delete all in the cache that is not in use, and return the number of bytes freed."""
    return cache.trim(budget=0) if settings.cache_path().exists() else 0


def remove_unused_images() -> int | None:
    """Remove the arena's unused Docker images. Return how many, or None if there is no daemon."""
    from referee.play.sandbox import daemon, image_removal

    try:
        daemon.sweep()
    except daemon.NoDaemon:
        return None
    return image_removal.remove_all_images()
