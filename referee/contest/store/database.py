"""Opening the database, and its transactions."""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, create_engine, event, exc, make_url
from sqlmodel import Session

from referee.common import settings
from referee.common.errors import InputError, Outage, PlatformError, Remedy
from referee.common.extras import require_extra
from referee.common.file_systems import network_file_system
from referee.common.limits import MB
from referee.common.locks import file_lock
from referee.common.text import Notify
from referee.contest.store import schema

_BUSY_SECONDS = 120
_CLOSING_SECONDS = 5
_KEPT_JOURNAL_SIZE = 16 * MB
# An upload must leave this much of the disk free, so that results can still be stored.
_RESERVED_SPACE = 16 * MB
_WRITE_LOCK = 9999
# A frozen process must not hold up the others for longer than this.
_SHARED_LOCK_SECONDS, _EXCLUSIVE_LOCK_SECONDS = 15, 60
_INSUFFICIENT_PRIVILEGE = "42501"
_POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    # Behind PgBouncer, the next transaction may get a connection that lacks a prepared statement.
    "prepare_threshold": None,
    "connect_timeout": 10,
    # These end a connection whose server has silently gone, in half a minute.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    "tcp_user_timeout": 30_000,
}
_EXAMPLE = "postgresql://user:password@host/database or sqlite:///path"


class DatabaseFailed(Outage):
    """A failure to reach, read or write the database."""


def parse_url(text: str | None) -> URL:
    """Parse a database URL. No error message repeats the text, which may hold a password."""
    if text is None:
        return URL.create("sqlite", database=str(settings.default_database()))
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
    require_extra("postgres")
    return url.set(drivername="postgresql+psycopg")


