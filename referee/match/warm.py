"""Sandboxes kept between matches, within a budget of memory. An idle one is paused."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from referee.errors import PlatformError
from referee.match.connection import Connection
from referee.match.spec import MatchBot, MatchSpec

IDLE_SECONDS = 120


@dataclass
class _IdleSandbox:
    connection: Connection
    since: float
    paused: bool = False


class WarmSandboxes:
    def __init__(self) -> None:
        self._budget = 0
        # The one that has been idle longest comes first.
        self._kept: dict[str, _IdleSandbox] = {}
        # The match in play, or else the last one. Its sandboxes are never stopped to make room.
        self._match: MatchSpec | None = None

    def make_room(self, spec: MatchSpec) -> None:
        """Each sandbox counts at its whole limit, which is what it may come to hold."""
        self._match = spec
        self._pause(self._trim())

    def set_budget(self, budget: int) -> None:
        self._budget = budget
        self._trim()

    def take(self, bot: MatchBot, spec: MatchSpec) -> Connection:
        connection = self._wake(bot.key, spec) or Connection(bot.prepared.start(spec.limits))
        connection.assign(spec)
        return connection

    def keep(self, bot: MatchBot, connection: Connection) -> None:
        self._kept[bot.key] = _IdleSandbox(connection, time.monotonic())

    def idle(self) -> None:
        """Between matches: pause the sandboxes, and stop those that have been idle too long."""
        old = time.monotonic() - IDLE_SECONDS
        self._drop([key for key, kept in self._kept.items() if kept.since < old])
        self._pause(list(self._kept))

    def close(self) -> None:
        self._drop(list(self._kept))

    def _trim(self) -> list[str]:
        """Stop other matches' sandboxes until all fit the budget. Returns the keys of the rest."""
        if not self._match:
            return []
        wanted = {bot.key for bot in self._match.lineup}
        idle = [key for key in self._kept if key not in wanted]
        total = self._match.memory + sum(map(self._size, idle))
        while idle and total > self._budget:
            total -= self._size(idle[0])
            self._drop([idle.pop(0)])
        return idle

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

    def _size(self, key: str) -> int:
        return self._kept[key].connection.sandbox.limits.memory_size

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
