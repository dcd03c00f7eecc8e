"""Opening the database, and its transactions."""

from __future__ import annotations

import importlib.util
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, exc, make_url
from sqlmodel import Session

from referee import settings
from referee.errors import InputError, PlatformError
from referee.locks import file_lock
from referee.store import schema

_BUSY_SECONDS = 120
_WRITE_LOCK = 9999
# A frozen process must not hold up the others for longer than this.
_SHARED_LOCK_SECONDS, _EXCLUSIVE_LOCK_SECONDS = 15, 60
_INSUFFICIENT_PRIVILEGE = "42501"
_EXAMPLE = "postgresql://user:password@host/database or sqlite:///path"


class DatabaseFailed(PlatformError):
    """The database cannot be reached, read or written."""


def parse_url(text: str | None) -> URL:
    """No message repeats the text, which may hold a password."""
    if text is None:
        return URL.create("sqlite", database=str(settings.home() / "arena.db"))
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise InputError(f"The database's URL cannot be read. Write {_EXAMPLE}.") from None
    kind = url.get_backend_name().lower()
    if kind == "sqlite" and url.database and url.database != ":memory:":
        return URL.create("sqlite", database=str(Path(url.database).expanduser().absolute()))
    if kind not in ("postgres", "postgresql"):
        raise InputError(f"The database's URL must look like {_EXAMPLE}.")
    if "@" in f"{url.host}{url.database}":
        raise InputError("The database's URL has an @ too many. In a password, write it as %40.")
    if not importlib.util.find_spec("psycopg"):
        raise InputError("PostgreSQL needs an extra: pip install 'arena99[postgres]'")
    return url.set(drivername="postgresql+psycopg")


class Database:
    """Writers take one database-wide lock. Readers use snapshots, and never wait."""

    def __init__(self, url: str | None = None) -> None:
        self.url = parse_url(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        options = {"connect_timeout": 10} if self.is_postgres else {"timeout": _BUSY_SECONDS}
        self._engine = create_engine(
            self.url,
            connect_args=options,
            pool_pre_ping=self.is_postgres,
            max_overflow=10 if self.is_postgres else -1,
            pool_timeout=_BUSY_SECONDS,
            hide_parameters=True,
        )
        if not self.is_postgres:
            event.listen(self._engine, "connect", _set_up_sqlite)
        try:
            self._migrate()
        except exc.DBAPIError as error:
            # Such as a database that already has another program's tables.
            raise self._failure(error) from None

    @property
    def location(self) -> str:
        """The path or URL, without credentials."""
        url = self.url
        if not self.is_postgres:
            return str(url.database)
        port = f":{url.port}" if url.port else ""
        return f"postgresql://{url.host or ''}{port}/{url.database or ''}"

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A read-only snapshot."""
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        with self._transaction(snapshot if self.is_postgres else "BEGIN") as session:
            yield session

    @contextmanager
    def write(self, shared_lock: bool = False) -> Iterator[Session]:
        """A transaction under the write lock.

        On PostgreSQL, short writes that each touch only their own rows may share the lock.
        """
        mode, timeout = (
            ("_shared", _SHARED_LOCK_SECONDS) if shared_lock else ("", _EXCLUSIVE_LOCK_SECONDS)
        )
        lock = (
            f"SELECT pg_advisory_xact_lock{mode}({_WRITE_LOCK}), "
            f"set_config('idle_in_transaction_session_timeout', '{timeout}s', true)"
        )
        with self._transaction(lock if self.is_postgres else "BEGIN IMMEDIATE") as session:
            yield session

    def ping(self) -> None:
        with self.read():
            pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[Session]:
        with self._connection() as connection, connection.begin():
            connection.exec_driver_sql(opening)
            with Session(connection, expire_on_commit=False) as session:
                yield session
                session.flush()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if _is_our_bug(error):
                raise
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> DatabaseFailed:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        for secret in filter(None, (self.url.password, self.url.query.get("password"))):
            cause = cause.replace(f'"{secret}"', '"***"')
        return DatabaseFailed(f"The database at {self.location} failed: {cause}")

    def _migrate(self) -> None:
        with self.read() as session:
            if schema.is_current(session.connection(), self.location):
                return
        if not self.is_postgres:
            # This pragma ignores the busy timeout, so processes take turns through a file lock.
            with file_lock(settings.cache() / "database.lock"), self._connection() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with self.write() as session:
            if not schema.is_current(session.connection(), self.location):
                schema.upgrade(session.connection())


def _is_our_bug(error: Exception) -> bool:
    """Whether a working database refused the statement, as it does for a broken constraint."""
    if isinstance(error, exc.ProgrammingError):
        return getattr(error.orig, "sqlstate", None) != _INSUFFICIENT_PRIVILEGE
    return isinstance(error, exc.IntegrityError | exc.DataError)


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    # Turn off the driver's implicit BEGIN, which comes only at the first write.
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys=ON")
