"""Blocks on all cores: a host process for every few cores, each playing many blocks at once."""

from __future__ import annotations

import itertools
import math
import os
import queue
import socket
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Self

from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.limits import Limits, check_range
from referee.common.ticks import Tick, no_tick
from referee.play.match.messages import Drop, Ended, NewBlock, Orders, Outcome, Status
from referee.play.match.spec import MatchResult, MatchSpec, Table
from referee.play.sandbox.base import SandboxProvider

MAX_JOBS = 256
# One host keeps about this many cores busy with bots that hardly think.
_JOBS_PER_HOST = 4
# A host always plays one match, so more hosts than this allows would go over the budget.
_LEAST_HOST_MEMORY = 2 * Limits.memory_size
_SHUTDOWN_SECONDS = 60
_TICK_SECONDS = 0.1
_HOST_ENVIRONMENT = {
    # Its matrices are small, and a pool of threads would take cores from the bots.
    "OPENBLAS_NUM_THREADS": "1",
    # A bot's broken HTTP/2 is reported as its fault, and need not be printed too.
    "GRPC_VERBOSITY": "NONE",
    # Its child processes make no calls.
    "GRPC_ENABLE_FORK_SUPPORT": "0",
}


class Cancelled(Exception):
    """A signal that the work was abandoned on purpose, and that nobody is at fault."""


def check_jobs(jobs: int | None) -> None:
    if jobs is not None:
        check_range("jobs", jobs, 1, MAX_JOBS)


def memory_budget(provider: SandboxProvider) -> int:
    return settings.memory_budget() or provider.memory() // 2


class Block:
    """Matches that a host has been given. Closing it drops those that have not ended."""

    def __init__(self, host: Host, number: int, ids: Collection[int]) -> None:
        self.number = number
        # The ids whose outcomes have not been taken, and how many of them the host still has.
        self.pending, self.unfinished = set(ids), len(ids)
        self.ended: queue.SimpleQueue[Mapping[int, Outcome] | Exception] = queue.SimpleQueue()
        self._host = host

    @property
    def progress(self) -> Mapping[int, float]:
        """By id: the games done, of each match that has begun."""
        return self._host.status.progress.get(self.number, {})

    def take(self, timeout: float = _TICK_SECONDS) -> dict[int, Outcome]:
        """Wait a moment for a match to end, and return the outcomes of all that have, by id."""
        outcomes: dict[int, Outcome] = {}
        with suppress(queue.Empty):
            while len(outcomes) < len(self.pending):
                ended = self.ended.get(timeout=0 if outcomes else timeout)
                if isinstance(ended, Exception):
                    self.ended.put(ended)
                    if not outcomes:
                        raise ended
                    break
                outcomes |= {id: outcome for id, outcome in ended.items() if id in self.pending}
        self.pending -= outcomes.keys()
        return outcomes

    def drop(self, ids: Collection[int]) -> None:
        if ids:
            self._host.send(Drop(self.number, list(ids)))
            self.pending = self.pending.difference(ids)

    def close(self) -> None:
        self.drop(self.pending)
        self._host.forget(self)


