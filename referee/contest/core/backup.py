"""A backup of the whole arena, which holds its secret seeds and everyone's code."""

from pathlib import Path

from referee.common.errors import InputError
from referee.contest.core.access import Caller
from referee.contest.core.arena import Arena
from referee.contest.store.backups import write_backup


def back_up(arena: Arena, caller: Caller, path: Path) -> None:
    caller.require_organiser()
    if not arena.database.exists():
        raise InputError("There is nothing to back up. Check ARENA_HOME and ARENA_DATABASE_URL.")
    with arena.database.read() as session:
        write_backup(session.connection(), path)
