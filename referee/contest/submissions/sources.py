"""The code of a submitted version."""

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_version
from referee.contest.core.operations import operation
from referee.contest.store import bots
from referee.play.workbench.lending import Source


@operation("GET", "/bots/{bot}/source", who=Role.OWNER, media_type="application/zip")
def source(arena: Arena, caller: Caller, bot: str) -> Source:
    """Give the code of NAME@VERSION, or of the latest NAME. Any user may read a house bot."""
    with arena.database.read() as session:
        version = find_version(session, bot)
        if not version.house:
            caller.require_owner(version.name, version.owner_id)
        return Source(bots.archive(session, version.digest), version.pins.split(), version.owner)
