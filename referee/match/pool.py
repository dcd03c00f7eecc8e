"""Matches on all cores: a few host processes, each playing one match at a time."""

from __future__ import annotations

import socket
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Self

from referee import settings
from referee.errors import InputError, PlatformError
from referee.limits import Limits
from referee.match.spec import GamesCallback, MatchResult, MatchSpec
from referee.sandbox.base import SandboxProvider

MAX_JOBS = 256
_SHUTDOWN_SECONDS = 30


class Cancelled(Exception):
    """The pool was closed. The match was abandoned, and nobody is at fault."""


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs}.")


class _HostProcess:
    def __init__(self, budget: int) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, it survives Ctrl-C long enough to remove its sandboxes.
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "referee.match.host",
                    str(theirs.fileno()),
                    str(budget),
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._pipe = Connection(self._socket.dup().detach())
        self.recent: deque[str] = deque(maxlen=32)

    def play(self, spec: MatchSpec, progress: GamesCallback) -> MatchResult | Exception:
        self.recent.extend(bot.key for bot in spec.lineup)
        self._pipe.send(spec)
        while not isinstance(message := self._pipe.recv(), MatchResult | Exception):
            progress(message)
        return message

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
    """Threads may call `play` at once, and each gets a host to itself."""

    def __init__(self, jobs: int, budget: int) -> None:
        self.jobs = jobs
        self.budget_per_job = budget // jobs
        self._hosts: list[_HostProcess] = []
        self._idle: list[_HostProcess] = []
        self._lock = threading.Lock()
        self.closed = threading.Event()

    @classmethod
    def sized(cls, provider: SandboxProvider, jobs: int | None, limits: Limits, seats: int) -> Self:
        """By default, a job for each core, as far as half of the memory goes."""
        check_jobs(jobs)
        budget = settings.memory_budget() or provider.memory() // 2
        if jobs is None:
            jobs = max(min(settings.cores(), budget // (seats * limits.memory_size)), 1)
        return cls(jobs, budget)

    def play(self, spec: MatchSpec, progress: GamesCallback = lambda games: None) -> MatchResult:
        host = self._take(spec)
        try:
            outcome = host.play(spec, progress)
        except BaseException as error:
            host.hang_up()
            host.wait()
            if self.closed.is_set():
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
            self.closed.set()
        for host in self._hosts:
            host.hang_up()
        for host in self._hosts:
            host.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, spec: MatchSpec) -> _HostProcess:
        with self._lock:
            if self.closed.is_set():
                raise Cancelled
            if not self._idle:
                self._hosts.append(_HostProcess(self.budget_per_job))
                return self._hosts[-1]
            host = max(self._idle, key=lambda host: sum(c.key in host.recent for c in spec.lineup))
            self._idle.remove(host)
            return host
