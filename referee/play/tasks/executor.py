"""A machine as its dispatcher sees it. Only the way that tasks reach it has two forms."""

from __future__ import annotations

import itertools
import queue
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from referee.common.text import Notify
from referee.play.match.messages import Status
from referee.play.match.pool import Cancelled
from referee.play.match.spec import MatchResult
from referee.play.tasks.machine import Machine
from referee.play.tasks.messages import (
    CancelTask,
    CheckResult,
    DropMatches,
    Finished,
    HostSize,
    HostStatus,
    Order,
    Played,
    Report,
    Signal,
)
from referee.play.tasks.stock import BotStock

_TICK_SECONDS = 0.1


class WorkerLost(Exception):
    """The end of a task whose worker vanished without a word. The task may have killed it."""


@dataclass(eq=False)
class HostState:
    """One of a machine's match hosts, as it last reported itself."""

    executor: Executor
    index: int
    size: HostSize
    status: Status = field(default_factory=Status)

    def games_in_play(self) -> dict[int, float]:
        """By id: the games done, of each match that has begun."""
        return {id: done for block in self.status.progress.values() for id, done in block.items()}


class RunningTask:
    """A task that an executor has been given. Closing it cancels it, unless it is over."""

    def __init__(self, executor: Executor, number: int) -> None:
        self.reports: queue.SimpleQueue[Played | Finished] = queue.SimpleQueue()
        self._executor = executor
        self._number = number
        self._end: Finished | None = None

    @property
    def is_over(self) -> bool:
        return self._end is not None

    def take(self) -> dict[int, MatchResult]:
        """Wait a moment for a report, and return the matches that have been played, by id."""
        results: dict[int, MatchResult] = {}
        with suppress(queue.Empty):
            while not self._end:
                report = self.reports.get(timeout=0 if results else _TICK_SECONDS)
                if isinstance(report, Finished):
                    self._end = report
                else:
                    results.update(report.results)
        return results

    def outcome(self) -> CheckResult | None:
        """Return the result of a task that is over, or raise what ended it."""
        assert self._end
        if isinstance(self._end.outcome, Exception):
            raise self._end.outcome
        return self._end.outcome

    def drop(self, ids: Collection[int]) -> None:
        self._executor.signal(DropMatches(self._number, ids))

    def close(self) -> None:
        if not self.is_over:
            self._executor.signal(CancelTask(self._number))


class Executor(ABC):
    """It is thread-safe."""

    def __init__(self, sizes: Sequence[HostSize]) -> None:
        self.hosts = [HostState(self, index, size) for index, size in enumerate(sizes)]
        self.jobs = sum(size.cores for size in sizes)
        self._numbers = itertools.count()
        self._running: dict[int, RunningTask] = {}
        # The oldest go if nothing takes them, as through an outage.
        self._statuses = deque[Status](maxlen=100 * len(sizes))
        self._is_gone = False
        self._lock = threading.Lock()

    def start(self, order: Order) -> RunningTask:
        with self._lock:
            if self._is_gone:
                raise Cancelled
            number = next(self._numbers)
            running = self._running[number] = RunningTask(self, number)
        self._submit(number, order)
        return running

    def note(self, report: Report) -> None:
        """Take in a report from the machine."""
        with self._lock:
            if isinstance(report, HostStatus):
                self.hosts[report.host].status = report.status
                self._statuses.append(report.status)
            elif running := self._running.get(report.task):
                running.reports.put(report)
                if isinstance(report, Finished):
                    del self._running[report.task]

    def take_statuses(self) -> list[Status]:
        """List the statuses that its hosts have reported since this was last called."""
        return [self._statuses.popleft() for _ in range(len(self._statuses))]

    def end_all(self, reason: type[Cancelled | WorkerLost]) -> None:
        """End every task, and take no more, because the machine has gone."""
        with self._lock:
            self._is_gone, numbers = True, list(self._running)
        for number in numbers:
            self.note(Finished(number, reason()))

    @abstractmethod
    def signal(self, signal: Signal) -> None: ...

    @abstractmethod
    def _submit(self, task: int, order: Order) -> None:
        """Have the machine call `Machine.do`."""


class LocalExecutor(Executor):
    """The machine that this process is on. Each task gets a thread."""

    def __init__(
        self, stock: BotStock, jobs: int | None, notify: Notify, *, few_bots: bool = False
    ) -> None:
        self._machine = Machine(stock, jobs, self.note, notify, few_bots=few_bots)
        super().__init__(self._machine.sizes)
        self._machine.start()

    def spare_a_core(self, should_spare: bool) -> None:
        """Have the bots think on one core fewer, though never on none, or on all again."""
        first = self._machine.pool.hosts[0]
        first.use_cores(max(first.cores - should_spare, 1))

    def signal(self, signal: Signal) -> None:
        self._machine.signal(signal)

    def close(self) -> None:
        self._machine.close()

    def _submit(self, task: int, order: Order) -> None:
        threading.Thread(target=self._machine.do, args=(task, order), daemon=True).start()
