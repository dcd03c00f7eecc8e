"""The workers on PostgreSQL, and whether each is alive."""

from collections.abc import Sequence

from sqlalchemy import delete, text
from sqlmodel import Session, col, select

from referee.contest.store.tables import Worker


def alive(session: Session) -> Sequence[Worker]:
    query = select(Worker).where(Worker.alive_until >= database_time(session))
    return session.exec(query.order_by(col(Worker.name))).all()


def mark_alive(session: Session, name: str, jobs: int, seconds: int) -> None:
    clock = database_time(session)
    session.execute(delete(Worker).where(col(Worker.alive_until) < clock - 3600))
    session.merge(Worker(name=name, jobs=jobs, alive_until=clock + seconds))


def mark_gone(session: Session, name: str) -> None:
    session.execute(delete(Worker).where(col(Worker.name) == name))


def database_time(session: Session) -> int:
    """Read the database's clock. Expiry goes by it, so that the machines' own need not agree."""
    return int(session.execute(text("SELECT extract(epoch FROM clock_timestamp())")).scalar_one())
