"""Leases on jobs, on PostgreSQL. One that is not renewed expires, and another process takes it."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import ColumnElement, case, delete, update
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import Session, col, select

from referee.contest.store.tables import Claim
from referee.contest.store.workers import database_time

# A claim stays after it expires, to count its lost holders, until its job is surely forgotten.
_KEPT_SECONDS = 86_400
# A statement may have 65,535 parameters.
_IDS_AT_ONCE = 20_000


def take(
    session: Session, kind: str, job_ids: Collection[int], holder: str, seconds: int
) -> dict[int, int]:
    """Claim the jobs that no other has. Give for each how many holders in a row let it expire."""
    now = database_time(session)
    lease = {"holder": holder, "expires": now + seconds}
    is_mine = col(Claim.holder) == holder
    rows = [{"kind": kind, "job_id": id, "lost_holders": 0, **lease} for id in sorted(job_ids)]
    upsert = insert(Claim).on_conflict_do_update(
        index_elements=["kind", "job_id"],
        set_=lease | {"lost_holders": col(Claim.lost_holders) + case((is_mine, 0), else_=1)},
        where=is_mine | (col(Claim.expires) < now),
    )
    claimed = upsert.returning(col(Claim.job_id), col(Claim.lost_holders))
    return dict(session.connection().execute(claimed, rows).all())


def renew(session: Session, held: Mapping[Any, Collection[int]], holder: str, seconds: int) -> None:
    """Renew the holder's leases on these ids, which are given by kind."""
    now, connection = database_time(session), session.connection()
    for kind, job_ids in held.items():
        ids = sorted(job_ids)
        for start in range(0, len(ids), _IDS_AT_ONCE):
            own = _own(kind, ids[start : start + _IDS_AT_ONCE], holder)
            connection.execute(update(Claim).where(own).values(expires=now + seconds))
    connection.execute(delete(Claim).where(col(Claim.expires) < now - _KEPT_SECONDS))


def release(session: Session, kind: str, job_ids: Collection[int], holder: str) -> None:
    session.connection().execute(delete(Claim).where(_own(kind, job_ids, holder)))


def _own(kind: str, job_ids: Collection[int], holder: str) -> ColumnElement[bool]:
    """The rows are locked in the order of their ids, so that no two statements can deadlock."""
    is_own = (col(Claim.kind) == kind) & (col(Claim.holder) == holder)
    listed = select(Claim.job_id).where(is_own, col(Claim.job_id).in_(job_ids))
    return is_own & col(Claim.job_id).in_(listed.order_by(col(Claim.job_id)).with_for_update())


def held_by_others(session: Session, holder: str) -> set[tuple[str, int]]:
    query = select(Claim.kind, Claim.job_id).where(Claim.holder != holder)
    live = session.exec(query.where(Claim.expires >= database_time(session)))
    return {(kind, job_id) for kind, job_id in live}
