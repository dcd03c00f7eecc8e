"""Copy a whole arena into an empty PostgreSQL database."""

import os
from contextlib import closing

from sqlalchemy import Connection, LargeBinary, Table, func, insert, select, text
from sqlmodel import SQLModel

from referee.errors import InputError
from referee.store.database import Database, parse_url
from referee.store.tables import Claim, Worker


def move_arena(source_url: str | None, target_url: str | None) -> dict[str, int]:
    """One transaction. The source is only read. Returns the rows copied, by table."""
    if parse_url(target_url).get_backend_name() != "postgresql":
        raise InputError("An arena can only be moved to PostgreSQL. Give a postgresql:// URL.")
    url = parse_url(source_url)
    if url.get_backend_name() == "sqlite" and not os.path.exists(str(url.database)):
        raise InputError(f"There is no arena at {url.database}. Name one with --from.")
    with closing(Database(source_url)) as source, closing(Database(target_url)) as target:
        return _copy_all(source, target)


def _copy_all(source: Database, target: Database) -> dict[str, int]:
    transient = (Worker.__tablename__, Claim.__tablename__)
    tables = [t for t in SQLModel.metadata.sorted_tables if t.name not in transient]
    with source.read() as reading, target.write() as writing:
        there = writing.connection()
        if any(there.execute(select(func.count()).select_from(t)).scalar() for t in tables):
            raise InputError(f"{target.location} already holds an arena. Give an empty database.")
        return {table.name: _copy(table, reading.connection(), there) for table in tables}


def _copy(table: Table, source: Connection, target: Connection) -> int:
    holds_blobs = any(isinstance(column.type, LargeBinary) for column in table.columns)
    at_once = 1 if table.name == "archives" else 50 if holds_blobs else 5000
    copied = 0
    rows = source.execute(select(table), execution_options={"yield_per": at_once})
    for part in rows.mappings().partitions(at_once):
        target.execute(insert(table), [dict(row) for row in part])
        copied += len(part)
    if "id" in table.columns and copied:
        sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
        target.execute(text(f"SELECT setval({sequence}, max(id)) FROM {table.name}"))
    return copied