class Host:
    """A match host, as its pool sees it. Its process starts when needed, and again if it dies."""

    def __init__(self, cores: int, memory: int) -> None:
        self.cores, self.memory = cores, memory
        self.status = Status()
        self._orders = Orders(cores, memory)
        self._waited = Counter[str]()
        self._blocks: dict[int, Block] = {}
        self._numbers = itertools.count()
        self._process: subprocess.Popen[bytes] | None = None
        self._link: tuple[socket.socket, Connection] | None = None
        # A send may wait for the host, which may wait to be read. So reading has its own lock.
        self._sending, self._noting = threading.RLock(), threading.Lock()
        self._is_closed = False

    @property
    def matches(self) -> int:
        """How many of its blocks' matches have not ended."""
        return sum(block.unfinished for block in list(self._blocks.values()))

    def start(self) -> None:
        with self._sending:
            if self._is_closed:
                raise Cancelled
            if self._link:
                return
            ours, theirs = socket.socketpair()
            with theirs:
                # In a session of its own, it survives Ctrl-C long enough to remove its sandboxes.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "referee.play.match.host", str(theirs.fileno())],
                    env=_HOST_ENVIRONMENT | os.environ,
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )
            self._link = ours, Connection(ours.dup().detach())
            threading.Thread(target=self._listen, args=self._link, daemon=True).start()
            self.send(self._orders)

    def submit(self, matches: Mapping[int, MatchSpec]) -> Block:
        """Have some matches played, all at one table. They go by ids of the caller's choosing."""
        with self._sending:
            self.start()
            block = Block(self, next(self._numbers), matches.keys())
            self._blocks[block.number] = block
            self.send(NewBlock(block.number, matches))
        return block

    def use_cores(self, cores: int) -> None:
        """Have it use so many of its cores from now on."""
        if cores != self._orders.cores:
            self._orders = replace(self._orders, cores=cores)
            self.send(self._orders)

    def note_matches_to_come(self, by_key: Mapping[str, int]) -> None:
        self._orders = replace(self._orders, matches_to_come=by_key)
        self.send(self._orders)

    def take_waits(self) -> Mapping[str, float]:
        """By key: the seconds for which each bot was waited for, since this was last called."""
        with self._noting:
            waited, self._waited = self._waited, Counter()
        return waited

    def send(self, message: NewBlock | Drop | Orders) -> None:
        """A host that has died is found out by the thread that listens to it."""
        with self._sending, suppress(OSError):
            if self._link:
                self._link[1].send(message)

    def forget(self, block: Block) -> None:
        self._blocks.pop(block.number, None)

    def hang_up(self) -> None:
        self._is_closed = True
        with self._sending, suppress(OSError):
            if self._link:
                self._link[0].shutdown(socket.SHUT_RDWR)

    def wait(self) -> None:
        if process := self._process:
            try:
                process.wait(_SHUTDOWN_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _listen(self, link: socket.socket, pipe: Connection) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._note(pipe.recv())
        finally:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            with self._sending, link, pipe:
                self._link, self.status, blocks, self._blocks = None, Status(), self._blocks, {}
            died = PlatformError("The process that was playing the match died.")
            for block in list(blocks.values()):
                block.ended.put(Cancelled() if self._is_closed else died)

    def _note(self, message: Ended | Status) -> None:
        if isinstance(message, Status):
            self.status = message
            with self._noting:
                self._waited.update(message.waited)
            return
        for number, outcomes in message.outcomes.items():
            if block := self._blocks.get(number):
                block.unfinished -= len(outcomes)
                block.ended.put(outcomes)


class MatchPool:
    """The match hosts of one command. They share `jobs` cores, and `budget` bytes for sandboxes.

    A league's jobs share hosts, and so the bots' processes. But `few_bots` would mostly wait for
    each other there, so then each job has a host, with its own processes of them.
    """

    def __init__(self, jobs: int, budget: int, *, few_bots: bool = False) -> None:
        self.jobs = jobs
        count = jobs if few_bots else math.ceil(jobs / _JOBS_PER_HOST)
        count = min(count, max(budget // _LEAST_HOST_MEMORY, 1))
        shares = [len(range(index, jobs, count)) for index in range(count)]
        self.hosts = [Host(cores, budget * cores // jobs) for cores in shares]

    @classmethod
    def for_one_table(cls, provider: SandboxProvider, jobs: int | None, table: Table) -> Self:
        """Make a pool for a few bots, of `jobs` jobs or as many as cores and memory allow."""
        check_jobs(jobs)
        budget, limits = memory_budget(provider), table.limits
        by_cores = settings.cores() // math.ceil(limits.cpus)
        fitting = max(min(by_cores, budget // (table.seats * limits.memory_size)), 1)
        return cls(jobs or fitting, budget, few_bots=True)

    def submit(self, matches: Mapping[int, MatchSpec]) -> Block:
        """Give a block to the host that has least to do."""
        return min(self.hosts, key=lambda host: host.matches / host.cores).submit(matches)

    def play(self, spec: MatchSpec, tick: Tick = no_tick) -> MatchResult:
        """Play one match, and wait for it. A bot that has just played here is still live."""
        keys = {bot.key for bot in spec.lineup}
        host = max(self.hosts, key=lambda h: (len(keys & h.status.bots.keys()), -h.matches))
        with closing(host.submit({0: spec})) as block:
            while not (outcomes := block.take()):
                tick()
        return result_of(outcomes[0])

    def close(self) -> None:
        """Abandon the matches in play, and wait until all sandboxes have gone."""
        for host in self.hosts:
            host.hang_up()
        for host in self.hosts:
            host.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def result_of(outcome: Outcome) -> MatchResult:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
