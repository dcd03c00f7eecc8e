"""One arena: its database, and the sandboxes that its bots run in."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from referee.common.errors import PlatformError
from referee.common.limits import MAX_LIMITS
from referee.common.text import Notify
from referee.common.ticks import Tick, no_tick
from referee.contest.core.access import Caller
from referee.contest.store import bots
from referee.contest.store.bots import BotVersion
from referee.contest.store.database import Database
from referee.play import cache
from referee.play.sandbox.providers import Isolation, Providers

if TYPE_CHECKING:
    from referee.play.bundle.bundle import Bundle
    from referee.play.sandbox.base import PreparedBot, SandboxProvider


class Arena:
    """An open arena: its database, and the sandboxes for its bots. It is thread-safe."""

    def __init__(
        self,
        url: str | None = None,
        isolation: Isolation = Isolation.DOCKER,
        notify: Notify = lambda text: None,
    ) -> None:
        self.database = Database(url, notify)
        self.providers = Providers(isolation, notify)
        self.notify = notify
        # Tells this process's dispatcher, if it has one, that the waiting uploads have changed.
        self.wake_dispatcher: Callable[[], None] = lambda: None
        self.image_group = self.database.fingerprint
        self._prepared: dict[tuple[SandboxProvider, BotVersion], PreparedBot] = {}
        self._preparing: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    def bundle(self, digest: str, name: str) -> Bundle:
        from referee.play.bundle.pack import read_stored_zip

        with self.database.read() as session:
            archive = bots.archive(session, digest)
        return read_stored_zip(archive, name)

    def provider_for(self, versions: Iterable[BotVersion]) -> SandboxProvider:
        return self.providers.choose({version.name: version.owner for version in versions})

    def prepare(
        self, provider: SandboxProvider, version: BotVersion, tick: Tick = no_tick
    ) -> PreparedBot:
        from referee.play.sandbox.base import SHARED

        with self._preparing[version.id]:
            if not (prepared := self._prepared.get((provider, version))):
                bundle = self.bundle(version.digest, version.name)
                group = SHARED if version.house else self.image_group
                prepared = provider.prepare(bundle, MAX_LIMITS, version.pins.split(), tick, group)
                self._prepared[provider, version] = prepared
            return prepared

    def clean_up(self) -> None:
        """Trim the cache, and remove unused images. Whatever fails is tried again the next time."""
        with suppress(PlatformError, OSError):
            cache.keep_to_budget()
            self.remove_unused_images()

    def remove_unused_images(self) -> None:
        """Remove the images of versions and uploads that are neither entered nor waiting."""
        for provider in self.providers.in_use():
            provider.remove_images(self.image_group, self._unused, with_wheels=True)
        prepared = list(self._prepared)
        unused = self._unused({version.digest for _, version in prepared})
        for provider, version in prepared:
            if version.digest in unused:
                self._prepared.pop((provider, version), None)

    def reset_sandbox(self) -> None:
        """Forget sandbox state after a failure: an image may be gone, or the daemon replaced."""
        self.providers.reset()
        self._prepared.clear()

    def _unused(self, digests: set[str]) -> set[str]:
        with self.database.read() as session:
            return bots.unused_digests(session, digests)


def clean_up_after(arena: Arena, caller: Caller) -> None:
    """Free what a local command has just made unused. A server does that in the background."""
    if caller.is_local:
        arena.clean_up()
