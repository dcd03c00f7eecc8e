"""`arena serve`: listen, and keep the background work going meanwhile."""

import socket
from contextlib import suppress

import uvicorn

from referee.errors import PlatformError
from referee.settings import DEFAULT_TOURNAMENT
from referee.text import Notify
from referee.web.app import create_app
from referee.web.site import Site


def serve(site: Site, host: str, port: int, notify: Notify) -> None:
    """Until SIGTERM or Ctrl-C."""
    with _listen(host, port) as listener, site.service.in_background():
        names = [tournament.name for tournament in site.service.tournaments().tournaments]
        # Fitted now, so that no visitor waits for it.
        for name in names or [site.service.open_tournament(DEFAULT_TOURNAMENT).name]:
            site.service.standings(name)
        config = uvicorn.Config(
            create_app(site), log_level="warning", server_header=False, timeout_graceful_shutdown=5
        )
        address = f"[{host}]" if ":" in host else host
        notify(f"Serving on http://{address}:{listener.getsockname()[1]}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise PlatformError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    # Connections inherit this. Without it, each response waits for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
