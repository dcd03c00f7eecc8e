"""What to do when the platform fails: try again, and then tell an outage from one bad job."""

from collections.abc import Callable
from typing import TypeVar

from referee.core.arena import Arena
from referee.errors import PlatformError, Rejected
from referee.match.pool import Cancelled, MatchPool
from referee.store.database import DatabaseFailed

T = TypeVar("T")

_PAUSES = (0.5, 2.0)


class Outage(PlatformError):
    """The database or the daemon is down, so the job is not at fault and no other would work."""


def with_retries(arena: Arena, pool: MatchPool, attempt: Callable[[], T]) -> T:
    pauses = list(_PAUSES)
    while True:
        try:
            return attempt()
        # A stored bot passed its check once, so if it is refused now, the platform has changed.
        except (PlatformError, Rejected, OSError) as error:
            arena.reset_sandbox()
            if not pauses:
                kind = Outage if _is_outage(arena, error) else PlatformError
                raise kind(str(error)) from error
            arena.notify(f"{str(error).splitlines()[0]} Trying again.")
            if pool.closed.wait(pauses.pop(0)):
                raise Cancelled from None


def _is_outage(arena: Arena, error: Exception) -> bool:
    try:
        arena.provider.memory()
    except PlatformError:
        return True
    return isinstance(error, DatabaseFailed | OSError)
