"""What a failure means. This is the only retry policy, for `run`, `serve` and `worker` alike.

After each failure the platform is tested. If it is broken, no other job would work either, and the
job is not to blame. Any exception that is not the platform's is a bug, and is never retried.
"""

import tempfile
from collections.abc import Callable

from referee.common import settings
from referee.common.errors import ArenaError, PlatformError, Rejected
from referee.common.limits import MB, Limits
from referee.contest.core.arena import Arena
from referee.contest.core.engine_form import NoCompiledEngine
from referee.contest.store.database import DatabaseFailed
from referee.play.bundle.examples import example

_PAUSES = (0.5, 2.0)


class Outage(PlatformError):
    """A failure of the platform that kept recurring, so that no job can run."""


class DatabaseOutage(Outage):
    pass


class JobFailed(PlatformError):
    """A failure of one job that kept recurring while the platform worked."""


def with_retries(arena: Arena, attempt: Callable[[], None], sleep: Callable[[float], None]) -> None:
    """Call `attempt` until it works. Raise `JobFailed` or `Outage` once either is seen 3 times."""
    job_pauses, outage_pauses = list(_PAUSES), list(_PAUSES)
    while True:
        try:
            return attempt()
        # A stored bot was readable once, so if it is refused now, something else has changed.
        except (PlatformError, Rejected, OSError) as error:
            failure = _diagnose(arena, error)
            pauses = outage_pauses if isinstance(failure, Outage) else job_pauses
            if not pauses:
                raise failure from error
            summary, _, _ = str(error).partition("\n")
            arena.notify(f"{summary} Trying again.")
            sleep(pauses.pop(0))


def find_outage(arena: Arena) -> Outage | None:
    """Look for an outage, by trying the database, the disk, and a house bot's sandbox."""
    arena.reset_sandbox()
    try:
        arena.database.ping()
        with tempfile.TemporaryFile(dir=settings.cache()) as file:
            file.write(bytes(MB))
        try_sandbox(arena)
    except DatabaseFailed as error:
        return DatabaseOutage.caused_by(error)
    except (ArenaError, OSError) as error:
        return Outage.caused_by(error)
    return None


def try_sandbox(arena: Arena) -> None:
    for provider in arena.providers.in_use():
        provider.prepare(example("random"), Limits()).start(Limits()).close()


def _diagnose(arena: Arena, error: Exception) -> PlatformError:
    if isinstance(error, DatabaseFailed):
        return DatabaseOutage.caused_by(error)
    if isinstance(error, NoCompiledEngine):
        return Outage.caused_by(error)
    return find_outage(arena) or JobFailed.caused_by(error)
