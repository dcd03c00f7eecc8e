"""What a server does between requests: check uploads, and see that waiting matches are played."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from referee.core.arena import Arena
from referee.core.retrying import Outage
from referee.dispatch.local_dispatcher import LocalDispatcher
from referee.errors import ArenaError, PlatformError
from referee.limits import Limits
from referee.match.pool import Cancelled, MatchPool
from referee.store import matches, submissions, tournaments
from referee.store.database import DatabaseFailed
from referee.store.tables import WAITING
from referee.submissions import uploads
from referee.tournament import planning

_POLL_SECONDS = 0.5
_AFTER_FAILURE_SECONDS = 10


@contextmanager
def in_background(arena: Arena, jobs: int | None) -> Iterator[None]:
    """On PostgreSQL the workers check and play, and this only keeps their queue filled."""
    stop = threading.Event()
    threads: list[threading.Thread] = []
    with ExitStack() as stack:
        # Last of all, when closing the pools has interrupted whatever the threads were doing.
        stack.callback(_join, threads)
        chores = [lambda: planning.catch_up(arena)]
        if not arena.database.is_postgres:
            pool = MatchPool.sized(arena.provider, jobs, Limits(), seats=2)
            feeder = _Feeder(arena, stack.enter_context(LocalDispatcher(arena, pool)))
            checks = stack.enter_context(MatchPool(jobs=1, budget=0))
            chores = [feeder.feed, lambda: _check(arena, checks)]
        stack.callback(stop.set)
        for chore in chores:
            threads.append(threading.Thread(target=_repeat, args=[arena, chore, stop]))
            threads[-1].start()
        yield


class _Feeder:
    def __init__(self, arena: Arena, crew: LocalDispatcher) -> None:
        self._arena = arena
        self._crew = crew
        self._revisions: dict[int, int] = {}

    def feed(self) -> None:
        """Lists a tournament's matches only when it has changed, or the crew has run dry."""
        planning.catch_up(self._arena)
        is_idle = self._crew.wait(0)
        with self._arena.database.read() as session:
            for tournament in tournaments.list_all(session):
                if is_idle or self._revisions.get(tournament.id) != tournament.scheduled_revision:
                    self._revisions[tournament.id] = tournament.scheduled_revision
                    waiting = matches.active(session, tournament, WAITING)
                    self._crew.add({id: slot.games for id, slot in waiting.items()})


def _check(arena: Arena, pool: MatchPool) -> None:
    with arena.database.read() as session:
        waiting = submissions.waiting(session)
    for submission in waiting:
        try:
            uploads.process_submission(arena, pool, submission.id)
        except (Outage, DatabaseFailed, Cancelled):
            raise
        except Exception as error:
            # One upload that cannot be checked must not hold up all those behind it.
            uploads.give_up(arena, submission.id, str(error))
            if not isinstance(error, PlatformError):
                logging.exception("Submission %s could not be checked.", submission.id)


def _repeat(arena: Arena, chore: Callable[[], None], stop: threading.Event) -> None:
    pause = 0.0
    while not stop.wait(pause):
        pause = _AFTER_FAILURE_SECONDS
        try:
            chore()
            pause = _POLL_SECONDS
        except Cancelled:
            return
        except ArenaError as error:
            arena.notify(f"{error} Trying again in {pause} seconds.")
        except Exception:
            logging.exception("Background work failed. Trying again in %s seconds.", pause)


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        thread.join()
