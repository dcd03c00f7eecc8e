"""Which release's tables a database has, and bringing them up to date."""

import threading
from pathlib import Path

from sqlalchemy import Connection, insert, inspect

from referee.common.errors import PlatformError
from referee.contest.membership import MAIN_COURSE
from referee.contest.store.tables import Course

_MIGRATIONS = Path(__file__).with_name("migrations")
# Alembic is slow to import, so the revisions are read off the names of its files.
REVISIONS = sorted(path.name[:4] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
# Alembic keeps its connection in global variables, so two threads would write to each other's.
_ALEMBIC = threading.Lock()


def is_arena(connection: Connection) -> bool:
    return inspect(connection).has_table("alembic_version")


def revision_of(connection: Connection) -> str | None:
    """Read the revision of a database's schema, or give None if it has no arena's tables."""
    if not is_arena(connection):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def is_current(connection: Connection, location: str) -> bool:
    revision = revision_of(connection)
    if revision is not None and revision not in REVISIONS:
        raise PlatformError(
            f"The database at {location} is from a newer release of Arena 99 (schema {revision}). "
            "It was left untouched. Upgrade arena99 to open it."
        )
    return revision == REVISIONS[-1]


def create_tables(connection: Connection) -> None:
    Course.metadata.create_all(connection, checkfirst=False)
    connection.execute(insert(Course).values(name=MAIN_COURSE.name, key=MAIN_COURSE.name))


def upgrade(connection: Connection, revision: str = REVISIONS[-1]) -> None:
    """Bring the tables to a revision. An empty database gets today's tables directly."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _ALEMBIC:
        if is_arena(connection) or revision != REVISIONS[-1]:
            command.upgrade(config, revision)
        else:
            create_tables(connection)
            command.stamp(config, revision)
