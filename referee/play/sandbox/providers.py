"""Which kind of sandbox a match runs in."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING

from referee.common import settings
from referee.common.text import Notify, some_names

if TYPE_CHECKING:
    from referee.play.sandbox.base import SandboxProvider


class Isolation(Enum):
    # Docker, and only a daemon that enforces every limit.
    STRICT = auto()
    # Docker. Once a user's bot is to run, it is as strict.
    DOCKER = auto()
    # Docker, whatever it enforces.
    UNENFORCED = auto()
    # Plain processes. But a match with a user's bot in it uses Docker.
    USERS_BOTS = auto()
    NONE = auto()


def isolation_for(sandbox: str | None, obeys_flag: bool = False) -> Isolation:
    """Choose the isolation. Only some commands' --sandbox flag takes users' bots out of Docker."""
    if obeys_flag and sandbox == "process":
        return Isolation.NONE
    is_process = (sandbox or settings.sandbox()) == "process"
    return Isolation.USERS_BOTS if is_process else Isolation.DOCKER


class Providers:
    """The sandbox providers, thread-safe. Each opens on first use: reading results needs none."""

    def __init__(self, isolation: Isolation, notify: Notify) -> None:
        self._isolation = isolation
        self._notify = notify
        self._default = (
            "process" if isolation in (Isolation.USERS_BOTS, Isolation.NONE) else "docker"
        )
        self._open: dict[str, SandboxProvider] = {}
        # The last users' bots that were given Docker, each with its owner.
        self._users_bots: Sequence[str] = ()
        self._requires_limits = isolation is Isolation.STRICT
        self._warned: set[str] = set()
        self._lock = threading.RLock()

    def default(self) -> SandboxProvider:
        return self._provider(self._default)

    def choose(self, owners: Mapping[str, str | None]) -> SandboxProvider:
        """Choose a match's provider. `owners` gives each bot's owning user, if any, by bot name."""
        owned = [f"{bot} (by {owner})" for bot, owner in owners.items() if owner]
        if not owned:
            return self.default()
        with self._lock:
            if self._isolation is not Isolation.NONE:
                return self._docker_for(owned)
            if new := [each for each in owned if each not in self._warned]:
                self._warned.update(new)
                self._notify(
                    "Warning: this code is about to run with no isolation, and can do all that "
                    f"you can: {', '.join(new)}."
                )
        return self.default()

    def in_use(self) -> list[SandboxProvider]:
        with self._lock:
            for_users = [self._docker_for(self._users_bots)] if self._users_bots else []
            return list(dict.fromkeys([*for_users, self.default()]))

    def reset(self) -> None:
        with self._lock:
            self._open.clear()

    def _docker_for(self, owned: Sequence[str]) -> SandboxProvider:
        from referee.play.sandbox.daemon import NoDaemon

        is_news = self._default == "process" and not self._users_bots
        self._users_bots = owned
        may_lack_limits = self._isolation is Isolation.UNENFORCED or settings.allows_unenforced()
        if not (self._requires_limits or may_lack_limits):
            self._requires_limits = True
            self._open.pop("docker", None)
        try:
            provider = self._provider("docker")
        except NoDaemon as error:
            raise NoDaemon(
                f"{error}\nA user's bot runs only in Docker: {some_names(owned, 5)}."
            ) from None
        if is_news:
            self._notify("Matches with a user's bot in them run in Docker, not as processes.")
        return provider

    def _provider(self, kind: str) -> SandboxProvider:
        with self._lock:
            if kind not in self._open:
                self._open[kind] = open_provider(kind, self._notify, self._requires_limits)
            return self._open[kind]


def open_provider(kind: str, notify: Notify, requires_limits: bool = False) -> SandboxProvider:
    if kind == "process":
        from referee.play.sandbox.process import ProcessProvider

        return ProcessProvider(notify)
    from referee.play.sandbox.images import ContainerProvider

    return ContainerProvider(notify, requires_limits)
