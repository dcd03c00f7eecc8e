"""A process that plays the matches that a `MatchPool` sends it, and keeps their sandboxes warm.

When the pool's end of the socket closes, for whatever reason, it removes its sandboxes and exits.
"""

import gc
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from referee.common.errors import ArenaError
from referee.play.match.runner import play_match
from referee.play.match.spec import MatchProgress, Orders
from referee.play.match.warm import WarmSandboxes

# The next match usually comes at once, often for the same bot, and then pausing would be waste.
_GRACE_SECONDS = 0.2
_IDLE_POLL_SECONDS = 10
_ORDERS_POLL_SECONDS = 0.2


class _PoolSupervisor:
    """The pool, as a match sees it."""

    def __init__(self, pool: Connection, warm: WarmSandboxes) -> None:
        self._pool = pool
        self._warm = warm
        self._progress = MatchProgress(0, 0)
        self._is_paused = False
        self._next_poll = 0.0

    def obey(self, orders: Orders) -> None:
        self._is_paused = orders.paused
        self._warm.set_budget(orders.memory)

    def report(self, progress: MatchProgress) -> None:
        self._progress = progress
        self._pool.send(progress)

    def wants_pause(self) -> bool:
        if time.monotonic() > self._next_poll:
            self._next_poll = time.monotonic() + _ORDERS_POLL_SECONDS
            while self._pool.poll():
                self.obey(self._pool.recv())
        return self._is_paused

    def wait_until_resumed(self) -> None:
        """Wait out a pause. Reports go on, since the pool sends orders only in reply to one."""
        while self._is_paused:
            self._pool.send(self._progress)
            if self._pool.poll(_ORDERS_POLL_SECONDS):
                self.obey(self._pool.recv())


def serve(pool: Connection, warm: WarmSandboxes) -> None:
    supervisor = _PoolSupervisor(pool, warm)
    while True:
        wait = _GRACE_SECONDS
        while not pool.poll(wait):
            warm.idle()
            wait = _IDLE_POLL_SECONDS
        if isinstance(message := pool.recv(), Orders):
            supervisor.obey(message)
            continue
        try:
            pool.send(play_match(message, warm, supervisor))
        except ArenaError as error:
            pool.send(error)


def main() -> None:
    # A service manager signals every process. The pool decides when this one ends.
    signal.signal(signal.SIGTERM, lambda *_: None)
    # A match makes many small lists and almost no cycles.
    gc.set_threshold(100_000)
    warm = WarmSandboxes()
    try:
        with suppress(EOFError, ConnectionError):
            serve(Connection(int(sys.argv[1])), warm)
    finally:
        warm.close()


if __name__ == "__main__":
    main()
