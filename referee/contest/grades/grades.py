"""One row for each student, whether they entered or not."""

from collections.abc import Iterable, Sequence

from sqlmodel import Session

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.course_systems.known import assignment_in
from referee.contest.grades.class_list import attempt_states, status_of
from referee.contest.grades.provisional import why_provisional
from referee.contest.grades.reports import Grade, Grades, Verdict
from referee.contest.people.headings import identifies
from referee.contest.people.reports import UserReport
from referee.contest.people.users import user_reports
from referee.contest.results.snapshots import fit_tally
from referee.contest.store import teams, tournaments
from referee.contest.store.tables import Submission, Tournament
from referee.contest.tournaments import planning
from referee.contest.tournaments.deadlines import days_late
from referee.contest.tournaments.lifecycle import reading
from referee.play.bundle.examples import HOUSE_BOTS

_VERDICTS: dict[bool | None, Verdict] = {True: "yes", False: "no", None: "unsure"}


@operation("GET", "/tournaments/{tournament}/grades", who=Role.STAFF)
def grades(arena: Arena, caller: Caller, tournament: str) -> Grades:
    """Give a row for each student, whether they entered or not."""
    with reading(arena, caller, tournament) as (session, found):
        book = _Gradebook(session, found)
        students = [book.grade(id, user) for id, user in book.users.items() if user.is_student]
        progress = planning.progress(session, found)
        provisional = why_provisional(session, found, progress, students)
        final_of = tournaments.final_of(session, found)
    columns = list(dict.fromkeys(heading for student in students for heading in student.roster))
    return Grades(
        tournament=found.name,
        columns=columns,
        mark_columns=[heading for heading in columns if assignment_in(heading) is not None],
        house_bots=list(book.house_ids),
        matches_left=progress.unplayed,
        students=students,
        id_columns=_id_columns(columns, book.users.values()),
        provisional=provisional,
        final_of=final_of,
    )


def _id_columns(columns: Sequence[str], users: Iterable[UserReport]) -> list[str]:
    """Those with a heading that identifies people, or with someone's name or email in them."""
    naming = {
        heading
        for user in users
        if user.person
        for heading, cell in user.person.columns.items()
        if cell in (user.name, *user.person.names, user.person.email)
        and any(map(str.isalpha, cell))
    }
    return [heading for heading in columns if heading in naming or identifies(heading)]


class _Gradebook:
    def __init__(self, session: Session, tournament: Tournament) -> None:
        self.users = user_reports(session, tournament.course_id, [tournament])
        self._session = session
        self._tournament = tournament
        self._teams = teams.of(session, tournament)
        self._tally = fit_tally(session, tournament)
        self._ids = {standing.name: id for id, standing in self._tally.standings.items()}
        self.house_ids = {name: self._ids[name] for name in HOUSE_BOTS if name in self._ids}
        self._submission_ids = tournaments.submission_ids(session, tournament)
        self._states = attempt_states(session, tournament, self._teams)

    def grade(self, user_id: int, user: UserReport) -> Grade:
        states = self._states[self._teams.group_of(user_id)]
        grade = Grade(
            user=user.name,
            roster=user.person.columns if user.person else {},
            team=self._teams.name_of(user_id),
            beats=dict.fromkeys(self.house_ids, "no"),
            status=status_of(user, states),
            attempts=len(states),
        )
        if not user.bots:
            return grade
        standings = self._tally.standings
        best = min((self._ids[name] for name in user.bots), key=lambda id: standings[id].rank)
        standing, submission_id = standings[best], self._submission_ids[best]
        grade.bot = standing.name
        grade.elo, grade.low, grade.high = standing.elo, standing.low, standing.high
        grade.rank = None if standing.elo is None else standing.rank
        grade.faults = sum(standing.faults.values())
        if submission_id:
            upload = self._session.get_one(Submission, submission_id)
            grade.days_late = days_late(self._session, upload, graded_in=self._tournament)
            grade.late = grade.days_late > 0
        for name, house_id in self.house_ids.items():
            grade.beats[name] = _VERDICTS[self._tally.is_better(best, house_id)]
        return grade
