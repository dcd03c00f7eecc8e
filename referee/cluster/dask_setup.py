"""Dask, set up for an arena: quiet, always on TLS, and with nothing running that is not needed."""

import asyncio
import logging
import ssl
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

import dask
from distributed import Security

from referee.common import settings
from referee.common.addresses import Address

T = TypeVar("T")

_SETTINGS = {
    # The dispatcher places every task, and tasks leave no data behind.
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    # These serve the dashboard, at the cost of the bots' cores and of memory.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "1m",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.low-level-log-length": 0,
    "distributed.diagnostics.computations.max-history": 1,
    "distributed.diagnostics.nvml": False,
    "distributed.client.scheduler-info-interval": "1h",
}


class Contexts(Security):
    """Dask's view of our own TLS contexts, one to listen with and one to dial with."""

    def __init__(self, listening: ssl.SSLContext, dialling: ssl.SSLContext) -> None:
        Security.__init__(self, require_encryption=True)
        self._listening, self._dialling = listening, dialling

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return {"ssl_context": self._listening, "require_encryption": True}

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return {"ssl_context": self._dialling, "require_encryption": True}


class WithoutHttp:
    """Dask's scheduler and worker each open a port for HTTP, and have no setting to stop that."""

    def start_http_server(self, *_: Any, **__: Any) -> None:
        pass


def url_of(address: Address) -> str:
    return f"tls://{address}"


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    """Set Dask up, and start the one thread in which all its parts in this process run."""
    # Dask puts this folder on Python's path, so it must not be one that others can write. It also
    # locks files there.
    dask.config.set(_SETTINGS | {"temporary-directory": str(settings.cache() / "dask")})
    # They log a traceback whenever a connection ends. The arena says what happened itself.
    for library in ("distributed", "tornado"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def in_loop(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(coroutine, event_loop())
