"""The machines that a dispatcher can give tasks to: its own, and the workers of its hub."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

from referee.common.addresses import Address
from referee.common.errors import MachineFault
from referee.contest.core.arena import Arena
from referee.contest.dispatch.election import Election, Rank
from referee.play.match.pool import check_jobs
from referee.play.tasks.executor import Executor, LocalExecutor
from referee.play.tasks.health import find_fault

_REPAIR_POLL_SECONDS = 2.0


class Crew:
    """The machines that one dispatcher can use: its own, and any workers.

    `jobs` is how many of this machine's cores the bots think on, or None for all.
    With a `rank` or an `address`, this process stands for election as the hub of the workers.
    Only then may `jobs` be 0.
    """

    def __init__(
        self,
        arena: Arena,
        jobs: int | None,
        rank: Rank | None = None,
        address: Address | None = None,
        *,
        should_spare_a_core: Callable[[], bool] = lambda: False,
        few_bots: bool = False,
    ) -> None:
        self.rank = Rank.HAS_ADDRESS if address else rank
        self._arena = arena
        self._should_spare_a_core = should_spare_a_core
        self._local: LocalExecutor | None = None
        self._election: Election | None = None
        self._is_broken = False
        self._closed = threading.Event()
        with ExitStack() as stack:
            if jobs != 0 or not self.rank:
                check_jobs(jobs)
                self._local = LocalExecutor(arena.stock, jobs, arena.notify, few_bots=few_bots)
                stack.callback(self._local.close)
            if self.rank:
                self._election = Election(arena, self.rank, address, runs_bots=jobs != 0)
                stack.callback(self._election.close)
            self._closing = stack.pop_all()

    @property
    def plays_here(self) -> bool:
        return self._local is not None

    @property
    def is_in_charge(self) -> bool:
        """Whether there is any dispatching to do, and not only waiting to become the hub."""
        hub = self._election and self._election.hub()
        return self.plays_here or bool(hub)

    def executors(self) -> list[Executor]:
        """List those that can take a task now."""
        hub = self._election and self._election.hub()
        found: list[Executor] = [*hub.workers] if hub else []
        if self._local and not self._is_broken:
            found.append(self._local)
        return found

    def spare_a_core_if_wanted(self) -> None:
        if self._local and not self._is_broken:
            self._local.spare_a_core(self._should_spare_a_core())

    def do_without_this_machine(self, fault: MachineFault) -> None:
        """Give this machine no more tasks until it works again."""
        if not self._is_broken:
            self._is_broken = True
            self._arena.notify(f"{fault} Waiting for it.")
            threading.Thread(target=self._wait_for_repair, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._closing.close()

    def _wait_for_repair(self) -> None:
        while self._is_broken and not self._closed.wait(_REPAIR_POLL_SECONDS):
            self._is_broken = find_fault(self._arena.stock) is not None
