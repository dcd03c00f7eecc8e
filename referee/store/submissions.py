"""Queries on uploads."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from referee.store.tables import WAITING, Submission


def waiting(session: Session) -> Sequence[Submission]:
    query = select(Submission).where(Submission.state == WAITING)
    return session.exec(query.order_by(col(Submission.id))).all()


def times_since(session: Session, user_id: int | None, since: int) -> list[int]:
    """When the user sent each upload. Those that an organiser sent for them are left out."""
    query = select(Submission.created).where(Submission.user_id == user_id)
    query = query.where(Submission.created > since, ~col(Submission.by_organiser))
    return sorted(session.exec(query))
