"""Queries on the arena's identity towards workers, its invitations, and its hub."""

from collections.abc import Sequence

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from referee.contest.store.tables import Cluster, HubNotice, Invitation


def find(session: Session) -> Cluster | None:
    return session.exec(select(Cluster)).first()


def invitations(session: Session) -> Sequence[Invitation]:
    return sorted(session.exec(select(Invitation)), key=lambda each: each.key)


def invited_certificates(session: Session) -> frozenset[str]:
    return frozenset(session.exec(select(Invitation.certificate)))


def hub(session: Session) -> HubNotice | None:
    return session.exec(select(HubNotice)).first()


def replace_hub(session: Session, notice: HubNotice) -> None:
    session.execute(delete(HubNotice))
    session.add(notice)


def set_workers(session: Session, token: str, workers_json: str) -> None:
    own = update(HubNotice).where(col(HubNotice.token) == token)
    session.execute(own.values(workers_json=workers_json))


def remove_hub(session: Session, token: str) -> None:
    session.execute(delete(HubNotice).where(col(HubNotice.token) == token))
