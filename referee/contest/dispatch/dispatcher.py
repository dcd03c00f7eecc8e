"""The loop behind `run`, `submit`, `serve` and `worker`: find jobs, run them, and note the ends."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

from sqlmodel import Session

from referee.common import settings
from referee.common.limits import DEFAULT_HEARTBEAT, MB
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.claims import open_claims
from referee.contest.dispatch.cleanup import PeriodicCleanup
from referee.contest.dispatch.job import Job, Kind, Needs, Task
from referee.contest.dispatch.queues import CheckQueue, MatchQueue, needs_of
from referee.contest.dispatch.retry_policy import Outage, find_outage, with_retries
from referee.contest.dispatch.run_job import Ending, Outcome, run_job
from referee.contest.dispatch.scheduler import Lane, Scheduler
from referee.contest.dispatch.scope import Scope
from referee.contest.store import matches
from referee.contest.store.submissions import due_for_retry
from referee.contest.store.tables import Tournament, now
from referee.contest.submissions import outcomes
from referee.play.match.pool import MatchPool, check_jobs, memory_budget

_STEP_SECONDS = 0.1
_POLL_SECONDS = 0.5
_OUTAGE_POLL_SECONDS = 2.0
# A thread that is planning or making an image cannot be interrupted, and is left behind.
_JOIN_SECONDS = 5.0


class Dispatcher:
    """The loop that runs waiting jobs. One thread calls `run`, and each job gets its own."""

    def __init__(
        self,
        arena: Arena,
        scope: Scope,
        jobs: int | None,
        heartbeat: float = DEFAULT_HEARTBEAT,
        should_spare_a_core: Callable[[], bool] = lambda: False,
    ) -> None:
        check_jobs(jobs)
        self._arena = arena
        self._scope = scope
        self._budget = min(map(memory_budget, arena.providers.in_use()))
        self._claims = open_claims(arena.database, heartbeat)
        self._checks = CheckQueue(scope, self._claims)
        self._matches = MatchQueue(arena.database, scope, self._claims)
        self._slots, self._should_spare_a_core = jobs or settings.cores(), should_spare_a_core
        self._match_lane = Lane(self._matches, self._slots, slots_are_cores=not jobs)
        lanes = [Lane(self._checks, slots=1), self._match_lane]
        self._scheduler = Scheduler(lanes, self._budget, self._start)
        self._pool = MatchPool(self._match_lane.slots, self._budget)
        self._threads: dict[Task, threading.Thread] = {}
        self._ended: queue.SimpleQueue[tuple[Task, Outcome]] = queue.SimpleQueue()
        self._next_poll = 0.0
        # By tournament id: the revision that still needs a plan, and the last that could get none.
        self._unplanned: dict[int, int] = {}
        self._unplannable: dict[int, int] = {}
        self._stuck: dict[Kind, set[int]] = {kind: set() for kind in Kind}
        self._seen: set[int] = set()
        self._games_done = 0
        self._cleanup = PeriodicCleanup(arena)

    @property
    def is_idle(self) -> bool:
        """Whether everything in scope is done or set aside."""
        has_work = self._threads or self._unplanned or self._checks.ids
        return bool(self._next_poll) and not has_work and not self._matches.backlog.games

    @property
    def is_stuck(self) -> bool:
        """Whether a job was given up that still waits in the database."""
        return bool(self._unplannable) or any(self._stuck.values())

    def progress(self) -> tuple[float, int]:
        """Count the games played here, and the total with those that still wait."""
        in_play = sum(task.games_played for task in self._match_lane.tasks)
        return self._games_done + in_play, self._games_done + self._matches.backlog.games

    def jobs_at_once(self, needs: Needs) -> int:
        by_slots = self._match_lane.slots // self._match_lane.slots_for(needs)
        return max(min(by_slots, self._budget // needs.memory), 1)

    def run(self, is_done: Callable[[], bool], waits_out: tuple[type[Outage], ...] = ()) -> None:
        """Start jobs and note their ends until `is_done`, which is asked several times a second.

        An outage of a kind in `waits_out` is waited out, and any other is raised.
        """
        while not is_done():
            try:
                self._collect_ended()
                with_retries(self._arena, self._step, time.sleep)
            except waits_out as outage:
                self._arena.notify(f"{outage} Waiting for it.")
                self._wait_out(is_done, waits_out)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._cleanup.stop()
        for task in self._threads:
            task.cancel()
        self._pool.close()
        give_up = time.monotonic() + _JOIN_SECONDS
        for thread in self._threads.values():
            thread.join(max(give_up - time.monotonic(), 0))
        self._claims.close()
        if not failure:
            self._arena.clean_up()

    def _step(self) -> None:
        if time.monotonic() >= self._next_poll:
            with self._arena.database.read() as session:
                self._poll(session)
                has_due_uploads = self._scope.is_everything and due_for_retry(session, now())
            if has_due_uploads:
                with self._arena.database.write() as session:
                    outcomes.queue_again(due_for_retry(session, now()))
            self._start_plans()
            self._next_poll = time.monotonic() + _POLL_SECONDS
        self._match_lane.slots = max(self._slots - self._should_spare_a_core(), 1)
        self._scheduler.step(time.monotonic())

    def _poll(self, session: Session) -> None:
        served = self._scope.tournaments(session)
        self._mention_memory(served)
        self._claims.refresh(session)
        self._checks.refresh(session, self._stuck[Kind.CHECK])
        self._matches.refresh(session, served, self._stuck[Kind.MATCH])
        self._unplanned = {
            each.id: each.revision
            for each in served
            if rounds.needs_plan(session, each) and self._unplannable.get(each.id) != each.revision
        }
        # A match is no longer wanted once one of its entries is withdrawn or replaced.
        in_play = [task.job.id for task in self._match_lane.tasks]
        wanted = {
            Kind.CHECK: self._checks.ids,
            Kind.MATCH: matches.still_waiting(session, in_play),
        }
        for task in self._threads:
            if task.job.kind in wanted and task.job.id not in wanted[task.job.kind]:
                task.cancel()

    def _mention_memory(self, served: Sequence[Tournament]) -> None:
        """Say once for each tournament if memory allows fewer jobs than were asked for."""
        for tournament in served:
            if tournament.id not in self._seen and not self._match_lane.slots_are_cores:
                needs = needs_of(tournament)
                if (jobs := self.jobs_at_once(needs)) < self._match_lane.slots:
                    self._arena.notify(
                        f"A match of {tournament.name} may need {needs.memory // MB:,} MB, so the "
                        f"budget of {self._budget // MB:,} MB allows {jobs} at once. "
                        "To allow more, raise ARENA_MEMORY_BUDGET."
                    )
            self._seen.add(tournament.id)

    def _start_plans(self) -> None:
        taken = self._claims.taken(Kind.PLAN)
        for job in (Job(Kind.PLAN, id) for id in self._unplanned if id not in taken):
            if self._claims.take(job):
                self._start(Task(job))

    def _start(self, task: Task) -> None:
        lost_holders = self._claims.held[task.job.key]

        def work() -> None:
            self._ended.put((task, run_job(self._arena, self._pool, task, lost_holders)))

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads[task] = thread

    def _collect_ended(self) -> None:
        """Wait briefly for a job to end, and then take note of all that have."""
        wait = _STEP_SECONDS if self._next_poll else 0
        with suppress(queue.Empty):
            while True:
                self._note_end(*self._ended.get(timeout=wait))
                wait = 0

    def _note_end(self, task: Task, outcome: Outcome) -> None:
        job, ending = task.job, outcome.ending
        del self._threads[task]
        self._scheduler.remove(task)
        self._claims.release(job)
        if outcome.message:
            self._arena.notify(outcome.message)
        if job.kind is Kind.PLAN and ending in (Ending.SET_ASIDE, Ending.STUCK):
            self._unplannable[job.id] = self._unplanned.get(job.id, 0)
        elif ending is Ending.STUCK:
            self._stuck[job.kind].add(job.id)
        if job.kind is Kind.MATCH and ending not in (Ending.OUTAGE, Ending.CANCELLED):
            self._matches.backlog.note_ended(job.id)
            self._games_done += job.games
        if job.kind is not Kind.MATCH or not self._matches.backlog.games:
            self._next_poll = 0
        if outcome.outage:
            raise outcome.outage

    def _wait_out(self, is_done: Callable[[], bool], kinds: tuple[type[Outage], ...]) -> None:
        while not is_done():
            time.sleep(_OUTAGE_POLL_SECONDS)
            if not (outage := find_outage(self._arena)):
                return
            if not isinstance(outage, kinds):
                raise outage
