"""The code of a submitted version."""

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_version, require_code
from referee.contest.core.operations import operation
from referee.contest.store import bots
from referee.play.workbench.lending import Source


@operation("GET", "/bots/{bot}/source", who=Role.READER, media_type="application/zip")
def source(arena: Arena, caller: Caller, bot: str, tournament: str | None = None) -> Source:
    """Give the code of NAME@VERSION, or of the latest NAME. Any user may read a house bot.

    Each course has its own bots' names. A `tournament` says which course is meant.
    """
    with arena.database.read() as session:
        version = find_version(session, caller.course.id, bot)
        if not version.house:
            caller.require_reader(version.name, version.owner_id)
        require_code(version)
        return Source(bots.archive(session, version.digest), version.pins.split(), version.owner)
