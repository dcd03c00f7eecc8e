"""Threads that keep every job of a pool busy with stored matches, on this machine."""

import hashlib
import threading
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Self

from referee import settings
from referee.core.arena import Arena
from referee.core.retrying import Outage
from referee.dispatch.match_job import run_match
from referee.errors import PlatformError
from referee.locks import Claims
from referee.match.pool import Cancelled, MatchPool
from referee.store.database import DatabaseFailed

_FAILURES_IN_A_ROW = 3
_CLAIM_SECONDS = 0.05


class LocalDispatcher:
    """Each thread has its own stretch of the schedule, so that its sandboxes are used again."""

    def __init__(self, arena: Arena, pool: MatchPool) -> None:
        self._arena = arena
        self._pool = pool
        # Another process on the same database takes other matches.
        database = hashlib.sha256(arena.database.location.encode()).hexdigest()[:16]
        self._claims = Claims(settings.cache() / f"matches-{database}.lock")
        self._changed = threading.Condition()
        self._stretches: list[deque[int]] = [deque() for _ in range(pool.jobs)]
        self._games: dict[int, int] = {}
        self._games_done = 0
        self._in_play = [0.0] * pool.jobs
        self._failures = 0
        self._error: Exception | None = None
        self._threads = [threading.Thread(target=self._work, args=[n]) for n in range(pool.jobs)]
        for thread in self._threads:
            thread.start()

    @property
    def games_played(self) -> float:
        return self._games_done + sum(self._in_play)

    def add(self, games_by_match: Mapping[int, int]) -> None:
        with self._changed:
            new = [id for id in games_by_match if id not in self._games and not self._error]
            for index, id in enumerate(new):
                self._stretches[index * len(self._stretches) // len(new)].append(id)
                self._games[id] = games_by_match[id]
            self._changed.notify_all()

    def wait(self, seconds: float) -> bool:
        """Whether all is played. If the crew had to stop, this raises the reason, once."""
        with self._changed:
            if not self._changed.wait_for(lambda: not self._games, seconds):
                return False
            error, self._error, self._failures = self._error, None, 0
        if error:
            raise error
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        with self._changed:
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        self._claims.close()

    def _work(self, job: int) -> None:
        while (match_id := self._take(job)) is not None:
            try:
                run_match(
                    self._arena, self._pool, match_id, partial(self._in_play.__setitem__, job)
                )
            except Cancelled:
                return
            except Exception as error:
                self._finish(job, match_id, error)
            else:
                self._finish(job, match_id, None)

    def _take(self, job: int) -> int | None:
        own = self._stretches[job]
        with self._changed:
            while not self._pool.closed.is_set():
                if not own:
                    longest = max(self._stretches, key=len)
                    own.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
                for _ in range(len(own)):
                    if self._claims.take(own[0]):
                        return own.popleft()
                    own.rotate(-1)
                self._changed.wait(_CLAIM_SECONDS if own else None)
        return None

    def _finish(self, job: int, match_id: int, error: Exception | None) -> None:
        with self._changed:
            self._claims.release(match_id)
            self._in_play[job] = 0
            self._games_done += self._games.pop(match_id)
            self._failures = self._failures + 1 if error else 0
            if error and self._can_go_on_after(error):
                self._arena.notify(str(error))
            elif error:
                self._error = self._error or error
                for stretch in self._stretches:
                    while stretch:
                        del self._games[stretch.pop()]
            self._changed.notify_all()

    def _can_go_on_after(self, error: Exception) -> bool:
        one_match = isinstance(error, PlatformError) and not isinstance(
            error, Outage | DatabaseFailed
        )
        return one_match and self._failures < _FAILURES_IN_A_ROW
