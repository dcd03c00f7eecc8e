"""The checks and the matches that wait, as read from the database."""

import time
from collections.abc import Sequence, Set

from sqlmodel import Session

from referee.contest.core.lookup import limits_of
from referee.contest.dispatch.backlog import Backlog
from referee.contest.dispatch.claims import Claims
from referee.contest.dispatch.job import HOUSE, Job, JobBot, Kind, Needs, Owner, owner_of
from referee.contest.dispatch.scope import Scope
from referee.contest.dispatch.usage import Usage
from referee.contest.store import matches, tournaments
from referee.contest.store.database import Database
from referee.contest.store.tables import Tournament

_JUMP_SECONDS = 120
# Reading all the waiting matches again takes at most this share of the time.
_RELOAD_SHARE = 0.01
# With each match that is claimed, this many after it are checked for being done by now.
_CHECKED_AHEAD = 50


def needs_of(tournament: Tournament) -> Needs:
    return Needs.of(tournament.seats, limits_of(tournament))


class CheckQueue:
    """The uploads to check: each owner's newest. An older one follows if that does not pass."""

    def __init__(self, scope: Scope, claims: Claims) -> None:
        self._scope = scope
        self._claims = claims
        # In the order in which the owners began to wait.
        self._jobs: dict[Owner, Job] = {}

    @property
    def ids(self) -> set[int]:
        return {job.id for job in self._jobs.values()}

    def refresh(self, session: Session, ignored: Set[int]) -> None:
        self._jobs = {}
        for submission in self._scope.submissions(session):
            if submission.id not in ignored:
                tournament = session.get_one(Tournament, submission.tournament_id)
                owner = owner_of(submission.user_id, submission.name)
                bots = (JobBot(f"upload {submission.id}", owner), *[HOUSE] * (tournament.seats - 1))
                self._jobs[owner] = Job(Kind.CHECK, submission.id, bots, needs_of(tournament))

    def peek(self, usage: Usage, avoid: Set[JobBot]) -> Job | None:
        taken = self._claims.taken(Kind.CHECK)
        free = (job for job in self._jobs.values() if job.id not in taken)
        return min((job for job in free if avoid.isdisjoint(job.bots)), key=usage.of, default=None)

    def take(self, job: Job) -> bool:
        return self._claims.take(job)


class MatchQueue:
    def __init__(self, database: Database, scope: Scope, claims: Claims) -> None:
        self.backlog = Backlog()
        self._database = database
        self._scope = scope
        self._claims = claims
        self._newest_id = 0
        self._next_reload = self._next_jump = 0.0

    def refresh(self, session: Session, served: Sequence[Tournament], ignored: Set[int]) -> None:
        """Read new matches into the backlog. Those queued again show at the next full reload."""
        now, newest_id = time.monotonic(), matches.newest_id(session)
        if now >= self._next_reload:
            self.backlog.clear()
            self._load(session, served, after=None)
            self._next_reload = now + (time.monotonic() - now) / _RELOAD_SHARE
        elif newest_id > self._newest_id:
            # If the database fails halfway, all is read again.
            due, self._next_reload = self._next_reload, 0
            self._load(session, served, after=self._newest_id)
            self._next_reload = due
        if newest_id > self._newest_id or now >= self._next_jump:
            self.backlog.jump_next()
            self._next_jump = now + _JUMP_SECONDS
        self._newest_id = max(self._newest_id, newest_id)
        self.backlog.remove(ignored)

    def peek(self, usage: Usage, avoid: Set[JobBot]) -> Job | None:
        return self.backlog.peek(usage, avoid, self._claims.taken(Kind.MATCH))

    def take(self, job: Job) -> bool:
        self.backlog.note_started(job)
        ahead = self.backlog.ids_from(job.id, _CHECKED_AHEAD)
        with self._database.read() as session:
            waiting = matches.still_waiting(session, ahead)
        self.backlog.remove(set(ahead) - waiting)
        return job.id in waiting and self._claims.take(job)

    def _load(self, session: Session, served: Sequence[Tournament], after: int | None) -> None:
        for tournament in served:
            if plans := self._scope.matches(session, tournament, after):
                bots = {
                    entry.id: HOUSE
                    if entry.house
                    else JobBot(f"{tournament.id} {entry.id}", owner_of(entry.owner_id, entry.name))
                    for entry in tournaments.entries(session, tournament)
                }
                self.backlog.add(plans, bots, needs_of(tournament))
