"""One arena: its database, and the sandbox that its bots run in."""

import threading
from collections import defaultdict

from referee.bundle.bundle import Bundle
from referee.bundle.pack import read_zip
from referee.limits import WIDEST
from referee.sandbox.base import Launch, Provider
from referee.sandbox.choose import open_provider
from referee.store import bots
from referee.store.bots import BotVersion
from referee.store.database import Database
from referee.text import Notify


class Arena:
    """Threads may share one."""

    def __init__(
        self, url: str | None = None, sandbox: str = "docker", notify: Notify = lambda text: None
    ) -> None:
        self.database = Database(url)
        self.sandbox = sandbox
        self.notify = notify
        self._provider: Provider | None = None
        self._launches: dict[int, Launch] = {}
        self._lock = threading.Lock()
        self._preparing: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    @property
    def provider(self) -> Provider:
        """Opened on first use, since reading results needs no Docker."""
        with self._lock:
            self._provider = self._provider or open_provider(self.sandbox, self.notify)
            return self._provider

    def bundle(self, digest: str, name: str) -> Bundle:
        with self.database.read() as session:
            archive = bots.archive(session, digest)
        return read_zip(archive, name, WIDEST)

    def launch(self, version: BotVersion) -> Launch:
        with self._preparing[version.id]:
            if not (launch := self._launches.get(version.id)):
                bundle = self.bundle(version.digest, version.name)
                launch = self.provider.prepare(bundle, WIDEST, version.pins.split())
                self._launches[version.id] = launch
            return launch

    def forget_sandbox(self) -> None:
        """After a failure: an image may have been removed, or the daemon replaced."""
        with self._lock:
            self._provider = None
            self._launches.clear()
