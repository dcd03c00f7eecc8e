"""A backup of the whole arena, which holds its secret seeds and everyone's code."""

from pathlib import Path

from referee.common.errors import InputError
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.store.backups import write_backup


@operation(
    "GET",
    "/backup",
    who=Role.ORGANISER_OF_ALL,
    scope=whole_arena,
    media_type="application/vnd.sqlite3",
    is_slow=True,
)
def backup(arena: Arena, caller: Caller, path: Path) -> None:
    """Write the whole arena as one SQLite file, with the secret seeds and everyone's code."""
    if not arena.database.exists():
        raise InputError("There is nothing to back up. Check ARENA_HOME and ARENA_DATABASE_URL.")
    with arena.database.read() as session:
        write_backup(session.connection(), path)
