"""The one function that runs a job, whatever its kind and whichever command has it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Protocol

from referee.common.bugs import describe_bug, save_traceback
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.block_job import BlockJob
from referee.contest.dispatch.job import Kind, Task
from referee.contest.dispatch.retry_policy import JobFailed, Outage, with_retries
from referee.contest.submissions import outcomes
from referee.contest.submissions.processing import process_submission
from referee.play.bundle.index import IndexFailed
from referee.play.match.pool import Cancelled, MatchPool

MAX_LOST_HOLDERS = 5


class Ending(Enum):
    DONE = auto()
    # It cannot be done. The reason is stored, and `arena retry` queues it again.
    SET_ASIDE = auto()
    # It cannot be done, and that cannot be stored either. It still waits, but must be left alone.
    STUCK = auto()
    # After these two it still waits, and can be tried again.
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


def run_job(arena: Arena, pool: MatchPool, task: Task, lost_holders: int = 0) -> Outcome:
    """Run a job, never raising. `lost_holders` counts the processes that died holding it."""
    work = _WORK[task.job.kind](arena, pool, task)
    try:
        if not (failure := _attempt(arena, work, task, lost_holders)):
            return Outcome(Ending.DONE)
        reason, advice = failure
        with_retries(arena, partial(work.set_aside, reason), task.sleep)
        return Outcome(Ending.SET_ASIDE, f"{work.name} was set aside: {reason} {advice}".strip())
    except Cancelled:
        return Outcome(Ending.CANCELLED)
    except Outage as outage:
        return Outcome(Ending.OUTAGE, outage=outage)
    except Exception as error:
        return Outcome(
            Ending.STUCK, f"{work.name} failed. {describe_bug(error)} {save_traceback(error)}"
        )


def _attempt(arena: Arena, work: _Work, task: Task, lost_holders: int) -> tuple[str, str] | None:
    """If the job cannot be done: the reason to store, and advice for whoever runs this process."""
    if lost_holders >= MAX_LOST_HOLDERS:
        return f"{lost_holders} workers in a row stopped while they had it.", ""
    try:
        with_retries(arena, work.run, task.sleep)
    except (Cancelled, Outage):
        raise
    except JobFailed as error:
        return str(error), ""
    except Exception as error:
        return describe_bug(error), save_traceback(error)
    return None


class _CheckJob:
    def __init__(self, arena: Arena, pool: MatchPool, task: Task) -> None:
        self.name = f"Submission {task.job.ids[0]}"
        self._arena = arena
        self._pool = pool
        self._task = task
        self._has_index_failed = False

    def run(self) -> None:
        task = self._task
        try:
            process_submission(
                self._arena, task.job.ids[0], partial(self._pool.play, tick=task.tick), task.tick
            )
        except IndexFailed:
            self._has_index_failed = True
            raise

    def set_aside(self, reason: str) -> None:
        with self._arena.database.write() as session:
            outcomes.set_aside(
                session, self._task.job.ids[0], reason, retries=self._has_index_failed
            )


class _PlanJob:
    def __init__(self, arena: Arena, pool: MatchPool, task: Task) -> None:
        self.name = f"The plan of tournament {task.job.ids[0]}"
        self._arena = arena
        self._task = task

    def run(self) -> None:
        rounds.plan(self._arena, self._task.job.ids[0], self._task.sleep)

    def set_aside(self, reason: str) -> None:
        """Do nothing, since the dispatcher tries again when the tournament next changes."""


_WORK: dict[Kind, Callable[[Arena, MatchPool, Task], _Work]] = {
    Kind.CHECK: _CheckJob,
    Kind.MATCH: lambda arena, pool, task: BlockJob(arena, task),
    Kind.PLAN: _PlanJob,
}
