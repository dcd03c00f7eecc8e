"""Which jobs run now. It does no I/O of its own, and is told the time.

The owner who has had least time goes first. A job that has had its turn is paused for such an
owner, and goes on later where it stopped. A paused job keeps its memory, so when that runs out, a
slow job is cancelled for a quick one, and starts again later.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from typing import Protocol

from referee.contest.dispatch.job import Job, JobBot, Needs, State, Task
from referee.contest.dispatch.usage import Usage

# A job may be paused for a quick one after this long. A job that takes longer in all is slow.
TURN_SECONDS = 10.0
# Slow jobs take longer turns among themselves, since starting another one costs time.
SLOW_TURN_SECONDS = 30.0
# Each paused job has a process of its own.
_EXTRA_PAUSED = 4
# A longer step means that the dispatcher itself was held up, which is no owner's doing.
_MAX_STEP_SECONDS = 1.0


class Queue(Protocol):
    def peek(self, usage: Usage, avoid: Set[JobBot]) -> Job | None:
        """Choose the job that should start next, of those with none of the bots in `avoid`."""

    def take(self, job: Job) -> bool:
        """Claim the job. If that fails, `peek` offers another."""


@dataclass(eq=False)
class Lane:
    """A queue with slots of its own, so that checks never wait behind matches."""

    queue: Queue
    slots: int
    # Whether a slot is a core, so that a job with several CPUs takes several.
    slots_are_cores: bool = False
    usage: Usage = field(default_factory=Usage)
    tasks: list[Task] = field(default_factory=list)

    def in_state(self, *states: State) -> list[Task]:
        return [task for task in self.tasks if task.state in states]

    def slots_for(self, needs: Needs) -> int:
        return min(needs.cpus, self.slots) if self.slots_are_cores else 1

    def free_slots(self) -> int:
        return self.slots - sum(self.slots_for(t.job.needs) for t in self.in_state(State.RUNNING))


class Scheduler:
    """The chooser of which jobs run. Earlier lanes get `memory` first. `start` must not block."""

    def __init__(self, lanes: Sequence[Lane], memory: int, start: Callable[[Task], None]) -> None:
        self._lanes = lanes
        self._memory = memory
        self._start = start
        self._max_tasks = 2 * sum(lane.slots for lane in lanes) + _EXTRA_PAUSED
        self._slow_bots: set[JobBot] = set()
        self._now = 0.0
        # A quick job lacks memory, so no other may start before it in this step.
        self._is_saving_memory = False

    def step(self, now: float) -> None:
        elapsed, self._now = now - self._now, now
        self._is_saving_memory = False
        for lane in self._lanes:
            self._charge(lane, elapsed)
        for lane in self._lanes:
            while self._run_next(lane):
                pass

    def remove(self, task: Task) -> None:
        for lane in self._lanes:
            if task in lane.tasks:
                lane.tasks.remove(task)

    def _charge(self, lane: Lane, elapsed: float) -> None:
        """An owner pays for the time that their own bot takes, and not for its opponent's."""
        lane.usage.decay(elapsed)
        for task in lane.in_state(State.RUNNING):
            waiting_on = task.waiting_on
            share = min(elapsed, _MAX_STEP_SECONDS) / len(waiting_on)
            for bot in waiting_on:
                task.seconds[bot] += share
                if bot.owner is not None:
                    lane.usage.add(bot.owner, share)
            owned = [bot for bot in task.job.bots if bot.owner is not None]
            if owned and _seconds(task) > TURN_SECONDS:
                self._slow_bots.add(max(owned, key=task.seconds.__getitem__))

    def _run_next(self, lane: Lane) -> bool:
        """Start or resume one job if any may run, and say whether to try for another."""
        if lane.free_slots() <= 0 and not self._past_their_turn(lane, TURN_SECONDS):
            return False
        # On a tie, a paused job goes before a new one.
        candidates = [*lane.in_state(State.PAUSED), *map(Task, self._waiting(lane))]
        candidates.sort(key=lambda task: lane.usage.of(task.job))
        return any(self._try_to_run(lane, task) for task in candidates)

    def _waiting(self, lane: Lane) -> list[Job]:
        """The first job in the queue, and if that is slow, also the first quick one."""
        first = None if self._is_saving_memory else lane.queue.peek(lane.usage, frozenset())
        if first is None:
            return []
        quick = lane.queue.peek(lane.usage, self._slow_bots) if self._is_slow(first) else None
        if quick is None:
            return [first]
        # The slow one would only be cancelled again.
        if self._quick_jobs_lack_room(lane) and not self._fit([*self._resident(), first, quick]):
            return [quick]
        return [first, quick]

    def _try_to_run(self, lane: Lane, task: Task) -> bool:
        to_pause = self._make_slots(lane, task.job)
        if to_pause is None:
            return False
        is_new = task.state is State.NEW
        to_cancel = self._make_memory(lane, task.job) if is_new else []
        if to_cancel is None:
            self._is_saving_memory |= not self._is_slow(task.job)
            return False
        if is_new and not lane.queue.take(task.job):
            return True
        for other in to_pause:
            other.state = State.PAUSED
        for other in to_cancel:
            other.cancel()
        task.state, task.turn_started = State.RUNNING, self._now
        if is_new:
            task.predecessors = self._in_state(State.CANCELLED)
            lane.tasks.append(task)
            self._start(task)
        return True

    def _make_slots(self, lane: Lane, job: Job) -> list[Task] | None:
        """The tasks to pause so that the job has its slots, or None if it must wait."""
        turn = SLOW_TURN_SECONDS if self._is_slow(job) else TURN_SECONDS
        usage = lane.usage.of
        heavier = [
            task for task in self._past_their_turn(lane, turn) if usage(task.job) > usage(job)
        ]
        heavier.sort(key=lambda task: usage(task.job))
        to_pause, lacking = [], lane.slots_for(job.needs) - lane.free_slots()
        while lacking > 0 and heavier:
            to_pause.append(heavier.pop())
            lacking -= lane.slots_for(to_pause[-1].job.needs)
        return to_pause if lacking <= 0 else None

    def _make_memory(self, lane: Lane, job: Job) -> list[Task] | None:
        """The tasks to cancel so that the job fits in memory, or None if it must wait."""
        may_cancel = not self._is_slow(job) and self._quick_jobs_lack_room(lane)
        cancellable = self._cancellable(lane, job) if may_cancel else []
        kept, to_cancel = [*self._resident(), job], []
        while not self._fit(kept):
            if not cancellable:
                return None
            to_cancel.append(cancellable.pop())
            kept.remove(to_cancel[-1].job)
        return to_cancel

    def _cancellable(self, lane: Lane, job: Job) -> list[Task]:
        """The slow tasks that may give way to the job. The one with least to lose comes last."""
        index = self._lanes.index(lane)
        tasks = [task for each in self._lanes[:index] for task in each.in_state(State.PAUSED)]
        for each in self._lanes[index:]:
            tasks += [
                task
                for task in each.in_state(State.RUNNING, State.PAUSED)
                if each is not lane or lane.usage.of(task.job) > lane.usage.of(job)
            ]
        return sorted(
            (task for task in tasks if self._is_slow(task.job)), key=_seconds, reverse=True
        )

    def _quick_jobs_lack_room(self, lane: Lane) -> bool:
        """When memory is short, quick jobs have a right to half of the lane's running jobs."""
        running = lane.in_state(State.RUNNING)
        return 2 * sum(not self._is_slow(task.job) for task in running) < max(len(running), 1)

    def _fit(self, jobs: Sequence[Job]) -> bool:
        """One job always fits, however much it needs."""
        memory = sum(job.needs.memory for job in jobs)
        return len(jobs) == 1 or (memory <= self._memory and len(jobs) <= self._max_tasks)

    def _is_slow(self, job: Job) -> bool:
        """Whether one of its bots took the most time in a job that outlasted a turn."""
        return not self._slow_bots.isdisjoint(job.bots)

    def _past_their_turn(self, lane: Lane, turn: float) -> list[Task]:
        return [t for t in lane.in_state(State.RUNNING) if self._now - t.turn_started > turn]

    def _resident(self) -> list[Job]:
        return [task.job for task in self._in_state(State.RUNNING, State.PAUSED)]

    def _in_state(self, *states: State) -> list[Task]:
        return [task for lane in self._lanes for task in lane.in_state(*states)]


def _seconds(task: Task) -> float:
    return sum(task.seconds.values())
