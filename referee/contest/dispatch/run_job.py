"""The one function that runs a job, whatever its kind and whichever command has it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Protocol

from referee.common.bugs import Bug, describe_bug, save_traceback
from referee.common.errors import Outage
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.block_job import BlockJob
from referee.contest.dispatch.job import Kind, Task
from referee.contest.dispatch.losses import MAX_LOST_WORKERS
from referee.contest.dispatch.retry_policy import JobFailed, with_retries
from referee.contest.submissions import outcomes
from referee.contest.submissions.processing import process_submission
from referee.play.bundle.index import IndexFailed
from referee.play.match.pool import Cancelled
from referee.play.tasks.executor import WorkerLost
from referee.play.tasks.messages import CheckOrder, CheckResult


class Ending(Enum):
    DONE = auto()
    # It cannot be done. The reason is stored, and `arena retry` queues it again.
    SET_ASIDE = auto()
    # It cannot be done, and that cannot be stored either. It still waits, but must be left alone.
    STUCK = auto()
    # After these three it still waits, and can be tried again.
    WORKER_LOST = auto()
    OUTAGE = auto()
    CANCELLED = auto()


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    message: str = ""
    outage: Outage | None = None


class _Work(Protocol):
    @property
    def name(self) -> str: ...

    def run(self) -> None: ...

    def set_aside(self, reason: str) -> None: ...


def run_job(arena: Arena, task: Task) -> Outcome:
    """Run a job, and say how it ended. This never raises."""
    work = _WORK[task.job.kind](arena, task)
    try:
        if not (failure := _attempt(arena, work, task)):
            return Outcome(Ending.DONE)
        reason, advice = failure
        with_retries(partial(work.set_aside, reason), arena.notify, task.sleep)
        return Outcome(Ending.SET_ASIDE, f"{work.name} was set aside: {reason} {advice}".strip())
    except WorkerLost:
        return Outcome(Ending.WORKER_LOST)
    except Cancelled:
        return Outcome(Ending.CANCELLED)
    except Outage as outage:
        return Outcome(Ending.OUTAGE, outage=outage)
    except Exception as error:
        return Outcome(
            Ending.STUCK, f"{work.name} failed. {describe_bug(error)} {save_traceback(error)}"
        )


def _attempt(arena: Arena, work: _Work, task: Task) -> tuple[str, str] | None:
    """If the job cannot be done: the reason to store, and advice for whoever runs this process."""
    try:
        with_retries(work.run, arena.notify, task.sleep)
    except (Cancelled, Outage):
        raise
    except WorkerLost:
        if task.lost_workers + 1 < MAX_LOST_WORKERS:
            raise
        return f"{MAX_LOST_WORKERS} workers in a row stopped while they had it.", ""
    except JobFailed as error:
        return str(error), ""
    except Bug as bug:
        return bug.description, bug.advice
    except Exception as error:
        return describe_bug(error), save_traceback(error)
    return None


class _CheckJob:
    def __init__(self, arena: Arena, task: Task) -> None:
        self.name = f"Submission {task.job.ids[0]}"
        self._arena = arena
        self._task = task
        self._has_index_failed = False

    def run(self) -> None:
        try:
            process_submission(self._arena, self._task.job.ids[0], self._check)
        except IndexFailed:
            self._has_index_failed = True
            raise

    def _check(self, order: CheckOrder) -> CheckResult:
        assert self._task.host
        with closing(self._task.host.executor.start(order)) as running:
            while not running.is_over:
                self._task.tick()
                running.take()
        result = running.outcome()
        assert result
        return result

    def set_aside(self, reason: str) -> None:
        with self._arena.database.write() as session:
            outcomes.set_aside(
                session, self._task.job.ids[0], reason, retries=self._has_index_failed
            )


class _PlanJob:
    def __init__(self, arena: Arena, task: Task) -> None:
        self.name = f"The plan of tournament {task.job.ids[0]}"
        self._arena = arena
        self._task = task

    def run(self) -> None:
        rounds.plan(self._arena, self._task.job.ids[0], self._task.sleep)

    def set_aside(self, reason: str) -> None:
        """Do nothing, since the dispatcher tries again when the tournament next changes."""


_WORK: dict[Kind, Callable[[Arena, Task], _Work]] = {
    Kind.CHECK: _CheckJob,
    Kind.MATCH: BlockJob,
    Kind.PLAN: _PlanJob,
}
