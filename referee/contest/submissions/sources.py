"""The code of a submitted version."""

from referee.contest.core.access import Caller
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_version
from referee.contest.store import bots
from referee.play.workbench.lending import Source


def source(arena: Arena, caller: Caller, spec: str) -> Source:
    """NAME@VERSION, or the latest version of NAME. Any user may read a house bot."""
    caller.require_authenticated()
    with arena.database.read() as session:
        version = find_version(session, spec)
        if not version.house:
            caller.require_owner(version.name, version.owner_id)
        return Source(bots.archive(session, version.digest), version.pins.split(), version.owner)
