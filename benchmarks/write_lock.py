"""How long the write lock is held at a stretch, as another process sees it."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import psycopg

from referee.contest.store.database import Database

_SAMPLE_SECONDS = 0.01
_HOLDER = (
    "SELECT virtualtransaction FROM pg_locks "
    "WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND granted"
)


class LockWatch:
    def __init__(self, database: Database) -> None:
        self.longest = 0.0
        self._database = database
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> "LockWatch":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _watch(self) -> None:
        with (_on_postgres if self._database.is_postgres else _on_sqlite)(self._database) as holder:
            last, since = None, time.monotonic()
            while not self._stop.wait(_SAMPLE_SECONDS):
                current, now = holder(), time.monotonic()
                if last:
                    self.longest = max(self.longest, now - since)
                if current != last or not current:
                    last, since = current, now


@contextmanager
def _on_postgres(database: Database) -> Iterator[Callable[[], object]]:
    url = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
    with psycopg.connect(url, autocommit=True) as connection:
        yield lambda: connection.execute(_HOLDER).fetchone()


@contextmanager
def _on_sqlite(database: Database) -> Iterator[Callable[[], object]]:
    """SQLite does not say who has the lock, so writes that follow each other count as one."""
    with closing(sqlite3.connect(database.location, timeout=0, isolation_level=None)) as connection:

        def is_locked() -> bool:
            try:
                connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
            except sqlite3.OperationalError:
                return True
            return False

        yield is_locked
