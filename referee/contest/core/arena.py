"""One arena: its database, and the sandboxes that its bots run in."""

from collections.abc import Callable

from referee.common.text import Notify
from referee.contest.core.access import Caller
from referee.contest.store import bots, tournaments
from referee.contest.store.database import Database
from referee.play.sandbox.providers import Isolation, Providers
from referee.play.tasks.stock import BotStock


class Arena:
    """An open arena: its database, and the sandboxes for its bots. It is thread-safe.

    Its methods are the `Records` that a machine may ask for, whether that is this one or a worker.
    """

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
        self.stock = BotStock(self.providers, self, self.database.fingerprint)

    def archive(self, digest: str) -> bytes:
        with self.database.read() as session:
            return bots.archive(session, digest)

    def unused_digests(self, digests: set[str]) -> set[str]:
        with self.database.read() as session:
            return bots.unused_digests(session, digests)

    def settle_engine_form(self, tournament_id: int, offered: str) -> str | None:
        with self.database.write(shared_lock=True) as session:
            return tournaments.settle_engine_form(session, tournament_id, offered)


def clean_up_after(arena: Arena, caller: Caller) -> None:
    """Free what a local command has just made unused. A server does that in the background."""
    if caller.is_local:
        arena.stock.clean_up()
