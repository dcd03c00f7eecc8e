"""One row for each student, whether they entered or not."""

from sqlmodel import Session

from referee.accounts.headings import holds_marks
from referee.accounts.reports import UserReport
from referee.accounts.users import user_reports
from referee.bundle.examples import HOUSE_BOTS
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.course.class_list import attempt_states, status_of
from referee.course.reports import Grade, Grades, Verdict
from referee.results.snapshots import fit_tally
from referee.store import tournaments
from referee.store.tables import Submission, Tournament
from referee.submissions.attempts import is_late
from referee.tournament import planning
from referee.tournament.lifecycle import reading

_VERDICTS: dict[bool | None, Verdict] = {True: "yes", False: "no", None: "unsure"}


def grades(arena: Arena, caller: Caller, name: str) -> Grades:
    caller.require_organiser()
    with reading(arena, caller, name) as (session, tournament):
        book = _Gradebook(session, tournament)
        students = [book.grade(id, user) for id, user in book.users.items() if user.is_student]
        progress = planning.progress(session, tournament)
    columns = list(dict.fromkeys(heading for student in students for heading in student.roster))
    return Grades(
        tournament=tournament.name,
        columns=columns,
        mark_columns=list(filter(holds_marks, columns)),
        house_bots=list(book.house_ids),
        matches_left=progress.unplayed,
        students=students,
    )


class _Gradebook:
    def __init__(self, session: Session, tournament: Tournament) -> None:
        self.users = user_reports(session, [tournament])
        self._session = session
        self._tally = fit_tally(session, tournament)
        self._ids = {standing.name: id for id, standing in self._tally.standings.items()}
        self.house_ids = {name: self._ids[name] for name in HOUSE_BOTS if name in self._ids}
        self._submission_ids = tournaments.submission_ids(session, tournament)
        self._states = attempt_states(session, tournament, self.users)

    def grade(self, user_id: int, user: UserReport) -> Grade:
        states = self._states[user_id]
        grade = Grade(
            user=user.name,
            roster=user.person.columns if user.person else {},
            team=user.team,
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
        if submission_id:
            grade.late = is_late(self._session, self._session.get_one(Submission, submission_id))
        for name, house_id in self.house_ids.items():
            grade.beats[name] = _VERDICTS[self._tally.is_better(best, house_id)]
        return grade
