"""Matches on all cores: a few host processes, each playing one match at a time."""

from __future__ import annotations

import math
import os
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Self

from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.limits import Limits, check_range
from referee.play.match.spec import MatchResult, MatchSpec, Orders, ReportProgress
from referee.play.sandbox.base import SandboxProvider

MAX_JOBS = 256
_SHUTDOWN_SECONDS = 30


class Cancelled(Exception):
    """A signal that the work was abandoned on purpose, and that nobody is at fault."""


def check_jobs(jobs: int | None) -> None:
    if jobs is not None:
        check_range("jobs", jobs, 1, MAX_JOBS)


def memory_budget(provider: SandboxProvider) -> int:
    return settings.memory_budget() or provider.memory() // 2


class _HostProcess:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, it survives Ctrl-C long enough to remove its sandboxes.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "referee.play.match.host", str(theirs.fileno())],
                # Its matrices are small, and a pool of threads would take cores from the bots.
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._pipe = Connection(self._socket.dup().detach())
        self.recent: deque[str] = deque(maxlen=32)
        # What its match may need, or its last one, whose sandboxes it still has.
        self.memory = 0
        self._orders: Orders | None = None

    def play(
        self, spec: MatchSpec, report: ReportProgress, orders: Callable[[], Orders]
    ) -> MatchResult | Exception:
        self.recent.extend(bot.key for bot in spec.lineup)
        self.instruct(orders())
        self._pipe.send(spec)
        while not isinstance(message := self._pipe.recv(), MatchResult | Exception):
            report(message)
            self.instruct(orders())
        return message

    def instruct(self, orders: Orders) -> None:
        if orders != self._orders:
            self._pipe.send(orders)
            self._orders = orders

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def wait(self) -> None:
        try:
            self._process.wait(_SHUTDOWN_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class MatchPool:
    """A pool of processes that play matches. Each thread that calls `play` gets a host to itself.

    `budget` is the memory for all the hosts' sandboxes. Each host has what its match may need, and
    an equal share of the rest to keep other sandboxes warm.
    """

    def __init__(self, jobs: int, budget: int) -> None:
        self.jobs = jobs
        self._budget = budget
        self._hosts: list[_HostProcess] = []
        # The one that has been idle longest comes first.
        self._idle: list[_HostProcess] = []
        self._warm_share = 0
        self._lock = threading.Lock()
        self._is_closed = False

    @classmethod
    def sized(cls, provider: SandboxProvider, jobs: int | None, limits: Limits, seats: int) -> Self:
        """Make a pool of `jobs` jobs or, by default, as many as the cores and the memory allow."""
        check_jobs(jobs)
        budget = memory_budget(provider)
        by_cores = settings.cores() // math.ceil(limits.cpus)
        return cls(jobs or max(min(by_cores, budget // (seats * limits.memory_size)), 1), budget)

    def play(
        self,
        spec: MatchSpec,
        report: ReportProgress = lambda progress: None,
        is_paused: Callable[[], bool] = lambda: False,
    ) -> MatchResult:
        host = self._take(spec)

        def orders() -> Orders:
            return Orders(spec.memory + self._warm_share, is_paused())

        try:
            self._stop_surplus_hosts()
            outcome = host.play(spec, report, orders)
        except BaseException as error:
            self._stop([host])
            if self._is_closed:
                raise Cancelled from None
            if isinstance(error, EOFError | OSError):
                raise PlatformError("The process that was playing the match died.") from error
            raise
        with self._lock:
            self._idle.append(host)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """Abandon the matches in play, and wait until all sandboxes have gone."""
        with self._lock:
            self._is_closed = True
            hosts = self._hosts[:]
        self._stop(hosts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, spec: MatchSpec) -> _HostProcess:
        with self._lock:
            if self._is_closed:
                raise Cancelled
            if self._idle:
                host = max(self._idle, key=lambda h: sum(b.key in h.recent for b in spec.lineup))
                self._idle.remove(host)
            else:
                self._hosts.append(host := _HostProcess())
            host.memory = spec.memory
            return host

    def _stop_surplus_hosts(self) -> None:
        """Stop the idle hosts that there is no room or use for, and share out the spare memory."""
        surplus = []
        with self._lock:
            spare = self._budget - sum(host.memory for host in self._hosts)
            while self._idle and (spare < 0 or len(self._idle) >= self.jobs):
                surplus.append(self._idle.pop(0))
                spare += surplus[-1].memory
            self._warm_share = max(spare, 0) // max(len(self._hosts) - len(surplus), 1)
            for host in self._idle:
                with suppress(OSError):
                    host.instruct(Orders(host.memory + self._warm_share))
        self._stop(surplus)

    def _stop(self, hosts: list[_HostProcess]) -> None:
        for host in hosts:
            host.hang_up()
        for host in hosts:
            host.wait()
        with self._lock:
            self._hosts = [host for host in self._hosts if host not in hosts]