class Database:
    """An arena's database, which the first write creates. Until then, readers see empty tables.

    Writers take one database-wide lock. Readers use snapshots, and never wait.
    """

    def __init__(self, url: str | None = None, notify: Notify = lambda text: None) -> None:
        self._notify = notify
        self.url = parse_url(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        options = _POSTGRES_OPTIONS if self.is_postgres else {"timeout": _BUSY_SECONDS}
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
        self._is_current = False
        self._encoding = "UTF8"
        if self.is_postgres:
            with self._connection() as connection:
                self._encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
        # So that a database that cannot be used is reported at once.
        self.exists()

    @property
    def location(self) -> str:
        """The path or URL, without credentials."""
        url = self.url
        if not self.is_postgres:
            return str(url.database)
        port = f":{url.port}" if url.port else ""
        return f"postgresql://{url.host or ''}{port}/{url.database or ''}"

    @property
    def fingerprint(self) -> str:
        """A short hash of its location, to name what belongs to it on this machine."""
        return hashlib.sha256(self.location.encode()).hexdigest()[:16]

    @property
    def network_file_system(self) -> str | None:
        """The kind of network file system that SQLite's file is on, if it is on one."""
        return None if self.is_postgres else network_file_system(Path(self.location))

    def exists(self) -> bool:
        """Say whether the database holds an arena, and bring its tables up to date if it does."""
        if not self._is_current and (self.is_postgres or os.path.exists(self.location)):
            self._require_local_disk()
            with self._snapshot() as session:
                is_arena = schema.is_arena(session.connection())
                self._is_current = schema.is_current(session.connection(), self.location)
            if is_arena:
                self._keep_private()
                self._create_or_migrate()
        return self._is_current

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open a session on a read-only snapshot."""
        with self._snapshot() if self.exists() else _empty_tables() as session:
            yield session

    @contextmanager
    def write(self, shared_lock: bool = False) -> Iterator[Session]:
        """Open a transaction under the write lock.

        On PostgreSQL, short writes that each touch only their own rows may share the lock.
        """
        self._require_utf8()
        self._create_or_migrate()
        try:
            with self._locked(shared_lock) as session:
                yield session
        except DatabaseFailed:
            # What it wrote before the disk filled up would otherwise stay in the write-ahead log.
            self._checkpoint(wait_seconds=1)
            raise

    def require_space(self, size: int) -> None:
        """Refuse to store `size` bytes if they would fill SQLite's disk. It writes them twice."""
        if not self.is_postgres:
            free = shutil.disk_usage(os.path.dirname(self.location)).free
            if free < 2 * size + _RESERVED_SPACE:
                raise PlatformError(
                    f"The disk of {self.location} is too full to store {size / MB:,.1f} MB: "
                    f"{free // MB:,} MB is free."
                )

    def ping(self) -> None:
        with self.read():
            pass

    def close(self) -> None:
        """Close it, with all commits in SQLite's main file, so that a copy of that is whole."""
        # Only this process's threads are waited for. Another process does the same when it ends.
        is_in_use = self._engine.pool.checkedout()  # type: ignore[attr-defined]
        self._checkpoint(_CLOSING_SECONDS if is_in_use else 0)
        self._engine.dispose()

    def _require_local_disk(self) -> None:
        """Refuse a SQLite file on a network: its write-ahead log needs shared memory and locks."""
        if not (kind := self.network_file_system):
            return
        path = Path(self.location)
        is_in_home = path == settings.default_database()
        setting = "ARENA_HOME" if is_in_home else "ARENA_DATABASE_URL"
        if not path.exists():
            way_out = f"Set {setting} to a place on this machine's own disk."
        else:
            files = f"the folder {path.parent}" if is_in_home else f"all files named {path.name}*"
            way_out = (
                f"It was left as it is. Stop all that uses it, copy {files} to this machine's own "
                f"disk, and set {setting} to the copy."
            )
        raise InputError(
            f"The database at {path} is on a network file system ({kind}), where SQLite can lose "
            f"data.\n{way_out}"
        )

    def _require_utf8(self) -> None:
        """Names and bots' logs may hold any character, and a write must not fail on one."""
        if self._encoding != "UTF8":
            raise InputError(
                f"The database at {self.location} is in {self._encoding}, which cannot hold every "
                "name or log, so nothing is written to it. Make one in UTF-8: "
                "CREATE DATABASE arena ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0",
                *([Remedy.MOVE_ARENA] if self._is_current else []),
            )

    def _checkpoint(self, wait_seconds: int) -> None:
        """Move SQLite's write-ahead log into the main file, and empty it."""
        if self._is_current and not self.is_postgres:
            with suppress(DatabaseFailed), self._connection() as connection:
                connection.detach()
                connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * wait_seconds}")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()

    def _snapshot(self) -> AbstractContextManager[Session]:
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        return self._transaction(snapshot if self.is_postgres else "BEGIN")

    def _locked(self, shared: bool) -> AbstractContextManager[Session]:
        mode, timeout = (
            ("_shared", _SHARED_LOCK_SECONDS) if shared else ("", _EXCLUSIVE_LOCK_SECONDS)
        )
        lock = (
            f"SELECT pg_advisory_xact_lock{mode}({_WRITE_LOCK}), "
            f"set_config('idle_in_transaction_session_timeout', '{timeout}s', true)"
        )
        return self._transaction(lock if self.is_postgres else "BEGIN IMMEDIATE")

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

    def _create_or_migrate(self) -> None:
        if self._is_current:
            return
        self._require_local_disk()
        if not self.is_postgres:
            # This pragma ignores the busy timeout, so processes take turns through a file lock.
            with file_lock(settings.cache() / "database.lock"):
                # SQLite would let everyone read a new file. If this fails, SQLite says why.
                with suppress(OSError):
                    Path(self.location).touch(0o600, exist_ok=False)
                self._keep_private()
                with self._connection() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        try:
            with self._locked(shared=False) as session:
                if not schema.is_current(session.connection(), self.location):
                    self._back_up_old_tables(session.connection())
                    schema.upgrade(session.connection())
        except exc.DBAPIError as error:
            # Such as a database that already has another program's tables.
            raise self._failure(error) from None
        self._is_current = True

    def _back_up_old_tables(self, connection: Connection) -> None:
        from referee.contest.store.backups import back_up_before_migration

        if not (revision := schema.revision_of(connection)):
            return
        try:
            path = back_up_before_migration(connection, revision)
        except (PlatformError, OSError) as error:
            raise PlatformError(
                f"The database at {self.location} is from an earlier release. It was left as it "
                f"is, because no backup could be written to ARENA_HOME first. {error}"
            ) from None
        self._notify(f"Migrating the database to this release. A backup of it is at {path}")

    def _keep_private(self) -> None:
        """It holds the seeds and everyone's code, and its folder may be open to all."""
        for suffix in () if self.is_postgres else ("", "-wal", "-shm"):
            settings.keep_private(Path(os.path.realpath(self.location) + suffix))


@contextmanager
def _empty_tables() -> Iterator[Session]:
    with create_engine("sqlite://", poolclass=NullPool).connect() as connection:
        schema.create_tables(connection)
        with Session(connection) as session:
            yield session


def _is_our_bug(error: Exception) -> bool:
    """Whether a working database refused the statement, as it does for a broken constraint."""
    if isinstance(error, exc.ProgrammingError):
        return getattr(error.orig, "sqlstate", None) != _INSUFFICIENT_PRIVILEGE
    return isinstance(error, exc.IntegrityError | exc.DataError)


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    # Turn off the driver's implicit BEGIN, which comes only at the first write.
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute(f"PRAGMA journal_size_limit={_KEPT_JOURNAL_SIZE}")
