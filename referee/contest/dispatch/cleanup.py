"""Keeping the cache to its budget, and removing the images that an arena no longer needs."""

import threading
from contextlib import suppress

from referee.common.errors import PlatformError
from referee.contest.core.arena import Arena
from referee.play import cache

_INTERVAL_SECONDS = 15


def clean_up(arena: Arena) -> None:
    """Whatever fails now is tried again the next time."""
    with suppress(PlatformError, OSError):
        cache.keep_to_budget()
        arena.remove_unused_images()


class PeriodicCleanup:
    """Does it at intervals, since a warm sandbox keeps its image for a while."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.wait(_INTERVAL_SECONDS):
            clean_up(self._arena)
