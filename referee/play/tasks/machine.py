"""The side of a task where the bots run: in the dispatcher's own process, or in a worker."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from referee.common import settings
from referee.common.bugs import Bug
from referee.common.errors import Outage, PlatformError, Rejected
from referee.common.text import Notify
from referee.play.match.pool import Cancelled, MatchPool, memory_budget
from referee.play.tasks.block import BlockTask
from referee.play.tasks.check import check_upload
from referee.play.tasks.health import find_fault
from referee.play.tasks.messages import (
    CancelTask,
    CheckOrder,
    CheckResult,
    Finished,
    HostSize,
    HostStatus,
    Order,
    Played,
    Report,
    Signal,
)
from referee.play.tasks.stock import BotStock

STATUS_SECONDS = 0.1
_CLEAN_UP_SECONDS = 15
# A thread that is making an image cannot be interrupted, and is left behind.
_JOIN_SECONDS = 5.0


class _Signals:
    """What a task has been told since it was ordered."""

    def __init__(self) -> None:
        self.dropped: set[int] = set()
        self.is_cancelled = False


class Machine:
    """It does any number of tasks at once, each in the thread that calls `do`."""

    def __init__(
        self,
        stock: BotStock,
        jobs: int | None,
        report: Callable[[Report], None],
        notify: Notify,
        *,
        few_bots: bool = False,
    ) -> None:
        budget = min(map(memory_budget, stock.providers.in_use()))
        self.pool = MatchPool(jobs or settings.cores(), budget, few_bots=few_bots)
        self.sizes = [HostSize(host.cores, host.memory) for host in self.pool.hosts]
        self._stock = stock
        self._report = report
        self._notify = notify
        # By task. A signal may come before its task does.
        self._signals: dict[int, _Signals] = {}
        self._running: set[int] = set()
        self._closed = threading.Event()

    def start(self) -> None:
        """Begin to report the hosts' statuses, and to tidy up."""
        # It loads while the first bots are prepared.
        self.pool.hosts[0].start()
        for chore in (self._report_statuses, self._keep_clean):
            threading.Thread(target=chore, daemon=True).start()

    def do(self, task: int, order: Order) -> None:
        """Do a task, and report how it ended. This never raises."""
        outcome: CheckResult | Exception | None
        self._running.add(task)
        try:
            outcome = self._attempt(task, order)
        except Exception as error:
            outcome = self._diagnose(error)
        self._running.remove(task)
        self._signals.pop(task, None)
        self._report(Finished(task, outcome))

    def signal(self, signal: Signal) -> None:
        signals = self._signals.setdefault(signal.task, _Signals())
        if isinstance(signal, CancelTask):
            signals.is_cancelled = True
        else:
            signals.dropped.update(signal.ids)

    def close(self) -> None:
        """Abandon all tasks, and wait until their sandboxes have gone."""
        self._closed.set()
        self.pool.close()
        give_up = time.monotonic() + _JOIN_SECONDS
        while self._running and time.monotonic() < give_up:
            time.sleep(0.01)

    def _attempt(self, task: int, order: Order) -> CheckResult | None:
        signals = self._signals.setdefault(task, _Signals())

        def tick() -> None:
            if signals.is_cancelled or self._closed.is_set():
                raise Cancelled

        if isinstance(order, CheckOrder):
            self._notify(f"Checking {order.upload.name} in the sandbox.")
            return check_upload(order, self._stock, partial(self.pool.play, tick=tick), tick)
        BlockTask(order, self._stock, tick).play(
            self.pool.hosts[order.host],
            signals.dropped,
            lambda results: self._report(Played(task, results)),
        )
        return None

    def _diagnose(self, error: Exception) -> Exception:
        """Tell a fault of this machine from a failure of the task, and both from a bug."""
        if self._closed.is_set():
            return Cancelled()
        if isinstance(error, Cancelled | Outage):
            return error
        # A stored bot was readable once, so if it is refused now, something else has changed.
        if isinstance(error, Rejected | OSError):
            error = PlatformError.caused_by(error)
        if isinstance(error, PlatformError):
            return find_fault(self._stock) or error
        return Bug.of(error)

    def _report_statuses(self) -> None:
        reported = [host.status for host in self.pool.hosts]
        while not self._closed.wait(STATUS_SECONDS):
            for index, host in enumerate(self.pool.hosts):
                if (status := host.status) is not reported[index]:
                    reported[index] = status
                    self._report(HostStatus(index, replace(status, waited=host.take_waits())))

    def _keep_clean(self) -> None:
        """Tidy up at intervals, since a withdrawn bot's image is in use until the bot stops."""
        while not self._closed.wait(_CLEAN_UP_SECONDS):
            with suppress(Cancelled):
                self._stock.clean_up()
