"""Copying an arena's rows from one snapshot: into a backup, or into another database."""

import os
import sqlite3
import tempfile
import time
from pathlib import Path

from sqlalchemy import (
    Connection,
    LargeBinary,
    MetaData,
    NullPool,
    Table,
    create_engine,
    delete,
    exc,
    insert,
    select,
    text,
)

from referee.common import settings
from referee.common.errors import PlatformError
from referee.contest.store import schema
from referee.contest.store.tables import Course, HubNotice

_NOT_COPIED = (HubNotice.__tablename__, "alembic_version")


def write_backup(source: Connection, path: Path) -> None:
    """Make the empty file `path` a SQLite database that can serve as an arena.db.

    It has the tables of the source's own revision, so the release that wrote the source opens it.
    """
    engine = create_engine("sqlite://", creator=lambda: _open_alone(path), poolclass=NullPool)
    try:
        with engine.begin() as target:
            schema.upgrade(target, schema.revision_of(source) or schema.REVISIONS[-1])
            tables = MetaData()
            tables.reflect(target)
            copy_rows(source, target, tables)
        # Only now, so that the rows are not written twice.
        with engine.connect() as target:
            target.exec_driver_sql("PRAGMA journal_mode=WAL")
    except exc.OperationalError as error:
        raise PlatformError(f"The backup failed: {error.orig}") from None


def _open_alone(path: Path) -> sqlite3.Connection:
    """Open a file that nothing else has open, with no locks and no shared memory.

    A backup can then be written to a network file system, which may have neither.
    """
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?vfs=unix-none", uri=True)
    connection.execute("PRAGMA locking_mode=EXCLUSIVE")
    return connection


def back_up_before_migration(source: Connection, revision: str) -> Path:
    """Write a backup into ARENA_HOME/backups, and return its path."""
    folder = settings.private_folder("backups")
    name = f"arena-schema-{revision}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.db"
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
        partial = Path(scratch, name)
        partial.touch(0o600)
        write_backup(source, partial)
        return partial.rename(folder / name)


def lasting_tables(metadata: MetaData) -> list[Table]:
    """List the tables whose rows are worth keeping. Each comes after those that it refers to."""
    return [table for table in metadata.sorted_tables if table.name not in _NOT_COPIED]


def copy_rows(source: Connection, target: Connection, metadata: MetaData) -> dict[str, int]:
    """Fill the target's empty tables. Returns the rows copied, by table."""
    if (courses := metadata.tables.get(Course.__tablename__)) is not None:
        # Even an empty arena has the course main.
        target.execute(delete(courses))
    return {table.name: _copy(table, source, target) for table in lasting_tables(metadata)}


def _copy(table: Table, source: Connection, target: Connection) -> int:
    holds_blobs = any(isinstance(column.type, LargeBinary) for column in table.columns)
    at_once = 1 if table.name == "archives" else 50 if holds_blobs else 5000
    copied = 0
    rows = source.execute(select(table), execution_options={"yield_per": at_once})
    for part in rows.mappings().partitions(at_once):
        target.execute(insert(table), [dict(row) for row in part])
        copied += len(part)
    if "id" in table.columns and copied and target.dialect.name == "postgresql":
        sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
        target.execute(text(f"SELECT setval({sequence}, max(id)) FROM {table.name}"))
    return copied
