"""Leases on jobs, on PostgreSQL. One that is not renewed expires, and another process takes it."""

from collections.abc import Collection

from sqlalchemy import case, delete, tuple_, update
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import Session, col, select

from referee.contest.store.tables import Claim
from referee.contest.store.workers import database_time

# A claim stays after it expires, to count its lost holders, until its job is surely forgotten.
_KEPT_SECONDS = 86_400


def take(session: Session, kind: str, job_id: int, holder: str, seconds: int) -> int | None:
    """Claim a job, and give how many holders in a row let it expire. None if another has it."""
    now = database_time(session)
    lease = {"holder": holder, "expires": now + seconds}
    is_mine = col(Claim.holder) == holder
    upsert = insert(Claim).values(kind=kind, job_id=job_id, lost_holders=0, **lease)
    upsert = upsert.on_conflict_do_update(
        index_elements=["kind", "job_id"],
        set_=lease | {"lost_holders": col(Claim.lost_holders) + case((is_mine, 0), else_=1)},
        where=is_mine | (col(Claim.expires) < now),
    )
    return session.connection().execute(upsert.returning(col(Claim.lost_holders))).scalar()


def renew(session: Session, jobs: Collection[tuple[str, int]], holder: str, seconds: int) -> None:
    now, connection = database_time(session), session.connection()
    listed = tuple_(col(Claim.kind), col(Claim.job_id)).in_(jobs)
    connection.execute(
        update(Claim).where(listed, col(Claim.holder) == holder).values(expires=now + seconds)
    )
    connection.execute(delete(Claim).where(col(Claim.expires) < now - _KEPT_SECONDS))


def release(session: Session, jobs: Collection[tuple[str, int]], holder: str) -> None:
    listed = tuple_(col(Claim.kind), col(Claim.job_id)).in_(jobs)
    session.connection().execute(delete(Claim).where(listed, col(Claim.holder) == holder))


def held_by_others(session: Session, holder: str) -> set[tuple[str, int]]:
    query = select(Claim.kind, Claim.job_id).where(Claim.holder != holder)
    live = session.exec(query.where(Claim.expires >= database_time(session)))
    return {(kind, job_id) for kind, job_id in live}
