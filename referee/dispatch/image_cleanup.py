"""While a dispatcher runs, and when it ends: removing the images that its arena no longer needs."""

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
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def finish(self) -> None:
        """Call it once the sandboxes have gone, since they keep their images."""
        self._stopped.set()
        remove_unused_images(self._arena)

    def _run(self) -> None:
        while not self._stopped.wait(_INTERVAL_SECONDS):
            remove_unused_images(self._arena)
