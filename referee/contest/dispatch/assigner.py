"""Giving the checks and the matches that wait to the machines that have room for them."""

import time
from collections.abc import Sequence

from referee.contest.dispatch.job import Job, Kind, Task
from referee.contest.dispatch.losses import SUSPECT_AFTER, Losses
from referee.contest.dispatch.queues import CheckQueue, MatchQueue
from referee.contest.dispatch.running import RunningTasks
from referee.contest.dispatch.scheduler import HostView
from referee.play.tasks.executor import Executor, HostState

# Choosing blocks takes this share of the time at most, unless machines would wait too long for it.
_CHOOSING_SHARE, _LONGEST_PAUSE_SECONDS = 0.05, 2.0


class Assigner:
    def __init__(
        self, checks: CheckQueue, matches: MatchQueue, losses: Losses, running: RunningTasks
    ) -> None:
        self._checks, self._matches = checks, matches
        self._losses = losses
        self._running = running
        self._next_choice = 0.0
        self._last_charge = time.monotonic()

    def assign(self, executors: Sequence[Executor]) -> None:
        self._charge_owners(executors)
        executors = self._set_apart_suspects(executors)
        self._start_checks(executors)
        if time.monotonic() >= self._next_choice:
            own_cpu, all_jobs = time.thread_time(), sum(each.jobs for each in executors)
            for host in (host for each in executors for host in each.hosts):
                self._feed(host, all_jobs)
            pause = (time.thread_time() - own_cpu) * (1 / _CHOOSING_SHARE - 1)
            self._next_choice = time.monotonic() + min(pause, _LONGEST_PAUSE_SECONDS)

    def choose_at_once(self) -> None:
        """Have the next call of `assign` choose blocks, without the usual pause."""
        self._next_choice = 0

    def _charge_owners(self, executors: Sequence[Executor]) -> None:
        before, self._last_charge = self._last_charge, time.monotonic()
        elapsed, scheduler = self._last_charge - before, self._matches.scheduler
        scheduler.usage.decay(elapsed)
        self._checks.usage.decay(elapsed)
        for executor in executors:
            for status in executor.take_statuses():
                scheduler.observe(status)
        for task in self._running.of_kind(Kind.CHECK):
            self._checks.usage.add(task.job.owner, elapsed)

    def _set_apart_suspects(self, executors: Sequence[Executor]) -> list[Executor]:
        """Give each suspect a machine to itself, on up to about half. Return the other machines."""
        tasks_on = self._running.on
        others = [
            executor
            for executor in executors
            if all(task.lost_workers < SUSPECT_AFTER for task in tasks_on(executor))
        ]
        if 2 * len(others) > len(executors) and (job := self._next_suspect()):
            # It gets nothing new, so it stays the emptiest until it has nothing left.
            emptiest = min(others, key=lambda executor: len(tasks_on(executor)))
            others.remove(emptiest)
            if not tasks_on(emptiest):
                self._running.start(job, emptiest.hosts[0], self._losses.count(job))
        return others

    def _next_suspect(self) -> Job | None:
        if not self._losses.is_calm:
            return None
        for kind, suspects in self._losses.suspects.items():
            if suspects and (free := suspects.keys() - self._running.claims.taken(kind)):
                return suspects[min(free)]
        return None

    def _unavailable(self, kind: Kind) -> set[int]:
        return self._running.claims.taken(kind).union(self._losses.suspects[kind])

    def _start_checks(self, executors: Sequence[Executor]) -> None:
        """Start as many as there is room for, each on the machine that has fewest for its size."""

        def checks_on(executor: Executor) -> list[Task]:
            return [task for task in self._running.on(executor) if task.job.kind is Kind.CHECK]

        while executors:
            executor = min(executors, key=lambda each: len(checks_on(each)) / each.jobs)
            taken = self._unavailable(Kind.CHECK)
            if not (job := self._checks.next_check(checks_on(executor), executor.jobs, taken)):
                return
            self._running.start(job, executor.hosts[0])

    def _feed(self, host: HostState, all_jobs: int) -> None:
        """Take back what a host has too much of, or give it a block if it has room."""
        backlog, scheduler = self._matches.backlog, self._matches.scheduler
        tasks = self._running.on(host.executor)
        blocks = [task for task in tasks if task.job.kind is Kind.MATCH and task.host is host]
        progress = host.games_in_play()
        given = {id: progress.get(id) for task in blocks for id in task.ids}
        cores, memory = host.size
        view = HostView(cores, memory, host.status, given, cores / all_jobs)
        if surplus := set(scheduler.surplus(view)):
            for task in blocks:
                self._running.take_back(task, surplus)
        elif ids := scheduler.next_block(view, self._unavailable(Kind.MATCH)):
            counts = zip(backlog.bots, backlog.matches_by_bot().tolist(), strict=True)
            to_come = {bot.key: count for bot, count in counts if count}
            self._running.start(Job(Kind.MATCH, tuple(ids), matches_to_come=to_come), host)
