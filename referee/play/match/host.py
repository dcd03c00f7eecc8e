"""A process that plays the blocks that a `MatchPool` sends it, and keeps their bots live.

When the pool's end of the socket closes, for whatever reason, it removes its sandboxes and exits.
"""

import asyncio
import gc
import resource
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

from referee.play.match.floor import Floor
from referee.play.match.messages import Ended, Status
from referee.play.match.window import MAX_LIVE_BOTS

# They wait for Docker, which can take a second to answer.
_THREADS = 24
# Each live bot has a few, and macOS allows a process only 256 unless it asks.
_OPEN_FILES = 16 * MAX_LIVE_BOTS


async def serve(pool: Connection) -> None:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))

    def send(message: Ended | Status) -> None:
        with suppress(ConnectionError):
            pool.send(message)

    floor = Floor(send)
    playing = asyncio.create_task(floor.run())

    def listen() -> None:
        try:
            with suppress(EOFError, ConnectionError):
                while True:
                    loop.call_soon_threadsafe(floor.receive, pool.recv())
        finally:
            loop.call_soon_threadsafe(playing.cancel)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(asyncio.CancelledError):
        await playing


def main() -> None:
    # A service manager signals every process. The pool decides when this one ends.
    signal.signal(signal.SIGTERM, lambda *_: None)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < soft < _OPEN_FILES:
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (min(_OPEN_FILES, hard) if hard > 0 else _OPEN_FILES, hard)
        )
    # A block makes many small lists and almost no cycles.
    gc.freeze()
    gc.set_threshold(100_000)
    asyncio.run(serve(Connection(int(sys.argv[1]))))


if __name__ == "__main__":
    main()
