"""Queries on courses, and on which course a thing belongs to."""

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from referee.common.text import name_key
from referee.contest.membership import CourseRef
from referee.contest.store.tables import MAX_ID, Course, Match, Submission, Tournament

_ALL = select(Course.id, Course.name, Course.archived)
_OF_TOURNAMENTS = _ALL.join(Tournament, col(Tournament.course_id) == Course.id)
_OF_TOURNAMENT = _OF_TOURNAMENTS.where(Tournament.key == bindparam("key"))


def list_all(session: Session) -> list[CourseRef]:
    return [CourseRef(*row) for row in session.exec(_ALL.order_by(col(Course.id)))]


def by_id(session: Session, id: int) -> CourseRef:
    return CourseRef(*session.exec(_ALL.where(Course.id == id)).one())


def find_by_name(session: Session, name: str) -> CourseRef | None:
    return _ref(session.exec(_ALL.where(Course.key == name_key(name))).first())


def of_tournament(session: Session, name: str) -> CourseRef | None:
    return _ref(session.exec(_OF_TOURNAMENT, params={"key": name_key(name)}).first())


def of_submission(session: Session, id: int) -> CourseRef | None:
    return _of_row(session, Submission, id)


def of_match(session: Session, id: int) -> CourseRef | None:
    return _of_row(session, Match, id)


def _of_row(session: Session, table: type[Submission | Match], id: int) -> CourseRef | None:
    query = _OF_TOURNAMENTS.where(Tournament.id == table.tournament_id, table.id == id)
    return _ref(session.exec(query).first()) if 0 < id <= MAX_ID else None


def _ref(row: tuple[int, str, bool] | None) -> CourseRef | None:
    return CourseRef(*row) if row else None
