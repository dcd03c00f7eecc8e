"""The service for a script: the server that this machine is logged in to, or else its own arena."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from referee.common import settings
from referee.common.text import Notify
from referee.service.interface import Service
from referee.service.login import saved_login


@contextmanager
def open_service(notify: Notify) -> Iterator[Service]:
    """Open the service for reading. A script may live long, so the database is closed after."""
    from referee.contest.core.arena import Arena
    from referee.play.sandbox.providers import Isolation
    from referee.service.local import LocalService
    from referee.service.remote import RemoteService

    if login := saved_login():
        yield RemoteService(login, notify)
    else:
        arena = Arena(settings.database_url(), Isolation.DOCKER, notify)
        with closing(arena.database):
            yield LocalService(arena)
