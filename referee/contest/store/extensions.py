"""Queries on users' own deadlines."""

from collections.abc import Collection, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from referee.contest.store.tables import Extension, Tournament, User


def grant(session: Session, tournament: Tournament, user_id: int, deadline: int) -> None:
    session.merge(Extension(tournament_id=tournament.id, user_id=user_id, deadline=deadline))


def copy(session: Session, source: Tournament, new: Tournament) -> None:
    for user, deadline in list_all(session, source):
        grant(session, new, user.id, deadline)


def latest(
    session: Session, tournament_ids: Collection[int], user_ids: Collection[int]
) -> int | None:
    """Find the latest extension that any of these users has in any of these tournaments."""
    query = select(func.max(Extension.deadline)).where(
        col(Extension.tournament_id).in_(tournament_ids), col(Extension.user_id).in_(user_ids)
    )
    return session.exec(query).one()


def list_all(session: Session, tournament: Tournament) -> Sequence[tuple[User, int]]:
    query = select(User, Extension.deadline).join(Extension).order_by(col(User.id))
    query = query.where(Extension.tournament_id == tournament.id, ~col(User.removed))
    return session.exec(query).all()
