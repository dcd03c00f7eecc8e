"""Copy a whole arena from one snapshot: into an empty PostgreSQL database, or into a backup."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import (
    URL,
    Connection,
    LargeBinary,
    NullPool,
    Table,
    create_engine,
    exc,
    func,
    insert,
    select,
    text,
)
from sqlmodel import SQLModel

from referee.errors import InputError, PlatformError
from referee.store import schema
from referee.store.database import Database, DatabaseFailed, parse_url
from referee.store.tables import Claim, Worker

_TRANSIENT = (Worker.__tablename__, Claim.__tablename__)
_TABLES = [table for table in SQLModel.metadata.sorted_tables if table.name not in _TRANSIENT]


def move_arena(source_url: str | None, target_url: str | None) -> dict[str, int]:
    """One transaction. The source is only read. Returns the rows copied, by table."""
    if parse_url(target_url).get_backend_name() != "postgresql":
        raise InputError("An arena can only be moved to PostgreSQL. Give a postgresql:// URL.")
    with closing(Database(source_url)) as source, closing(Database(target_url)) as target:
        if not source.exists():
            raise InputError(f"There is no arena at {source.location}. Name one with --from.")
        with target.write() as writing:
            there = writing.connection()
            if any(there.execute(select(func.count()).select_from(t)).scalar() for t in _TABLES):
                raise InputError(
                    f"{target.location} already holds an arena. Give an empty database."
                )
            return _copy_all(source, there)


def write_backup(source: Database, path: Path) -> None:
    """`path` is an empty file. It becomes a SQLite database that can serve as an arena.db."""
    engine = create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool)
    try:
        with engine.begin() as target:
            schema.upgrade(target)
            _copy_all(source, target)
        # Only now, so that the rows are not written twice.
        with engine.connect() as target:
            target.exec_driver_sql("PRAGMA journal_mode=WAL")
    except (exc.OperationalError, DatabaseFailed) as error:
        raise PlatformError(f"The backup failed: {getattr(error, 'orig', error)}") from None


def _copy_all(source: Database, target: Connection) -> dict[str, int]:
    with source.read() as reading:
        return {table.name: _copy(table, reading.connection(), target) for table in _TABLES}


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
