"""What a server on SQLite does between requests: check uploads and play matches."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.dispatch.dispatcher import Dispatcher
from referee.contest.dispatch.retry_policy import Outage, try_sandbox
from referee.contest.dispatch.scope import Scope


@operation(who=Role.LOCAL)
@contextmanager
def in_background(
    arena: Arena, caller: Caller, jobs: int | None, is_crowded: Callable[[], bool]
) -> Iterator[None]:
    """Check uploads and play matches while the block lasts. On PostgreSQL, workers do this.

    It waits out every outage, so that the site stays up. While the site `is_crowded`, the bots
    think on one core fewer.
    """
    if arena.database.is_postgres:
        yield
        return
    try_sandbox(arena)
    stop = threading.Event()
    dispatcher = Dispatcher(arena, Scope(), jobs, should_spare_a_core=is_crowded)
    with dispatcher, ThreadPoolExecutor(1) as thread:
        running = thread.submit(dispatcher.run, stop.is_set, waits_out=(Outage,))
        running.add_done_callback(_stop_server_on_failure)
        arena.wake_dispatcher = dispatcher.wake
        try:
            yield
        finally:
            stop.set()
            running.result()


def _stop_server_on_failure(running: Future[None]) -> None:
    """A server whose dispatcher has died would take uploads and never check them."""
    if running.exception():
        signal.raise_signal(signal.SIGTERM)
