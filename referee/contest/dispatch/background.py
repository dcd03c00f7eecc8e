"""A dispatcher in a thread of its own, beside a server, a worker or a command that watches."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from referee.common.addresses import Address
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.dispatch.crew import Crew
from referee.contest.dispatch.dispatcher import Dispatcher
from referee.contest.dispatch.election import Rank
from referee.contest.dispatch.scope import Scope
from referee.play.tasks.health import try_sandbox


@operation(who=Role.LOCAL, scope=whole_arena)
@contextmanager
def in_background(
    arena: Arena,
    caller: Caller,
    jobs: int | None,
    is_crowded: Callable[[], bool],
    cluster_address: Address | None = None,
) -> Iterator[None]:
    """Have uploads checked and matches played while the block lasts, as a server does.

    On PostgreSQL only workers run bots. On SQLite this machine does, and while the site
    `is_crowded`, they think on one core fewer.
    """
    if arena.database.is_postgres:
        crew = Crew(arena, 0, Rank.SERVER, cluster_address)
    else:
        if jobs != 0:
            try_sandbox(arena.providers)
        crew = Crew(arena, jobs, address=cluster_address, should_spare_a_core=is_crowded)
    with dispatching(arena, crew):
        yield


@contextmanager
def dispatching(arena: Arena, crew: Crew) -> Iterator[None]:
    """Do every job of the arena while the block lasts, and wait out every outage."""
    stop = threading.Event()
    with Dispatcher(arena, Scope(), crew) as dispatcher, ThreadPoolExecutor(1) as thread:
        running = thread.submit(dispatcher.run, stop.is_set, waits_out_outages=True)
        running.add_done_callback(_stop_process_on_failure)
        arena.wake_dispatcher = dispatcher.wake
        try:
            yield
        finally:
            stop.set()
            running.result()


def _stop_process_on_failure(running: Future[None]) -> None:
    """A server whose dispatcher has died would take uploads and never check them."""
    if running.exception():
        signal.raise_signal(signal.SIGTERM)
