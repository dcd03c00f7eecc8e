"""Whether this machine can run bots at all. If it cannot, no job is to blame for failing on it."""

import tempfile

from referee.common import settings
from referee.common.errors import ArenaError, MachineFault
from referee.common.limits import MB, Limits
from referee.play.bundle.examples import example
from referee.play.sandbox.providers import Providers
from referee.play.tasks.stock import BotStock


def try_disk() -> None:
    with tempfile.TemporaryFile(dir=settings.cache()) as file:
        file.write(bytes(MB))


def try_sandbox(providers: Providers) -> None:
    for provider in providers.in_use():
        provider.prepare(example("random"), Limits()).start(Limits()).close()


def find_fault(stock: BotStock) -> MachineFault | None:
    """Look for a fault, by trying the disk and a house bot's sandbox."""
    stock.reset()
    try:
        try_disk()
        try_sandbox(stock.providers)
    except (ArenaError, OSError) as error:
        return MachineFault.caused_by(error)
    return None
