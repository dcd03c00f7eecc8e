"""Telling PostgreSQL at regular intervals that this process is alive."""

import math
import threading
from collections.abc import Callable
from contextlib import suppress

from sqlmodel import Session

from referee.common.errors import PlatformError
from referee.contest.store.database import Database

_MISSED_HEARTBEATS = 4


def lease_seconds(interval: float) -> int:
    """Give the seconds for which one heartbeat keeps a lease alive."""
    return math.ceil(_MISSED_HEARTBEATS * interval)


class Heartbeat:
    """A thread that calls `beat` at intervals, each time in a new transaction."""

    def __init__(
        self, database: Database, interval: float, beat: Callable[[Session], None]
    ) -> None:
        self._stopped = threading.Event()
        self._error: Exception | None = None
        self._thread = threading.Thread(
            target=self._run, args=(database, interval, beat), daemon=True
        )
        self._thread.start()

    def check(self) -> None:
        """Raise whatever ended the thread, since others will now take this process's jobs."""
        if self._error:
            raise self._error

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self, database: Database, interval: float, beat: Callable[[Session], None]) -> None:
        while not self._stopped.is_set():
            try:
                # The dispatcher reports an outage. This only has to go on beating after it.
                with suppress(PlatformError, OSError), database.write(shared_lock=True) as session:
                    beat(session)
            except Exception as error:
                self._error = error
                return
            self._stopped.wait(interval)
