"""What a failure means. This is the only retry policy, for `run`, `serve` and `worker` alike.

A machine tests itself after each failure of a task, and reports an `Outage` if it is broken. Any
other failure of the platform counts against the job. A bug is never retried.
"""

from collections.abc import Callable

from referee.common.errors import Outage, PlatformError
from referee.common.text import Notify

_PAUSES = (0.5, 2.0)


class JobFailed(PlatformError):
    """A failure of one job that kept recurring while the platform worked."""


def with_retries(
    attempt: Callable[[], None], notify: Notify, sleep: Callable[[float], None]
) -> None:
    """Call `attempt` until it works. Raise `JobFailed` or `Outage` once either is seen 3 times."""
    job_pauses, outage_pauses = list(_PAUSES), list(_PAUSES)
    while True:
        try:
            return attempt()
        except (PlatformError, OSError) as error:
            failure = _classify(error)
            pauses = outage_pauses if isinstance(failure, Outage) else job_pauses
            if not pauses:
                raise failure from None
            summary, _, _ = str(error).partition("\n")
            notify(f"{summary} Trying again.")
            sleep(pauses.pop(0))


def _classify(error: PlatformError | OSError) -> Outage | JobFailed:
    if isinstance(error, Outage):
        return error
    # No task reports an OSError, so this is of the dispatcher's own disk.
    return Outage.caused_by(error) if isinstance(error, OSError) else JobFailed.caused_by(error)
