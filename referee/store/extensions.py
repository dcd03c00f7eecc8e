"""Queries on users' own deadlines."""

from collections.abc import Collection

from sqlalchemy import func
from sqlmodel import Session, col, select

from referee.store.tables import Extension, Tournament, User


def grant(session: Session, tournament: Tournament, user_id: int, deadline: int) -> None:
    session.merge(Extension(tournament_id=tournament.id, user_id=user_id, deadline=deadline))


def latest(session: Session, tournament: Tournament, user_ids: Collection[int]) -> int | None:
    query = select(func.max(Extension.deadline)).where(Extension.tournament_id == tournament.id)
    return session.exec(query.where(col(Extension.user_id).in_(user_ids))).one()


def by_name(session: Session, tournament: Tournament) -> dict[str, int]:
    query = select(User.name, Extension.deadline).join(Extension).order_by(col(User.id))
    query = query.where(Extension.tournament_id == tournament.id, ~col(User.removed))
    return dict(session.exec(query).all())
