"""Queries on the record of what a course's staff did."""

from collections.abc import Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from referee.common.text import printable
from referee.contest.store.tables import Action, Tournament


def add(
    session: Session,
    course_id: int,
    by: str | None,
    text: str,
    tournament: Tournament | None = None,
) -> None:
    tournament_id = tournament.id if tournament else None
    session.add(
        Action(course_id=course_id, organiser=by, tournament_id=tournament_id, text=printable(text))
    )


def users_revision(session: Session, course_id: int) -> int:
    """Give a number that rises with each user or team change: the actions with no tournament."""
    query = select(func.max(Action.id)).where(col(Action.tournament_id).is_(None))
    return session.exec(query.where(Action.course_id == course_id)).one() or 0


def newest(
    session: Session, course_id: int, tournament: Tournament | None, most: int
) -> Sequence[tuple[Action, str | None]]:
    """List the newest actions, newest first, each with the name of its tournament."""
    query = select(Action, Tournament.name).outerjoin(Tournament)
    query = query.where(Action.course_id == course_id)
    query = query.where(Action.tournament_id == tournament.id) if tournament else query
    return session.exec(query.order_by(col(Action.id).desc()).limit(most)).all()
