"""Keeping a tournament's rubric, and showing each student their mark."""

from sqlalchemy import delete, insert
from sqlmodel import Session, col, select

from referee.common.errors import NeedsConfirmation, NotFound
from referee.common.text import plural, printable
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.contest.core.operations import operation
from referee.contest.grades.grades import grades
from referee.contest.grades.marking import mark_class
from referee.contest.grades.reports import Mark, Marking, SavedRubric
from referee.contest.store import users
from referee.contest.store.tables import ReleasedMark, Tournament, User


@operation("GET", "/tournaments/{tournament}/rubric", who=Role.ORGANISER)
def show_rubric(arena: Arena, caller: Caller, tournament: str) -> SavedRubric:
    """Give the rubric that was last saved or released, and the marks that students can see."""
    with arena.database.read() as session:
        found = find_tournament(session, tournament)
        query = select(User.name, ReleasedMark.mark_json).join(ReleasedMark)
        rows = session.exec(query.where(ReleasedMark.tournament_id == found.id, ~col(User.removed)))
        released = {name: Mark.model_validate_json(text) for name, text in rows}
    return SavedRubric(rubric=found.rubric, released=released)


@operation("PUT", "/tournaments/{tournament}/rubric", who=Role.ORGANISER)
def save_rubric(arena: Arena, caller: Caller, tournament: str, rubric: str) -> Marking:
    """Keep a rubric in TOML, and give the marks that follow from it. Students see nothing yet."""
    marking = mark_class(grades(arena, caller, tournament), rubric)
    with arena.database.write() as session:
        _keep(session, caller, find_tournament(session, tournament), rubric)
    return marking


@operation("PUT", "/tournaments/{tournament}/marks", who=Role.ORGANISER)
def release_marks(
    arena: Arena, caller: Caller, tournament: str, rubric: str, confirm: bool = False
) -> Marking:
    """Show each student their own mark by this rubric. It stays as it is until the next release."""
    marking = mark_class(grades(arena, caller, tournament), rubric)
    if not confirm:
        students = plural(len(marking.marks), "student")
        text = f"This shows {students} their marks in {marking.tournament}."
        if marking.provisional:
            text += f" The grades are not final. {' '.join(marking.provisional)}"
        raise NeedsConfirmation(text)
    with arena.database.write() as session:
        found = find_tournament(session, tournament)
        _keep(session, caller, found, rubric)
        _delete_marks(session, found)
        rows = [
            {"tournament_id": found.id, "user_id": user.id, "mark_json": mark.model_dump_json()}
            for user in users.list_all(session, found.course_id)
            if (mark := marking.marks.get(user.name))
        ]
        if rows:
            session.connection().execute(insert(ReleasedMark), rows)
        record_action(session, caller, f"Released {plural(len(rows), 'mark')}.", found)
    return marking


@operation("DELETE", "/tournaments/{tournament}/marks", who=Role.ORGANISER, status=204)
def withhold_marks(arena: Arena, caller: Caller, tournament: str) -> None:
    """Take the released marks out of students' sight."""
    with arena.database.write() as session:
        found = find_tournament(session, tournament)
        if _delete_marks(session, found):
            record_action(session, caller, "Withheld its marks.", found)


@operation("GET", "/tournaments/{tournament}/marks/mine", who=Role.USER)
def my_mark(arena: Arena, caller: Caller, tournament: str) -> Mark:
    """Give the caller's own mark, with how it came about, once the organiser has released it."""
    with arena.database.read() as session:
        found = find_tournament(session, tournament)
        if stored := session.get(ReleasedMark, (found.id, caller.user_id or 0)):
            return Mark.model_validate_json(stored.mark_json)
    raise NotFound(f"No mark of yours has been released in {found.name}.")


def _keep(session: Session, caller: Caller, tournament: Tournament, rubric: str) -> None:
    if tournament.rubric != printable(rubric):
        tournament.rubric = printable(rubric)
        record_action(session, caller, "Changed its rubric.", tournament)


def _delete_marks(session: Session, tournament: Tournament) -> int:
    its_own = delete(ReleasedMark).where(col(ReleasedMark.tournament_id) == tournament.id)
    return session.connection().execute(its_own).rowcount
