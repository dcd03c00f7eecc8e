"""The loop behind `run`, `submit`, `serve` and `worker`: find jobs, run them, and note the ends."""

import queue
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Self

from sqlmodel import Session

from referee.common import settings
from referee.common.limits import DEFAULT_HEARTBEAT
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.claims import open_claims
from referee.contest.dispatch.cleanup import PeriodicCleanup
from referee.contest.dispatch.job import Job, Kind, Task
from referee.contest.dispatch.queues import CheckQueue, MatchQueue
from referee.contest.dispatch.retry_policy import Outage, find_outage, with_retries
from referee.contest.dispatch.run_job import MAX_LOST_HOLDERS, Ending, Outcome, run_job
from referee.contest.dispatch.scheduler import HostView
from referee.contest.dispatch.scope import Scope
from referee.contest.store import matches
from referee.contest.store.submissions import due_for_retry
from referee.contest.store.tables import Tournament, now
from referee.contest.submissions import outcomes
from referee.play.match.pool import Host, MatchPool, check_jobs, memory_budget

_STEP_SECONDS = 0.1
_POLL_SECONDS = 0.5
_OUTAGE_POLL_SECONDS = 2.0
# Choosing blocks takes at most this share of the time, however many matches wait.
_CHOOSING_SHARE = 0.05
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
        few_bots: bool = False,
    ) -> None:
        check_jobs(jobs)
        self.jobs = jobs or settings.cores()
        self._arena = arena
        self._scope = scope
        self._should_spare_a_core = should_spare_a_core
        budget = min(map(memory_budget, arena.providers.in_use()))
        self._pool = MatchPool(self.jobs, budget, few_bots=few_bots)
        self._claims = open_claims(arena.database, heartbeat)
        self._checks, self._matches = CheckQueue(scope), MatchQueue(scope)
        self._threads: dict[Task, threading.Thread] = {}
        # None only wakes the loop.
        self._ended: queue.SimpleQueue[tuple[Task, Outcome] | None] = queue.SimpleQueue()
        self._next_poll = self._next_choice = 0.0
        self._last_step = time.monotonic()
        # By tournament id: the revision that still needs a plan, and the last that could get none.
        self._unplanned: dict[int, int] = {}
        self._unplannable: dict[int, int] = {}
        self._revisions: list[tuple[int, int, int]] = []
        self._stuck: dict[Kind, set[int]] = {kind: set() for kind in Kind}
        self._games_done = 0
        self._cleanup = PeriodicCleanup(arena)
        # It loads while the first bots are prepared.
        self._pool.hosts[0].start()

    @property
    def is_idle(self) -> bool:
        """Whether everything in scope is done or set aside."""
        has_work = self._threads or self._unplanned or self._checks.ids
        return bool(self._next_poll) and not has_work and not self._matches.backlog.games_waiting

    @property
    def is_stuck(self) -> bool:
        """Whether a job was given up that still waits in the database."""
        return bool(self._unplannable) or any(self._stuck.values())

    def progress(self) -> tuple[float, int]:
        """Count the games played here, and the total with those that still wait."""
        views = map(self._view, self._pool.hosts)
        in_play = sum(done or 0 for view in views for done in view.matches.values())
        return self._games_done + in_play, self._games_done + self._matches.backlog.games_waiting

    def wake(self) -> None:
        """Look for new jobs at once. Any thread may call this."""
        self._ended.put(None)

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
        for task in self._tasks(Kind.MATCH):
            self._note_settled(task)
        if time.monotonic() >= self._next_poll:
            with self._arena.database.read() as session:
                self._poll(session)
                has_due_uploads = self._scope.is_everything and due_for_retry(session, now())
            if has_due_uploads:
                with self._arena.database.write() as session:
                    outcomes.queue_again(due_for_retry(session, now()))
            for id in self._unplanned.keys() - self._claims.taken(Kind.PLAN):
                self._start(Job(Kind.PLAN, (id,)))
            self._next_poll = time.monotonic() + _POLL_SECONDS
        self._charge_owners()
        checks, claims = self._checks, self._claims
        while job := checks.next_check(
            self._tasks(Kind.CHECK), self.jobs, claims.taken(Kind.CHECK)
        ):
            self._start(job)
        first = self._pool.hosts[0]
        first.use_cores(max(first.cores - self._should_spare_a_core(), 1))
        if (started := time.monotonic()) >= self._next_choice:
            own_cpu = time.thread_time()
            for host in self._pool.hosts:
                self._feed(host)
            self._next_choice = started + (time.thread_time() - own_cpu) / _CHOOSING_SHARE

    def _poll(self, session: Session) -> None:
        served = self._scope.tournaments(session)
        self._claims.refresh(session)
        self._checks.refresh(session, self._stuck[Kind.CHECK])
        self._matches.refresh(session, served, self._stuck[Kind.MATCH])
        self._unplanned = {
            each.id: each.revision
            for each in served
            if rounds.needs_plan(session, each) and self._unplannable.get(each.id) != each.revision
        }
        for task in self._tasks(Kind.CHECK):
            if self._checks.ids.isdisjoint(task.ids):
                task.cancel()
        self._drop_unwanted_matches(session, served)

    def _drop_unwanted_matches(self, session: Session, served: Sequence[Tournament]) -> None:
        """A match is no longer wanted once one of its entries is withdrawn or replaced."""
        revisions = [(each.id, each.revision, each.scheduled_revision) for each in served]
        if revisions != self._revisions:
            for task in self._tasks(Kind.MATCH):
                gone = task.ids - matches.waiting_among(session, task.ids).keys()
                self._matches.backlog.remove(gone)
                self._take_back(task, gone)
            self._revisions = revisions

    def _charge_owners(self) -> None:
        before, self._last_step = self._last_step, time.monotonic()
        elapsed, scheduler = self._last_step - before, self._matches.scheduler
        scheduler.usage.decay(elapsed)
        self._checks.usage.decay(elapsed)
        for host in self._pool.hosts:
            scheduler.observe(host.status, host.take_waits())
        for task in self._tasks(Kind.CHECK):
            self._checks.usage.add(task.job.owner, elapsed)

    def _feed(self, host: Host) -> None:
        """Take back what a host has too much of, or give it a block if it has room."""
        backlog, scheduler = self._matches.backlog, self._matches.scheduler
        if surplus := set(scheduler.surplus(view := self._view(host))):
            for task in self._tasks(Kind.MATCH):
                self._take_back(task, task.ids & surplus)
        elif ids := scheduler.next_block(view, self._claims.taken(Kind.MATCH)):
            counts = zip(backlog.bots, backlog.matches_by_bot().tolist(), strict=True)
            host.note_matches_to_come({bot.key: count for bot, count in counts if count})
            self._start(Job(Kind.MATCH, tuple(ids)), host)

    def _view(self, host: Host) -> HostView:
        given: dict[int, float | None] = {}
        for task in self._tasks(Kind.MATCH):
            if task.host is host:
                progress = task.block.progress if task.block else {}
                given |= {id: progress.get(id) for id in task.ids}
        return HostView(host.cores, host.memory, host.status, given, host.cores / self.jobs)

    def _tasks(self, kind: Kind) -> list[Task]:
        return [task for task in self._threads if task.job.kind is kind]

    def _start(self, job: Job, host: Host | None = None) -> None:
        """Claim a job, and start on as much of it as no other process has."""
        claimed = self._claims.take(job.kind, job.ids)
        # Those that keep killing their workers are set aside, with no others.
        doomed = [id for id, lost_holders in claimed.items() if lost_holders >= MAX_LOST_HOLDERS]
        self._claims.release(job.kind, claimed.keys() - doomed if doomed else ())
        if not (ids := doomed or [id for id in job.ids if id in claimed]):
            return
        task = Task(Job(job.kind, tuple(ids), job.owner), host)

        def work() -> None:
            self._ended.put((task, run_job(self._arena, self._pool, task, claimed[ids[0]])))

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads[task] = thread

    def _take_back(self, task: Task, ids: Collection[int]) -> None:
        if ids := task.ids.intersection(ids):
            task.ids -= ids
            self._claims.release(task.job.kind, ids)

    def _note_settled(self, task: Task) -> None:
        ids = [task.settled.popleft() for _ in range(len(task.settled))]
        self._games_done += self._matches.backlog.remove(ids)
        self._take_back(task, ids)

    def _collect_ended(self) -> None:
        """Wait briefly for a job to end, and then take note of all that have."""
        wait = _STEP_SECONDS if self._next_poll else 0
        with suppress(queue.Empty):
            while True:
                if ended := self._ended.get(timeout=wait):
                    self._note_end(*ended)
                else:
                    self._next_poll = 0
                wait = 0

    def _note_end(self, task: Task, outcome: Outcome) -> None:
        kind, ending = task.job.kind, outcome.ending
        del self._threads[task]
        self._note_settled(task)
        self._claims.release(kind, task.ids)
        if outcome.message:
            self._arena.notify(outcome.message)
        if kind is Kind.PLAN and ending in (Ending.SET_ASIDE, Ending.STUCK):
            self._unplannable |= {id: self._unplanned.get(id, 0) for id in task.ids}
        elif ending is Ending.STUCK:
            self._stuck[kind] |= task.ids
        if kind is Kind.MATCH and ending in (Ending.SET_ASIDE, Ending.STUCK):
            self._games_done += self._matches.backlog.remove(task.ids)
        if kind is not Kind.MATCH or not self._matches.backlog.games_waiting:
            self._next_poll = self._next_choice = 0
        if outcome.outage:
            raise outcome.outage

    def _wait_out(self, is_done: Callable[[], bool], kinds: tuple[type[Outage], ...]) -> None:
        while not is_done():
            time.sleep(_OUTAGE_POLL_SECONDS)
            if not (outage := find_outage(self._arena)):
                return
            if not isinstance(outage, kinds):
                raise outage
