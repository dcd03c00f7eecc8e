"""Queries on users' own deadlines."""

from collections.abc import Collection, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from referee.store.tables import Extension, Tournament, User


def grant(session: Session, tournament: Tournament, user_id: int, deadline: int) -> None:
    session.merge(Extension(tournament_id=tournament.id, user_id=user_id, deadline=deadline))


def latest(session: Session, tournament: Tournament, user_ids: Collection[int]) -> int | None:
    query = select(func.max(Extension.deadline)).where(Extension.tournament_id == tournament.id)
    return session.exec(query.where(col(Extension.user_id).in_(user_ids))).one()


def list_all(session: Session, tournament: Tournament) -> Sequence[tuple[User, int]]:
    query = select(User, Extension.deadline).join(Extension).order_by(col(User.id))
    query = query.where(Extension.tournament_id == tournament.id, ~col(User.removed))
    return session.exec(query).all()
