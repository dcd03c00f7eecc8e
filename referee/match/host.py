"""A process that plays the matches that a `MatchPool` sends it, and keeps their sandboxes warm.

When the pool's end of the socket closes, for whatever reason, it removes its sandboxes and exits.
"""

import gc
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from referee.errors import ArenaError
from referee.match.runner import play_match
from referee.match.warm import WarmSandboxes

# The next match usually comes at once, often for the same bot, and then pausing would be waste.
_GRACE_SECONDS = 0.2
_IDLE_POLL_SECONDS = 10


def serve(pool: Connection, warm: WarmSandboxes) -> None:
    while True:
        wait = _GRACE_SECONDS
        while not pool.poll(wait):
            warm.idle()
            wait = _IDLE_POLL_SECONDS
        try:
            pool.send(play_match(pool.recv(), warm, pool.send))
        except ArenaError as error:
            pool.send(error)


def main() -> None:
    # A service manager signals every process. The pool decides when this one ends.
    signal.signal(signal.SIGTERM, lambda *_: None)
    # A match makes many small lists and almost no cycles.
    gc.set_threshold(100_000)
    warm = WarmSandboxes(budget=int(sys.argv[2]))
    try:
        with suppress(EOFError, ConnectionError):
            serve(Connection(int(sys.argv[1])), warm)
    finally:
        warm.close()


if __name__ == "__main__":
    main()
