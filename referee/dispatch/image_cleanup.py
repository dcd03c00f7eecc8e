"""Removing the images that an arena no longer needs."""

import threading
from contextlib import suppress

from referee.core.arena import Arena
from referee.errors import PlatformError

_INTERVAL_SECONDS = 15


def remove_unused_images(arena: Arena) -> None:
    """Whatever fails now is tried again the next time."""
    with suppress(PlatformError):
        arena.remove_unused_images()


class ImageCleanup:
    """Does it at intervals, since a warm sandbox keeps its image for a while."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.wait(_INTERVAL_SECONDS):
            remove_unused_images(self._arena)
