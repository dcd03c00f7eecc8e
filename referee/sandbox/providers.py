"""Which kind of sandbox a match runs in."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING

from referee import settings
from referee.text import Notify

if TYPE_CHECKING:
    from referee.sandbox.base import SandboxProvider


class Isolation(Enum):
    # Docker, and only a daemon that enforces every limit.
    STRICT = auto()
    DOCKER = auto()
    # Plain processes. But a match with a user's bot in it uses Docker, if a daemon answers.
    USERS_BOTS = auto()
    NONE = auto()


def isolation_for(sandbox: str | None, obeys_flag: bool = False) -> Isolation:
    """Only some commands' own --sandbox flag takes users' bots out of Docker."""
    if obeys_flag and sandbox == "process":
        return Isolation.NONE
    is_process = (sandbox or settings.sandbox()) == "process"
    return Isolation.USERS_BOTS if is_process else Isolation.DOCKER


class Providers:
    """Thread-safe. Each is opened on first use, since reading results needs none."""

    def __init__(self, isolation: Isolation, notify: Notify) -> None:
        self._isolation = isolation
        self._notify = notify
        self._default = (
            "process" if isolation in (Isolation.USERS_BOTS, Isolation.NONE) else "docker"
        )
        self._open: dict[str, SandboxProvider] = {}
        # The daemon is asked only once. After it has answered, losing it is an outage.
        self._has_docker: bool | None = None
        self._warned: set[str] = set()
        self._lock = threading.RLock()

    def default(self) -> SandboxProvider:
        return self._provider(self._default)

    def choose(self, owners: Mapping[str, str | None]) -> SandboxProvider:
        """For a match. `owners` has each of its bots by name, with the user who owns it, if any."""
        owned = [f"{bot} (by {owner})" for bot, owner in owners.items() if owner]
        if not owned or self._default == "docker":
            return self.default()
        with self._lock:
            if self._isolation is Isolation.USERS_BOTS and self._daemon_answers():
                return self._provider("docker")
            if new := [each for each in owned if each not in self._warned]:
                self._warned.update(new)
                cause = "Docker cannot be reached, so " * (self._isolation is not Isolation.NONE)
                self._notify(
                    f"Warning: {cause}this code is about to run with no isolation, and can do "
                    f"all that you can: {', '.join(new)}."
                )
        return self.default()

    def in_use(self) -> list[SandboxProvider]:
        kinds = {self._default, "docker"} if self._has_docker else {self._default}
        return [self._provider(kind) for kind in sorted(kinds)]

    def reset(self) -> None:
        with self._lock:
            self._open.clear()

    def _daemon_answers(self) -> bool:
        from referee.sandbox.daemon import NoDaemon

        if self._has_docker is None:
            try:
                self._provider("docker")
            except NoDaemon:
                self._has_docker = False
            else:
                self._has_docker = True
                self._notify("Matches with a user's bot in them run in Docker, not as processes.")
        return self._has_docker

    def _provider(self, kind: str) -> SandboxProvider:
        with self._lock:
            if kind not in self._open:
                is_strict = self._isolation is Isolation.STRICT
                self._open[kind] = open_provider(kind, self._notify, is_strict)
            return self._open[kind]


def open_provider(kind: str, notify: Notify, requires_limits: bool = False) -> SandboxProvider:
    if kind == "process":
        from referee.sandbox.process import ProcessProvider

        return ProcessProvider(notify)
    from referee.sandbox.images import ContainerProvider

    return ContainerProvider(notify, requires_limits)
