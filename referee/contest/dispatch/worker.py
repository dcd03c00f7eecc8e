"""`arena worker` with a database's URL. It finds the hub there, or stands in for one."""

from contextlib import suppress

from referee.common.errors import PlatformError
from referee.common.extras import require_extra
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.dispatch.background import dispatching
from referee.contest.dispatch.crew import Crew
from referee.contest.dispatch.election import Rank
from referee.contest.dispatch.hub_notice import FoundHub, find_hub


@operation(who=Role.LOCAL, scope=whole_arena)
def work(arena: Arena, caller: Caller, jobs: int | None) -> None:
    """Do the hub's tasks until SIGTERM or Ctrl-C, or until this machine cannot run bots."""
    require_extra("cluster")
    from referee.cluster.membership import Destination
    from referee.cluster.worker import Worker, describe_wait

    hub: FoundHub | None = None

    def find() -> Destination | None:
        nonlocal hub
        # While the database is down, the hub stays where it was.
        with suppress(PlatformError):
            hub = find_hub(arena)
        return Destination(hub.address, hub.identity.certificate, hub.identity) if hub else None

    def explain(error: OSError) -> str:
        assert hub
        if hub.is_on_this_machine or hub.notice.address:
            return describe_wait(hub.address, error)
        return (
            f"The hub is on {hub.notice.hostname}, and takes only workers on that machine. Start "
            "`arena serve` or `arena run` with --cluster-address HOST:PORT. Waiting for that."
        )

    worker = Worker(arena.providers, jobs, arena.notify)
    with dispatching(arena, Crew(arena, 0, Rank.WORKER)):
        worker.work(find, explain)
