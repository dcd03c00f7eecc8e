"""Queries on uploads."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from referee.store.tables import FAILED, WAITING, Submission
from referee.text import name_key

# Its archive must be kept.
MAY_BE_CHECKED = (col(Submission.state) == WAITING) | col(Submission.set_aside)


def waiting(session: Session) -> Sequence[Submission]:
    query = select(Submission).where(Submission.state == WAITING)
    return session.exec(query.order_by(col(Submission.id))).all()


def times_since(session: Session, user_id: int | None, since: int) -> list[int]:
    """When the user sent each upload. Those that an organiser sent for them are left out."""
    query = select(Submission.created).where(Submission.user_id == user_id)
    query = query.where(Submission.created > since, ~col(Submission.by_organiser))
    return sorted(session.exec(query))


def set_aside(session: Session) -> Sequence[Submission]:
    query = select(Submission).where(Submission.state == FAILED, Submission.set_aside)
    return session.exec(query.order_by(col(Submission.id))).all()


def unfinished_before(session: Session, newer: Submission) -> list[Submission]:
    """The earlier uploads of the same bot to the same tournament that wait or were set aside."""
    query = select(Submission).where(
        Submission.tournament_id == newer.tournament_id,
        Submission.user_id == newer.user_id,
        Submission.id < newer.id,
        MAY_BE_CHECKED,
    )
    return [each for each in session.exec(query) if name_key(each.name) == name_key(newer.name)]
