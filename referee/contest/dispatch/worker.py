"""`arena worker`: a dispatcher that lists itself in the database for as long as it lives."""

import os
import socket
from contextlib import suppress

from sqlmodel import Session

from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.text import plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.dispatch.dispatcher import Dispatcher
from referee.contest.dispatch.heartbeat import Heartbeat, lease_seconds
from referee.contest.dispatch.retry_policy import DatabaseOutage, try_sandbox
from referee.contest.dispatch.scope import Scope
from referee.contest.store import workers


@operation(who=Role.LOCAL)
def work(arena: Arena, caller: Caller, jobs: int | None, heartbeat: float) -> None:
    """Do jobs from the queue until SIGTERM or Ctrl-C.

    It waits out a loss of the database. If its own machine fails, it raises `Outage`, and leaves
    its jobs to other workers.
    """
    try_sandbox(arena)
    name = f"{socket.gethostname()}-{os.getpid()}"

    def report_in(session: Session) -> None:
        workers.mark_alive(session, name, dispatcher.jobs, lease_seconds(heartbeat))
        # A container's health check looks at how old this is.
        (settings.cache() / "worker-alive").touch()

    def is_done() -> bool:
        beating.check()
        return False

    with suppress(KeyboardInterrupt), Dispatcher(arena, Scope(), jobs, heartbeat) as dispatcher:
        with arena.database.write(shared_lock=True) as session:
            report_in(session)
        size = plural(dispatcher.jobs, "job")
        beating = Heartbeat(arena.database, heartbeat, report_in)
        try:
            arena.notify(f"Worker {name} has {size}, for {arena.database.location}.")
            dispatcher.run(is_done, waits_out=(DatabaseOutage,))
        finally:
            beating.stop()
            with suppress(PlatformError), arena.database.write(shared_lock=True) as session:
                workers.mark_gone(session, name)
    arena.notify("Stopped. Its unfinished matches go to other workers.")
