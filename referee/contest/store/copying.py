"""Copy a whole arena into an empty PostgreSQL database."""

from contextlib import closing

from sqlalchemy import func, select
from sqlmodel import SQLModel

from referee.common.errors import InputError
from referee.common.text import Notify
from referee.contest.store.backups import copy_rows, lasting_tables
from referee.contest.store.database import Database, parse_url


def move_arena(source_url: str | None, target_url: str | None, notify: Notify) -> dict[str, int]:
    """Copy an arena in one transaction, only reading the source. Count rows copied, by table."""
    if parse_url(target_url).get_backend_name() != "postgresql":
        raise InputError("An arena can only be moved to PostgreSQL. Give a postgresql:// URL.")
    with (
        closing(Database(source_url, notify)) as source,
        closing(Database(target_url, notify)) as target,
    ):
        if not source.exists():
            raise InputError(
                f"There is no arena at {source.location}. Name another.", field="source"
            )
        with target.write() as writing, source.read() as reading:
            there, tables = writing.connection(), lasting_tables(SQLModel.metadata)
            rows = sum(there.scalar(select(func.count()).select_from(t)) or 0 for t in tables)
            # An empty arena has one, for the course main.
            if rows > 1:
                raise InputError(
                    f"{target.location} already holds an arena. Give an empty database."
                )
            return copy_rows(reading.connection(), there, SQLModel.metadata)
