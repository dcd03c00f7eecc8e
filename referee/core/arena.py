"""One arena: its database, and the sandbox that its bots run in."""

import threading
from collections import defaultdict

from referee.bundle.bundle import Bundle
from referee.bundle.pack import read_zip
from referee.limits import MAX_LIMITS
from referee.sandbox.base import PreparedBot, SandboxProvider
from referee.sandbox.providers import open_provider
from referee.store import bots
from referee.store.bots import BotVersion
from referee.store.database import Database
from referee.text import Notify
from referee.ticks import Tick, no_tick


class Arena:
    """Thread-safe."""

    def __init__(
        self, url: str | None = None, sandbox: str = "docker", notify: Notify = lambda text: None
    ) -> None:
        self.database = Database(url)
        self.sandbox = sandbox
        self.notify = notify
        self._provider: SandboxProvider | None = None
        self._prepared: dict[int, PreparedBot] = {}
        self._lock = threading.Lock()
        self._preparing: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    @property
    def provider(self) -> SandboxProvider:
        """Opened on first use, since reading results needs no Docker."""
        with self._lock:
            self._provider = self._provider or open_provider(self.sandbox, self.notify)
            return self._provider

    def bundle(self, digest: str, name: str) -> Bundle:
        with self.database.read() as session:
            archive = bots.archive(session, digest)
        return read_zip(archive, name, MAX_LIMITS)

    def prepare(self, version: BotVersion, tick: Tick = no_tick) -> PreparedBot:
        with self._preparing[version.id]:
            if not (prepared := self._prepared.get(version.id)):
                bundle = self.bundle(version.digest, version.name)
                prepared = self.provider.prepare(bundle, MAX_LIMITS, version.pins.split(), tick)
                self._prepared[version.id] = prepared
            return prepared

    def reset_sandbox(self) -> None:
        """After a failure: an image may have been removed, or the daemon replaced."""
        with self._lock:
            self._provider = None
            self._prepared.clear()
