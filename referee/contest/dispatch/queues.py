"""The checks and the matches that wait, as read from the database."""

import time
from collections.abc import Mapping, Sequence, Set

from sqlmodel import Session

from referee.contest.core.lookup import rules_of
from referee.contest.dispatch.backlog import Backlog
from referee.contest.dispatch.job import Job, JobBot, Kind, Owner, Task, entry_key, owner_of
from referee.contest.dispatch.scheduler import Scheduler
from referee.contest.dispatch.scope import Scope
from referee.contest.dispatch.usage import Usage
from referee.contest.store import matches, tournaments
from referee.contest.store.tables import Tournament
from referee.play.match.sizing import decisions_per_game

# A check that has taken this long lets another start beside it, up to a limit.
_CHECK_PATIENCE, _EXTRA_CHECKS = 10.0, 4
_JUMP_SECONDS = 120
# Reading all the waiting matches again takes at most this share of the time.
_RELOAD_SHARE = 0.01


class CheckQueue:
    """The uploads to check: each owner's newest. An older one follows if that does not pass."""

    def __init__(self, scope: Scope) -> None:
        self.usage = Usage()
        self._scope = scope
        # In the order in which the owners began to wait.
        self._jobs: dict[Owner, Job] = {}

    @property
    def ids(self) -> set[int]:
        return {job.ids[0] for job in self._jobs.values()}

    def refresh(self, session: Session, ignored: Set[int]) -> None:
        self._jobs = {}
        for submission in self._scope.submissions(session):
            if submission.id not in ignored:
                owner = owner_of(submission.user_id, submission.name)
                self._jobs[owner] = Job(Kind.CHECK, (submission.id,), owner)

    def next_check(self, running: Sequence[Task], cores: int, taken: Set[int]) -> Job | None:
        """Choose the check of the owner who has used least time, if there is room for another."""
        recent = sum(time.monotonic() < task.started + _CHECK_PATIENCE for task in running)
        # Much of a check is spent waiting for Docker.
        if recent > cores or len(running) >= 2 * cores + _EXTRA_CHECKS:
            return None
        free = (job for job in self._jobs.values() if taken.isdisjoint(job.ids))
        return min(free, key=lambda job: self.usage.of(job.owner), default=None)


class MatchQueue:
    def __init__(self, scope: Scope) -> None:
        self.backlog = Backlog()
        self.scheduler = Scheduler(self.backlog)
        self._scope = scope
        self._newest_id = 0
        # The bots that have had a match in the backlog.
        self._seen: set[JobBot] = set()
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
        if now >= self._next_jump:
            self.scheduler.jump_next()
            self._next_jump = now + _JUMP_SECONDS
        self._newest_id = max(self._newest_id, newest_id)
        self.backlog.remove(ignored)

    def _load(self, session: Session, served: Sequence[Tournament], after: int | None) -> None:
        for tournament in served:
            if plans := self._scope.matches(session, tournament, after):
                bots = {
                    entry.id: JobBot(
                        entry_key(tournament.id, entry.id),
                        None if entry.house else owner_of(entry.owner_id, entry.name),
                    )
                    for entry in tournaments.entries(session, tournament)
                }
                decisions = decisions_per_game(rules_of(tournament), tournament.seats)
                self.backlog.add(tournament.id, plans, bots, decisions / tournament.seats)
                self._notice_arrivals(session, tournament, bots)

    def _notice_arrivals(
        self, session: Session, tournament: Tournament, bots: Mapping[int, JobBot]
    ) -> None:
        """Tell the scheduler of the entries whose matches it sees for the first time.

        If the tournament was already under way, those with no rating yet are newcomers.
        """
        counts = zip(self.backlog.bots, self.backlog.matches_by_bot().tolist(), strict=True)
        field = set(bots.values())
        arrivals = ({bot for bot, count in counts if count} & field) - self._seen
        if not arrivals:
            return
        rated = {bots[id] for id in matches.entries_that_played(session, tournament)}
        is_under_way = bool(rated) or not self._seen.isdisjoint(field)
        newcomers = {bot for bot in arrivals - rated if is_under_way and bot.owner is not None}
        self.scheduler.welcome(newcomers, rated)
        self.scheduler.jump_next(len(arrivals - newcomers))
        self._seen |= arrivals
