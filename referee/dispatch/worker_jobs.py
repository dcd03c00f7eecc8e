"""What a worker does with a job. Procrastinate may hand one out twice, so each is idempotent."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from referee.core.arena import Arena
from referee.core.retrying import Outage
from referee.dispatch import match_job
from referee.errors import PlatformError
from referee.match.pool import Cancelled, MatchPool
from referee.store import matches, queue
from referee.store.database import DatabaseFailed
from referee.submissions import uploads

MAX_ATTEMPTS = 5
_DATABASE_PAUSE = 1.0
_KEPT_FAILING = f"{MAX_ATTEMPTS} workers in a row stopped while they had it."


def play_matches(arena: Arena, pool: MatchPool, attempts: int, match_ids: Sequence[int]) -> None:
    if attempts >= MAX_ATTEMPTS:
        _patiently(pool, partial(_set_aside_first, arena, match_ids))
        return
    for id in match_ids:
        play = partial(match_job.run_match, arena, pool, id)
        _attempt(arena, pool, play, partial(match_job.set_aside, arena, id))


def check_submission(arena: Arena, pool: MatchPool, attempts: int, submission_id: int) -> None:
    give_up = partial(uploads.give_up, arena, submission_id)
    if attempts >= MAX_ATTEMPTS:
        _patiently(pool, partial(give_up, _KEPT_FAILING))
    else:
        _attempt(
            arena, pool, partial(uploads.process_submission, arena, pool, submission_id), give_up
        )


def _attempt(
    arena: Arena, pool: MatchPool, work: Callable[[], None], give_up: Callable[[str], None]
) -> None:
    try:
        _patiently(pool, work)
    except (Outage, Cancelled):
        raise
    except Exception as error:
        if not isinstance(error, PlatformError):
            logging.exception("A job failed.")
        arena.notify(str(error))
        _patiently(pool, partial(give_up, str(error)))


def _patiently(pool: MatchPool, work: Callable[[], None]) -> None:
    """Without the database a job cannot even be given back, so wait until it returns."""
    while True:
        try:
            return work()
        except PlatformError as error:
            if not isinstance(error.__cause__ or error, DatabaseFailed):
                raise
        if pool.closed.wait(_DATABASE_PAUSE):
            raise Cancelled


def _set_aside_first(arena: Arena, match_ids: Sequence[int]) -> None:
    """Matches are played in order, so the first that waits is the one that was in play."""
    with arena.database.write() as session:
        if waiting := matches.still_waiting(session, match_ids):
            matches.set_aside(session, waiting[0], _KEPT_FAILING)
            queue.add_matches(session, waiting[1:], even_if_queued=True)
