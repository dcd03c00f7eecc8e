"""Which of an arena's waiting jobs a command is concerned with."""

from dataclasses import dataclass

from sqlmodel import Session

from referee.contest.store import matches, submissions, tournaments
from referee.contest.store.matches import MatchPlan
from referee.contest.store.tables import WAITING, Submission, Tournament


@dataclass(frozen=True)
class Scope:
    """All the jobs of one tournament, or by default of every tournament."""

    tournament_id: int | None = None

    @property
    def is_everything(self) -> bool:
        """Whether it covers every job, as for a server or worker, which stays to retry later."""
        return self == Scope()

    def submissions(self, session: Session) -> list[Submission]:
        waiting = submissions.waiting(session)
        return [each for each in waiting if self.tournament_id in (None, each.tournament_id)]

    def tournaments(self, session: Session) -> list[Tournament]:
        """List the tournaments whose matches are to be planned and played."""
        found = tournaments.list_all(session)
        return [each for each in found if self.tournament_id in (None, each.id)]

    def matches(
        self, session: Session, tournament: Tournament, after: int | None = None
    ) -> dict[int, MatchPlan]:
        return matches.active(session, tournament, WAITING, after=after)


@dataclass(frozen=True)
class OnlyChecks(Scope):
    def tournaments(self, session: Session) -> list[Tournament]:
        return []


@dataclass(frozen=True, kw_only=True)
class SomeSubmissions(OnlyChecks):
    submission_ids: frozenset[int]

    def submissions(self, session: Session) -> list[Submission]:
        return [each for each in submissions.waiting(session) if each.id in self.submission_ids]


@dataclass(frozen=True, kw_only=True)
class OneEntry(Scope):
    """One entry's matches, if any is given, and the house bots' among themselves."""

    version_id: int | None
    house_ids: frozenset[int]

    def submissions(self, session: Session) -> list[Submission]:
        return []

    def matches(
        self, session: Session, tournament: Tournament, after: int | None = None
    ) -> dict[int, MatchPlan]:
        involving = self.house_ids | ({self.version_id} if self.version_id else set())
        return {
            id: match
            for id, match in matches.active(session, tournament, WAITING, involving, after).items()
            if self.version_id in match.lineup or self.house_ids.issuperset(match.lineup)
        }
