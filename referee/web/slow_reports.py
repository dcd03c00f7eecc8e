"""Reports that take seconds. Each is made in the background, while its page says so."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

_WAIT_SECONDS = 0.05
# Even when it is out of date. Otherwise, during a run, none would be finished in time to be seen.
_SHOWN_FOR_SECONDS = 30
_MAX_KEPT = 500


@dataclass
class _Job:
    stamp: Hashable
    future: Future[Any] = field(default_factory=Future)
    finished: float | None = None

    def is_stale(self, stamp: Hashable) -> bool:
        if self.finished is None or time.monotonic() < self.finished + _SHOWN_FOR_SECONDS:
            return False
        return stamp != self.stamp or self.future.exception() is not None


class SlowReports:
    """A cache of reports made in the background. It checks no access, so do that before asking."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}
        self._lock = threading.Lock()
        # Only one of each kind is made at a time.
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, kind: str, subject: Hashable, stamp: Hashable, make: Callable[[], T]) -> T | None:
        """Return a report, or None while it is being made. A new `stamp` has it made again."""
        with self._lock:
            job = self._jobs.pop((kind, subject), None)
            is_new = not job or job.is_stale(stamp)
            if not job or is_new:
                job = _Job(stamp)
                arguments = job, self._turns[kind], make
                threading.Thread(target=_run, args=arguments, daemon=True).start()
            self._jobs[kind, subject] = job
            if len(self._jobs) > _MAX_KEPT:
                del self._jobs[next(iter(self._jobs))]
        wait([job.future], _WAIT_SECONDS if is_new else 0)
        report: T | None = job.future.result() if job.future.done() else None
        return report


def _run(job: _Job, turn: threading.Lock, make: Callable[[], object]) -> None:
    with turn:
        try:
            job.future.set_result(make())
        except Exception as error:
            job.future.set_exception(error)
    job.finished = time.monotonic()
