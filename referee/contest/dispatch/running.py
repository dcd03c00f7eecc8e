"""The jobs that a dispatcher has begun: the claim on each, its thread, and its machine."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace

from referee.contest.dispatch.claims import Claims
from referee.contest.dispatch.job import Job, Kind, Task
from referee.play.tasks.executor import Executor, HostState

# A thread that is planning cannot be interrupted, and is left behind.
_JOIN_SECONDS = 5.0


class RunningTasks:
    """The tasks under way. Each has a thread that calls `work`.

    Only the dispatcher's own thread may call the methods.
    """

    def __init__(self, claims: Claims, work: Callable[[Task], None]) -> None:
        self.claims = claims
        self._work = work
        self._threads: dict[Task, threading.Thread] = {}
        self._by_executor: dict[Executor, list[Task]] = {}

    def __len__(self) -> int:
        return len(self._threads)

    def of_kind(self, kind: Kind) -> list[Task]:
        return [task for task in self._threads if task.job.kind is kind]

    def on(self, executor: Executor) -> list[Task]:
        return self._by_executor.get(executor, [])

    def start(self, job: Job, host: HostState | None = None, lost_workers: int = 0) -> None:
        """Claim a job, and start on as much of it as no other process has."""
        if not (ids := self.claims.take(job.kind, job.ids)):
            return
        task = Task(replace(job, ids=tuple(ids)), host, lost_workers)
        thread = threading.Thread(target=self._work, args=(task,), daemon=True)
        thread.start()
        self._threads[task] = thread
        if host:
            self._by_executor.setdefault(host.executor, []).append(task)

    def take_back(self, task: Task, ids: Collection[int]) -> None:
        if ids := task.ids.intersection(ids):
            task.ids -= ids
            self.claims.release(task.job.kind, ids)

    def remove(self, task: Task) -> None:
        """Forget a task that has ended, and release what it did not finish."""
        del self._threads[task]
        self.claims.release(task.job.kind, task.ids)
        if task.host:
            self._by_executor[task.host.executor].remove(task)
            if not self._by_executor[task.host.executor]:
                del self._by_executor[task.host.executor]

    def cancel_all(self) -> None:
        for task in self._threads:
            task.cancel()

    def close(self) -> None:
        give_up = time.monotonic() + _JOIN_SECONDS
        for thread in self._threads.values():
            thread.join(max(give_up - time.monotonic(), 0))
        self.claims.close()
