"""The service for a script: the server that this machine is logged in to, or else its own arena."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from referee import settings
from referee.service.interface import Service
from referee.service.login import saved_login
from referee.text import Notify


@contextmanager
def open_service(notify: Notify) -> Iterator[Service]:
    """For reading. A script may live long, so the database is closed again afterwards."""
    from referee.core.arena import Arena
    from referee.sandbox.providers import Isolation
    from referee.service.local import LocalService
    from referee.service.remote import RemoteService

    if login := saved_login():
        yield RemoteService(login, notify)
    else:
        arena = Arena(settings.database_url(), Isolation.DOCKER, notify)
        with closing(arena.database):
            yield LocalService(arena)
