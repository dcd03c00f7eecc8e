"""The loop behind `run`, `submit`, `serve` and `worker`: find jobs, run them, and note the ends."""

import queue
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

from sqlmodel import Session

from referee.common.errors import MachineFault, Outage, PlatformError
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.assigner import Assigner
from referee.contest.dispatch.claims import Claims
from referee.contest.dispatch.crew import Crew
from referee.contest.dispatch.election import Rank
from referee.contest.dispatch.job import Job, Kind, Task
from referee.contest.dispatch.losses import Losses
from referee.contest.dispatch.queues import CheckQueue, MatchQueue
from referee.contest.dispatch.retry_policy import with_retries
from referee.contest.dispatch.run_job import Ending, Outcome, run_job
from referee.contest.dispatch.running import RunningTasks
from referee.contest.dispatch.scope import Scope
from referee.contest.store import matches
from referee.contest.store.tables import Tournament
from referee.contest.submissions import uploads
from referee.play.tasks.health import try_disk

_STEP_SECONDS = 0.1
_POLL_SECONDS = 0.5
_OUTAGE_POLL_SECONDS = 2.0
_CUT_OFF_POLL_SECONDS = 15


class Dispatcher:
    """The loop that runs waiting jobs. One thread calls `run`, and each job gets its own.

    It closes the crew when it ends.
    """

    def __init__(self, arena: Arena, scope: Scope, crew: Crew) -> None:
        self._arena = arena
        self._scope = scope
        self._crew = crew
        # The locks of a frozen worker would keep the next hub off its jobs.
        claims = Claims(arena.database, locks=crew.rank is not Rank.WORKER)
        self._checks, self._matches = CheckQueue(scope), MatchQueue(scope)
        self._losses = Losses()
        self._running = RunningTasks(claims, self._work)
        self._assigner = Assigner(self._checks, self._matches, self._losses, self._running)
        # None only wakes the loop.
        self._ended: queue.SimpleQueue[tuple[Task, Outcome] | None] = queue.SimpleQueue()
        self._next_poll = 0.0
        self._next_cut_off_poll = time.monotonic() + _CUT_OFF_POLL_SECONDS
        # By tournament id: the revision that still needs a plan, and the last that could get none.
        self._unplanned: dict[int, int] = {}
        self._unplannable: dict[int, int] = {}
        self._revisions: list[tuple[int, int, int]] = []
        self._stuck: dict[Kind, set[int]] = {kind: set() for kind in Kind}
        self._games_done = 0

    @property
    def is_idle(self) -> bool:
        """Whether everything in scope is done or set aside."""
        has_work = self._running or self._unplanned or self._checks.ids
        return bool(self._next_poll) and not has_work and not self._matches.backlog.games_waiting

    @property
    def is_stuck(self) -> bool:
        """Whether a job was given up that still waits in the database."""
        return bool(self._unplannable) or any(self._stuck.values())

    def progress(self) -> tuple[float, int]:
        """Count the games played so far, and the total with those that still wait."""
        in_play = 0.0
        for task in self._running.of_kind(Kind.MATCH):
            done = task.host.games_in_play() if task.host else {}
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
        self._running.cancel_all()
        self._crew.close()
        self._running.close()
        if self._crew.plays_here and not failure:
            self._arena.stock.clean_up()

    def _step(self) -> None:
        for task in self._running.of_kind(Kind.MATCH):
            self._note_settled(task)
        if time.monotonic() >= self._next_poll:
            with self._arena.database.read() as session:
                self._poll(session)
            self._tend_uploads()
            for id in self._unplanned.keys() - self._running.claims.taken(Kind.PLAN):
                self._running.start(Job(Kind.PLAN, (id,)))
            self._next_poll = time.monotonic() + _POLL_SECONDS
        self._crew.spare_a_core_if_wanted()
        self._assigner.assign(self._crew.executors())

    def _poll(self, session: Session) -> None:
        served = self._scope.tournaments(session)
        self._running.claims.forget_others()
        self._checks.refresh(session, self._stuck[Kind.CHECK])
        self._matches.refresh(session, served, self._stuck[Kind.MATCH])
        self._unplanned = {
            each.id: each.revision
            for each in served
            if rounds.needs_plan(session, each) and self._unplannable.get(each.id) != each.revision
        }
        wanted = self._checks.ids
        for task in self._running.of_kind(Kind.CHECK):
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
            for task in self._running.of_kind(Kind.MATCH):
                gone = task.ids - matches.waiting_among(session, task.ids).keys()
                self._matches.backlog.remove(gone)
                self._running.take_back(task, gone)
            self._revisions = revisions

    def _work(self, task: Task) -> None:
        self._ended.put((task, run_job(self._arena, task)))

    def _note_settled(self, task: Task) -> None:
        ids = [task.settled.popleft() for _ in range(len(task.settled))]
        self._games_done += self._matches.backlog.remove(ids)
        self._losses.forget(Kind.MATCH, ids)
        self._running.take_back(task, ids)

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
        self._note_settled(task)
        self._running.remove(task)
        if ending is Ending.WORKER_LOST:
            # A block that has finished a match is not blamed. A match that kills its workers
            # never finishes, so it ends up in a block that is.
            self._losses.add(task.job, () if task.has_settled_any else task.ids)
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
            self._next_poll = 0
            self._assigner.choose_at_once()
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
