"""Procrastinate's queues on PostgreSQL, written to in our own transactions, and the workers."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import delete, text
from sqlmodel import Session, col, select

from referee.store.tables import Submission, Worker

if TYPE_CHECKING:
    from procrastinate import App

# Each is the name of a queue and of its one task.
MATCHES, CHECKS = "matches", "checks"
# Neighbouring matches share bots, so a long schedule is handed out in short runs of them.
_MAX_RUN = 32
_MIN_JOBS = 200
_UNFINISHED = text(
    "SELECT args FROM procrastinate_jobs WHERE queue_name = :queue AND status IN ('todo', 'doing')"
)


def add_matches(session: Session, ids: Sequence[int], even_if_queued: bool = False) -> None:
    if not even_if_queued:
        jobs = session.execute(_UNFINISHED, {"queue": MATCHES})
        queued = {id for job in jobs for id in job.args["match_ids"]}
        ids = [id for id in ids if id not in queued]
    size = max(min(len(ids) // _MIN_JOBS, _MAX_RUN), 1)
    if runs := [{"match_ids": ids[start : start + size]} for start in range(0, len(ids), size)]:
        _deferrer(session, MATCHES).batch_defer(*runs)


def has_matches(session: Session) -> bool:
    return session.execute(text(f"{_UNFINISHED} LIMIT 1"), {"queue": MATCHES}).first() is not None


def add_check(session: Session, submission: Submission) -> None:
    # The lock has one user's uploads checked in order, so that the last one stands.
    _deferrer(session, CHECKS, lock=f"user-{submission.user_id}").defer(submission_id=submission.id)


def live_workers(session: Session) -> Sequence[Worker]:
    query = select(Worker).where(Worker.alive_until >= _clock(session))
    return session.exec(query.order_by(col(Worker.name))).all()


def mark_alive(session: Session, name: str, jobs: int, seconds: int) -> None:
    clock = _clock(session)
    session.execute(delete(Worker).where(col(Worker.alive_until) < clock - 3600))
    session.merge(Worker(name=name, jobs=jobs, alive_until=clock + seconds))


def mark_gone(session: Session, name: str) -> None:
    session.execute(delete(Worker).where(col(Worker.name) == name))


def _clock(session: Session) -> int:
    return int(session.execute(text("SELECT extract(epoch FROM clock_timestamp())")).scalar_one())


@cache
def _app() -> "App":
    from procrastinate import App, SyncPsycopgConnector

    return App(connector=SyncPsycopgConnector())


def _deferrer(session: Session, queue: str, lock: str | None = None) -> Any:
    connection = session.connection().connection.driver_connection
    return _app().configure_task(queue, queue=queue, lock=lock, connection=connection)
