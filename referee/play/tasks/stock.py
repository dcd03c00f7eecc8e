"""The stored bots that a machine has made ready to run, and the images that it keeps of them."""

from __future__ import annotations

import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Protocol

from referee.common.errors import MachineFault, PlatformError
from referee.common.limits import MAX_LIMITS
from referee.common.ticks import Tick
from referee.play import cache
from referee.play.sandbox.providers import Providers

if TYPE_CHECKING:
    from referee.play.bundle.bundle import Bundle
    from referee.play.sandbox.base import PreparedBot, SandboxProvider


class Records(Protocol):
    """All that a machine may ask of the arena that it works for."""

    def archive(self, digest: str) -> bytes:
        """Fetch a bot's files, as a zip."""

    def unused_digests(self, digests: set[str]) -> set[str]:
        """Pick the digests of the bots that are no longer entered or waiting for a check."""

    def settle_engine_form(self, tournament_id: int, offered: str) -> str | None:
        """Return a tournament's form of the engine. If it has none, it takes the offered one."""


class StoredBot(NamedTuple):
    name: str
    # The name of the user who owns it.
    owner: str | None
    digest: str
    pins: tuple[str, ...] = ()
    is_house: bool = False


class TournamentRef(NamedTuple):
    id: int
    name: str
    # None until its first bot has run.
    engine_form: str | None


class NoCompiledEngine(MachineFault):
    """This machine cannot give a tournament's bots the compiled engine that the others had."""


class BotStock:
    """One arena's bots on this machine. It is thread-safe."""

    def __init__(self, providers: Providers, records: Records, image_group: str) -> None:
        self.providers = providers
        self.image_group = image_group
        self._records = records
        self._prepared: dict[tuple[SandboxProvider, StoredBot], PreparedBot] = {}
        self._preparing: defaultdict[StoredBot, threading.Lock] = defaultdict(threading.Lock)

    def bundle(self, digest: str, name: str) -> Bundle:
        from referee.play.bundle.pack import read_stored_zip

        return read_stored_zip(self._records.archive(digest), name)

    def prepare(self, provider: SandboxProvider, bot: StoredBot, tick: Tick) -> PreparedBot:
        from referee.play.sandbox.base import SHARED

        with self._preparing[bot]:
            if not (prepared := self._prepared.get((provider, bot))):
                bundle = self.bundle(bot.digest, bot.name)
                group = SHARED if bot.is_house else self.image_group
                prepared = provider.prepare(bundle, MAX_LIMITS, bot.pins, tick, group)
                self._prepared[provider, bot] = prepared
            return prepared

    def in_tournaments_form(self, tournament: TournamentRef, bot: PreparedBot) -> PreparedBot:
        """Give a bot its tournament's form of the engine, since the other would change its clock.

        The tournament's first bot decides which form that is.
        """
        from referee.play.sandbox.engine_builds import EngineBuild

        offered = bot.launch.engine
        form = tournament.engine_form or self._records.settle_engine_form(
            tournament.id, offered.form
        )
        if form == "compiled" and offered.form == "python":
            raise NoCompiledEngine(
                f"The bots of {tournament.name} have the compiled engine, and this machine would "
                f"give them plain Python, which is far slower. {offered.reason}"
            )
        if form == "python":
            return replace(bot, launch=replace(bot.launch, engine=EngineBuild("python")))
        return bot

    def clean_up(self) -> None:
        """Trim the cache, and remove unused images. Whatever fails is tried again the next time."""
        with suppress(PlatformError, OSError):
            cache.keep_to_budget()
            for provider in self.providers.in_use():
                provider.remove_images(
                    self.image_group, self._records.unused_digests, with_wheels=True
                )
            prepared = list(self._prepared)
            unused = self._records.unused_digests({bot.digest for _, bot in prepared})
            for provider, bot in prepared:
                if bot.digest in unused:
                    self._prepared.pop((provider, bot), None)

    def reset(self) -> None:
        """Forget sandbox state after a failure: an image may be gone, or the daemon replaced."""
        self.providers.reset()
        self._prepared.clear()
