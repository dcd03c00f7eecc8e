"""Waiting, with a progress bar, while workers do a command's jobs."""

import time

from referee.common.text import ProgressCallback
from referee.contest.core.arena import Arena
from referee.contest.dispatch import rounds
from referee.contest.dispatch.hub_notice import live_workers
from referee.contest.dispatch.scope import Scope
from referee.contest.store.database import DatabaseFailed

_POLL_SECONDS = 0.5
# How long a command waits for a lost database.
_DATABASE_SECONDS = 60
# Workers take a moment to find a new hub.
_REJOIN_SECONDS = 3


def watch_workers(arena: Arena, scope: Scope, show: ProgressCallback) -> None:
    total, has_warned = 0, False
    last_answer = last_worker = time.monotonic()
    while True:
        try:
            has_work, games_left = _work_left(arena, scope)
            if live_workers(arena):
                last_worker, has_warned = time.monotonic(), False
        except DatabaseFailed:
            if time.monotonic() > last_answer + _DATABASE_SECONDS:
                raise
        else:
            total, last_answer = max(total, games_left), time.monotonic()
            show(total - games_left, total)
            if not has_work:
                return
            if not has_warned and time.monotonic() > last_worker + _REJOIN_SECONDS:
                has_warned = True
                arena.notify(
                    "No worker is alive. The jobs are queued, and wait for `arena worker`. "
                    "To do them in this process: arena run --here"
                )
        time.sleep(_POLL_SECONDS)


def _work_left(arena: Arena, scope: Scope) -> tuple[bool, int]:
    """Say whether any job waits, and how many games do."""
    with arena.database.read() as session:
        served = scope.tournaments(session)
        games = sum(m.games for each in served for m in scope.matches(session, each).values())
        needs_plan = any(rounds.needs_plan(session, each) for each in served)
        return bool(games or needs_plan or scope.submissions(session)), games
