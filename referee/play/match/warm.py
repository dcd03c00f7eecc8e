"""Sandboxes kept between matches, within a budget of memory. An idle one is paused."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from referee.common.errors import PlatformError
from referee.play.match.connection import Connection
from referee.play.match.spec import MatchBot, MatchSpec
from referee.play.sandbox.base import Sandbox

IDLE_SECONDS = 120
# Each has open files here, of which macOS allows a process 256, and takes time to remove.
MAX_IDLE = 64


@dataclass
class _IdleSandbox:
    connection: Connection
    since: float
    paused: bool = False
    # Measured only while it is paused, when it cannot grow.
    held_memory: int | None = None

    @property
    def memory(self) -> int:
        """The most memory that the sandbox can be holding."""
        return self.held_memory or self.connection.sandbox.limits.memory_size


class WarmSandboxes:
    def __init__(self) -> None:
        self._budget = 0
        # The one that has been idle longest comes first.
        self._kept: dict[str, _IdleSandbox] = {}
        # The match in play, or else the last one. Its sandboxes are never stopped to make room.
        self._match: MatchSpec | None = None
        self._starter = ThreadPoolExecutor(1)
        self._starting: dict[str, Future[Sandbox]] = {}

    def prepare_for(self, spec: MatchSpec) -> None:
        """Make room for the match, and begin to start the sandboxes that it lacks.

        No bot runs in one until it is taken, so bots still load one at a time.
        """
        self._match = spec
        self._drop_untaken()
        self._pause(self._others())
        self._trim()
        for bot in spec.lineup:
            if bot.key not in self._kept and bot.key not in self._starting:
                self._starting[bot.key] = self._starter.submit(bot.prepared.start, spec.limits)

    def set_budget(self, budget: int) -> None:
        self._budget = budget
        self._trim()

    def take(self, bot: MatchBot, spec: MatchSpec) -> Connection:
        connection = self._wake(bot.key, spec) or Connection(self._start(bot, spec))
        connection.assign(spec)
        return connection

    def keep(self, bot: MatchBot, connection: Connection) -> None:
        self._kept[bot.key] = _IdleSandbox(connection, time.monotonic())

    def idle(self) -> None:
        """Pause the sandboxes between matches, and stop those that have been idle too long."""
        old = time.monotonic() - IDLE_SECONDS
        self._drop_untaken()
        self._drop([key for key, kept in self._kept.items() if kept.since < old])
        self._pause(list(self._kept))

    def close(self) -> None:
        self._drop_untaken()
        self._drop(list(self._kept))

    def _start(self, bot: MatchBot, spec: MatchSpec) -> Sandbox:
        starting = self._starting.pop(bot.key, None)
        return (starting or self._starter.submit(bot.prepared.start, spec.limits)).result()

    def _drop_untaken(self) -> None:
        """A match can end before one of its bots has had a turn."""
        while self._starting:
            _, starting = self._starting.popitem()
            if not starting.cancel() and not starting.exception():
                starting.result().close()

    def _others(self) -> list[str]:
        """The keys of other matches' sandboxes."""
        wanted = {bot.key for bot in self._match.lineup} if self._match else set()
        return [key for key in self._kept if key not in wanted]

    def _trim(self) -> None:
        """Stop other matches' sandboxes until all fit the budget.

        A measurement may take a second, so a sandbox counts at its limit for as long as that fits.
        """
        if not self._match:
            return
        room = self._budget - self._match.memory
        while keys := self._others():
            others = [self._kept[key] for key in keys]
            if len(others) <= MAX_IDLE and sum(kept.memory for kept in others) <= room:
                return
            unmeasured = [kept for kept in others if kept.paused and not kept.held_memory]
            if unmeasured and room > 0 and len(others) <= MAX_IDLE:
                unmeasured[0].held_memory = _measure(unmeasured[0].connection.sandbox)
            else:
                self._drop(keys[:1])

    def _wake(self, key: str, spec: MatchSpec) -> Connection | None:
        if not (kept := self._kept.get(key)):
            return None
        try:
            # A process that has seen these deals before could remember them.
            if not kept.connection.has_seen_any(spec):
                if kept.paused:
                    kept.connection.sandbox.resume()
                return self._kept.pop(key).connection
        except PlatformError:
            pass
        self._drop([key])
        return None

    def _pause(self, keys: Iterable[str]) -> None:
        for key in keys:
            if not (kept := self._kept[key]).paused:
                try:
                    kept.connection.sandbox.pause()
                    kept.paused = True
                except PlatformError:
                    self._drop([key])

    def _drop(self, keys: list[str]) -> None:
        sandboxes = [self._kept.pop(key).connection.sandbox for key in keys]
        with ThreadPoolExecutor(8) as threads:
            for sandbox in sandboxes:
                threads.submit(sandbox.close)


def _measure(sandbox: Sandbox) -> int:
    """Its limit, if it cannot be measured."""
    with suppress(PlatformError):
        if held := sandbox.held_memory():
            return held
    return sandbox.limits.memory_size
