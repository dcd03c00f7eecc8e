"""The loop behind `run`, `submit`, `serve` and `worker`: find jobs, run them, and note the ends."""

import queue
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

from sqlmodel import Session

from referee.common.errors import MachineFault, Outage, PlatformError
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.claims import Claims
from referee.contest.dispatch.crew import Crew
from referee.contest.dispatch.election import Rank
from referee.contest.dispatch.job import Job, Kind, Task
from referee.contest.dispatch.losses import SUSPECT_AFTER, Losses
from referee.contest.dispatch.placement import Placement, games_in_play
from referee.contest.dispatch.queues import CheckQueue, MatchQueue
from referee.contest.dispatch.retry_policy import with_retries
from referee.contest.dispatch.run_job import Ending, Outcome, run_job
from referee.contest.dispatch.scope import Scope
from referee.contest.store import matches
from referee.contest.store.tables import Tournament
from referee.contest.submissions import uploads
from referee.play.tasks.executor import Executor, HostState
from referee.play.tasks.health import try_disk

_STEP_SECONDS = 0.1
_POLL_SECONDS = 0.5
_OUTAGE_POLL_SECONDS = 2.0
_CUT_OFF_POLL_SECONDS = 15
# Choosing blocks takes this share of the time at most, unless machines would wait too long for it.
_CHOOSING_SHARE, _LONGEST_PAUSE_SECONDS = 0.05, 2.0
# A thread that is planning cannot be interrupted, and is left behind.
_JOIN_SECONDS = 5.0


