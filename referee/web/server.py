"""`arena serve`: listen, and keep the background work going meanwhile."""

import gc
import logging
import socket
from contextlib import ExitStack, suppress

import uvicorn

from referee.common import settings
from referee.common.addresses import Address, is_loopback
from referee.common.errors import InputError, PlatformError
from referee.common.settings import DEFAULT_TOURNAMENT
from referee.web.app import create_app
from referee.web.mailer import Mailer
from referee.web.openid import University
from referee.web.render import load_templates
from referee.web.site import Site

_log = logging.getLogger(__name__)


def serve(
    site: Site, host: str, port: int, jobs: int | None, cluster_address: Address | None
) -> None:
    """Serve the site and run its background work, until SIGTERM or Ctrl-C."""
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        address = Address(host, listener.getsockname()[1])
        site.mailer, site.university = _mailer(site, address), _university()
        is_crowded = site.page_queue.is_crowded
        stack.enter_context(site.service.in_background(jobs, is_crowded, cluster_address))
        if not any(course.tournaments for course in site.service.list_courses().courses):
            site.service.open_tournament(DEFAULT_TOURNAMENT)
        stack.enter_context(site.service.ratings_kept_fresh())
        if site.mailer:
            stack.enter_context(site.mailer.emptying_outbox(site.service))
        load_templates()
        # Or a visitor would wait whenever the collector went through all that is loaded.
        gc.freeze()
        config = uvicorn.Config(
            create_app(site), log_config=None, server_header=False, timeout_graceful_shutdown=5
        )
        _log.info("Serving on http://%s", address)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _mailer(site: Site, address: Address) -> Mailer | None:
    if not (smtp := settings.smtp()):
        return None
    if not (site.public_url or is_loopback(address.host)):
        raise InputError("Mail has links to the site, so set ARENA_PUBLIC_URL to its address.")
    url, sender = smtp
    mailer = Mailer(url, sender, site.public_url or f"http://{address}")
    _log.info("Links in mail lead to %s. ARENA_PUBLIC_URL sets that.", mailer.site_url)
    return mailer


def _university() -> University | None:
    return University(*openid) if (openid := settings.openid()) else None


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
