"""Fitted ratings, and a cache of them that all readers share."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from sqlmodel import Session

from referee.common.errors import ArenaError
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import rules_of
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.results.precision import precision_report
from referee.contest.results.reports import HEAD_TO_HEAD, Meeting, Precision
from referee.contest.store import actions, results, teams, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.database import Database
from referee.contest.store.tables import Tournament
from referee.contest.tournaments import planning
from referee.contest.tournaments.reports import Progress

if TYPE_CHECKING:
    from referee.contest.results.tally import Tally

_SECONDS_BEHIND = 2
# Up to so many matches, a fit is quick enough for a page to wait for it.
_QUICK_FIT_MATCHES = 2000
_POLL_SECONDS, _UNREAD_POLL_SECONDS = 0.5, 10
# The background thread rests so many times as long as a fit takes, with and without readers.
_REST_WHILE_READ, _REST_WHILE_UNREAD = 20, 40


def fit_tally(session: Session, tournament: Tournament) -> Tally:
    return _tally_of(session, tournament, tournaments.entries(session, tournament))


@dataclass(frozen=True)
class Snapshot:
    revision: tuple[int, int]
    progress: Progress
    tally: Tally
    # By version id.
    owner_ids: dict[int, int | None]
    head_to_head: list[Meeting]
    precision: Precision | None
    taken: float
    cpu_seconds: float

    @classmethod
    def take(cls, session: Session, tournament: Tournament) -> Snapshot:
        started = time.thread_time()
        entries = tournaments.entries(session, tournament)
        tally = _tally_of(session, tournament, entries)
        top = set(list(tally.standings)[:HEAD_TO_HEAD])
        return cls(
            revision=_revision(session, tournament),
            progress=planning.progress(session, tournament),
            tally=tally,
            owner_ids={entry.id: entry.owner_id for entry in entries},
            head_to_head=tally.meetings(top, top),
            precision=precision_report(tournament, tally),
            taken=time.monotonic(),
            cpu_seconds=time.thread_time() - started,
        )


class Snapshots:
    """A cache of each tournament's latest fitted ratings. All of it is keyed by tournament id."""

    def __init__(self) -> None:
        self._latest: dict[int, Snapshot] = {}
        self._locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self._is_kept_fresh = False
        self._read: set[int] = set()
        self._checked: dict[int, float] = {}

    def of(self, session: Session, tournament: Tournament) -> Snapshot:
        """Give a snapshot of the current entries. Only in a run may its games lag, by seconds."""
        progress, revision = planning.progress(session, tournament), _revision(session, tournament)
        latest, lock = self._latest.get(tournament.id), self._locks[tournament.id]
        if latest and latest.revision == revision and progress.waiting and lock.locked():
            return latest
        with lock:
            latest = self._latest.get(tournament.id)
            if latest and latest.revision == revision:
                is_recent = progress.waiting and time.monotonic() < latest.taken + _SECONDS_BEHIND
                if is_recent or latest.progress == progress:
                    return latest
            latest = self._latest[tournament.id] = Snapshot.take(session, tournament)
            return latest

    def recent(self, session: Session, tournament: Tournament) -> Snapshot:
        """Give a page a snapshot. A large field waits for no fit, so its entries may lag too."""
        latest = self._latest.get(tournament.id)
        if latest and self._is_kept_fresh and latest.progress.matches_done > _QUICK_FIT_MATCHES:
            self._read.add(tournament.id)
            if latest.progress.finished and latest.revision != _revision(session, tournament):
                # The old ratings will do, but not the claim that nothing is left to play.
                return replace(latest, progress=planning.progress(session, tournament))
            return latest
        return self.of(session, tournament)

    @contextmanager
    def kept_fresh(self, database: Database) -> Iterator[None]:
        """Fit every tournament now, and again in the background as it changes."""
        stop = threading.Event()

        def keep_fresh() -> None:
            try:
                while not stop.wait(_POLL_SECONDS):
                    with suppress(ArenaError):
                        self._refresh(database)
            finally:
                self._is_kept_fresh = False

        self._refresh(database)
        self._is_kept_fresh = True
        (thread := threading.Thread(target=keep_fresh)).start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _refresh(self, database: Database) -> None:
        with database.read() as session:
            existing = tournaments.list_all(session)
            for id in set(self._latest) - {tournament.id for tournament in existing}:
                del self._latest[id]
            for tournament in filter(self._is_due, existing):
                self._read.discard(tournament.id)
                try:
                    self.of(session, tournament)
                except ArenaError:
                    # Its next reader then gets the error, and not the old ratings.
                    self._latest.pop(tournament.id, None)
                self._checked[tournament.id] = time.monotonic()

    def _is_due(self, tournament: Tournament) -> bool:
        if not (latest := self._latest.get(tournament.id)):
            return tournament.id not in self._checked
        if tournament.id in self._read:
            return time.monotonic() > latest.taken + _REST_WHILE_READ * latest.cpu_seconds
        rest = max(_REST_WHILE_UNREAD * latest.cpu_seconds, _UNREAD_POLL_SECONDS)
        return time.monotonic() > self._checked.get(tournament.id, 0) + rest


_SHARED: WeakKeyDictionary[Arena, Snapshots] = WeakKeyDictionary()


def snapshot_for(
    arena: Arena, caller: Caller, session: Session, tournament: Tournament
) -> Snapshot:
    """Give the tournament's ratings, from the cache that the arena's readers share."""
    cache = _SHARED.setdefault(arena, Snapshots())
    return cache.recent(session, tournament) if caller.may_lag else cache.of(session, tournament)


@operation(who=Role.LOCAL, scope=whole_arena)
def ratings_kept_fresh(arena: Arena, caller: Caller) -> AbstractContextManager[None]:
    """Fit the ratings in the background while the block lasts, so that no page waits for them."""
    return _SHARED.setdefault(arena, Snapshots()).kept_fresh(arena.database)


def _tally_of(session: Session, tournament: Tournament, entries: Sequence[BotVersion]) -> Tally:
    from referee.contest.results.tally import Entrant, Tally

    its_teams = teams.of(session, tournament)
    entrants = {
        e.id: Entrant(e.name, e.number, e.house, e.owner, its_teams.name_of(its_teams.owner_of(e)))
        for e in entries
    }
    return Tally(rules_of(tournament), entrants, results.scores(session, tournament))


def _revision(session: Session, tournament: Tournament) -> tuple[int, int]:
    """It changes with the entries, and with the names and teams of their owners."""
    return tournament.revision, actions.users_revision(session, tournament.course_id)