class Dispatcher:
    """The loop that runs waiting jobs. One thread calls `run`, and each job gets its own.

    It closes the crew when it ends.
    """

    def __init__(self, arena: Arena, scope: Scope, crew: Crew) -> None:
        self._arena = arena
        self._scope = scope
        self._crew = crew
        # The locks of a frozen worker would keep the next hub off its jobs.
        self._claims = Claims(arena.database, locks=crew.rank is not Rank.WORKER)
        self._checks, self._matches = CheckQueue(scope), MatchQueue(scope)
        self._losses = Losses()
        self._placement = Placement()
        self._threads: dict[Task, threading.Thread] = {}
        # None only wakes the loop.
        self._ended: queue.SimpleQueue[tuple[Task, Outcome] | None] = queue.SimpleQueue()
        self._next_poll = self._next_choice = 0.0
        self._last_step = time.monotonic()
        self._next_cut_off_poll = self._last_step + _CUT_OFF_POLL_SECONDS
        # By tournament id: the revision that still needs a plan, and the last that could get none.
        self._unplanned: dict[int, int] = {}
        self._unplannable: dict[int, int] = {}
        self._revisions: list[tuple[int, int, int]] = []
        self._stuck: dict[Kind, set[int]] = {kind: set() for kind in Kind}
        self._games_done = 0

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
        """Count the games played so far, and the total with those that still wait."""
        in_play = 0.0
        for task in self._tasks(Kind.MATCH):
            done = games_in_play(task.host) if task.host else {}
            in_play += sum(done[id] for id in done.keys() & task.ids)
        return self._games_done + in_play, self._games_done + self._matches.backlog.games_waiting

    def wake(self) -> None:
        """Look for new jobs at once. Any thread may call this."""
        self._ended.put(None)

    def run(self, is_done: Callable[[], bool], *, waits_out_outages: bool = False) -> None:
        """Start jobs and note their ends until `is_done`, which is asked several times a second."""
        while not is_done():
            try:
                self._collect_ended()
                if self._crew.is_in_charge:
                    with_retries(self._step, self._arena.notify, time.sleep)
            except Outage as outage:
                if not waits_out_outages:
                    raise
                self._wait_out(outage, is_done)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for task in self._threads:
            task.cancel()
        self._crew.close()
        give_up = time.monotonic() + _JOIN_SECONDS
        for thread in self._threads.values():
            thread.join(max(give_up - time.monotonic(), 0))
        self._claims.close()
        if self._crew.plays_here and not failure:
            self._arena.stock.clean_up()

    def _step(self) -> None:
        for task in self._tasks(Kind.MATCH):
            self._note_settled(task)
        if time.monotonic() >= self._next_poll:
            with self._arena.database.read() as session:
                self._poll(session)
            self._tend_uploads()
            for id in self._unplanned.keys() - self._claims.taken(Kind.PLAN):
                self._start(Job(Kind.PLAN, (id,)))
            self._next_poll = time.monotonic() + _POLL_SECONDS
        executors = self._crew.executors()
        self._charge_owners(executors)
        executors = self._set_apart_suspects(executors)
        self._start_checks(executors)
        if time.monotonic() >= self._next_choice:
            own_cpu, all_jobs = time.thread_time(), sum(each.jobs for each in executors)
            for host in (host for each in executors for host in each.hosts):
                self._feed(host, all_jobs)
            pause = (time.thread_time() - own_cpu) * (1 / _CHOOSING_SHARE - 1)
            self._next_choice = time.monotonic() + min(pause, _LONGEST_PAUSE_SECONDS)

    def _poll(self, session: Session) -> None:
        served = self._scope.tournaments(session)
        self._claims.forget_others()
        self._checks.refresh(session, self._stuck[Kind.CHECK])
        self._matches.refresh(session, served, self._stuck[Kind.MATCH])
        self._unplanned = {
            each.id: each.revision
            for each in served
            if rounds.needs_plan(session, each) and self._unplannable.get(each.id) != each.revision
        }
        wanted = self._checks.ids
        for task in self._tasks(Kind.CHECK):
            if wanted.isdisjoint(task.ids):
                task.cancel()
        self._losses.forget(Kind.CHECK, self._losses.suspects[Kind.CHECK].keys() - wanted)
        self._drop_unwanted_matches(session, served)

    def _tend_uploads(self) -> None:
        """Queue again the uploads whose time has come, and end those that were cut off."""
        if self._scope.is_everything:
            uploads.queue_due(self._arena)
        if time.monotonic() >= self._next_cut_off_poll:
            uploads.fail_cut_off(self._arena)
            self._next_cut_off_poll = time.monotonic() + _CUT_OFF_POLL_SECONDS

    def _drop_unwanted_matches(self, session: Session, served: Sequence[Tournament]) -> None:
        """A match is no longer wanted once one of its entries is withdrawn or replaced."""
        revisions = [(each.id, each.revision, each.scheduled_revision) for each in served]
        if revisions != self._revisions:
            for task in self._tasks(Kind.MATCH):
                gone = task.ids - matches.waiting_among(session, task.ids).keys()
                self._matches.backlog.remove(gone)
                self._take_back(task, gone)
            self._revisions = revisions

    def _charge_owners(self, executors: Sequence[Executor]) -> None:
        before, self._last_step = self._last_step, time.monotonic()
        elapsed, scheduler = self._last_step - before, self._matches.scheduler
        scheduler.usage.decay(elapsed)
        self._checks.usage.decay(elapsed)
        for executor in executors:
            for status in executor.take_statuses():
                scheduler.observe(status)
        for task in self._tasks(Kind.CHECK):
            self._checks.usage.add(task.job.owner, elapsed)

    def _set_apart_suspects(self, executors: Sequence[Executor]) -> list[Executor]:
        """Give each suspect a machine to itself, on about half of them at most. Return the others."""
        placed = self._placement
        others = [
            executor
            for executor in executors
            if all(task.lost_workers < SUSPECT_AFTER for task in placed.on(executor))
        ]
        if 2 * len(others) > len(executors) and (job := self._next_suspect()):
            # It gets nothing new, so it stays the emptiest until it has nothing left.
            emptiest = min(others, key=lambda executor: len(placed.on(executor)))
            others.remove(emptiest)
            if not placed.on(emptiest):
                self._start(job, emptiest.hosts[0])
        return others

    def _next_suspect(self) -> Job | None:
        if not self._losses.is_calm:
            return None
        for kind, suspects in self._losses.suspects.items():
            if free := suspects and suspects.keys() - self._claims.taken(kind):
                return suspects[min(free)]
        return None

    def _unavailable(self, kind: Kind) -> set[int]:
        return self._claims.taken(kind).union(self._losses.suspects[kind])

    def _start_checks(self, executors: Sequence[Executor]) -> None:
        """Start as many as there is room for, each on the machine that has fewest for its size."""
        checks_on = self._placement.checks_on
        while executors:
            executor = min(executors, key=lambda each: len(checks_on(each)) / each.jobs)
            taken = self._unavailable(Kind.CHECK)
            if not (job := self._checks.next_check(checks_on(executor), executor.jobs, taken)):
                return
            self._start(job, executor.hosts[0])

    def _feed(self, host: HostState, all_jobs: int) -> None:
        """Take back what a host has too much of, or give it a block if it has room."""
        backlog, scheduler = self._matches.backlog, self._matches.scheduler
        view = self._placement.view(host, all_jobs)
        if surplus := set(scheduler.surplus(view)):
            for task in self._placement.blocks_on(host):
                self._take_back(task, task.ids & surplus)
        elif ids := scheduler.next_block(view, self._unavailable(Kind.MATCH)):
            counts = zip(backlog.bots, backlog.matches_by_bot().tolist(), strict=True)
            to_come = {bot.key: count for bot, count in counts if count}
            self._start(Job(Kind.MATCH, tuple(ids), matches_to_come=to_come), host)

    def _tasks(self, kind: Kind) -> list[Task]:
        return [task for task in self._threads if task.job.kind is kind]

    def _start(self, job: Job, host: HostState | None = None) -> None:
        """Claim a job, and start on as much of it as no other process has."""
        if not (ids := self._claims.take(job.kind, job.ids)):
            return
        job = replace(job, ids=tuple(ids))
        task = Task(job, host, self._losses.count(job))

        def work() -> None:
            self._ended.put((task, run_job(self._arena, task)))

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads[task] = thread
        self._placement.add(task)

    def _take_back(self, task: Task, ids: Collection[int]) -> None:
        if ids := task.ids.intersection(ids):
            task.ids -= ids
            self._claims.release(task.job.kind, ids)

    def _note_settled(self, task: Task) -> None:
        ids = [task.settled.popleft() for _ in range(len(task.settled))]
        self._games_done += self._matches.backlog.remove(ids)
        self._losses.forget(Kind.MATCH, ids)
        self._take_back(task, ids)

    def _collect_ended(self) -> None:
        """Wait briefly for a job to end, and then take note of all that have."""
        wait = _STEP_SECONDS if self._next_poll or not self._crew.is_in_charge else 0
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
        self._placement.remove(task)
        self._note_settled(task)
        self._claims.release(kind, task.ids)
        if ending is Ending.WORKER_LOST:
            self._losses.add(task.job, task.ids)
        elif ending in (Ending.DONE, Ending.SET_ASIDE, Ending.STUCK):
            self._losses.forget(kind, task.ids)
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

    def _wait_out(self, outage: Outage, is_done: Callable[[], bool]) -> None:
        if isinstance(outage, MachineFault):
            self._crew.do_without_this_machine(outage)
            return
        self._arena.notify(f"{outage} Waiting for it.")
        while not is_done():
            time.sleep(_OUTAGE_POLL_SECONDS)
            with suppress(PlatformError, OSError):
                self._arena.database.ping()
                try_disk()
                return
