"""Tidying up in the background: the cache, unused images, and uploads that were cut off."""

import threading
from contextlib import suppress

from referee.common.errors import PlatformError
from referee.contest.core.arena import Arena
from referee.contest.submissions import uploads

_INTERVAL_SECONDS = 15


class PeriodicCleanup:
    """A thread that tidies up at intervals, since an idle bot still uses its image."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.wait(_INTERVAL_SECONDS):
            self._arena.clean_up()
            with suppress(PlatformError):
                uploads.fail_cut_off(self._arena)
