"""Keeping two processes off one job. If that fails, the job's result is still stored only once."""

import os
import secrets
import socket
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import TypeAlias

from sqlmodel import Session

from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.locks import NumberLocks
from referee.contest.dispatch.heartbeat import Heartbeat, lease_seconds
from referee.contest.dispatch.job import Job, Kind
from referee.contest.store import claims
from referee.contest.store.database import Database

JobKey: TypeAlias = tuple[str, int]


class Claims(ABC):
    def __init__(self) -> None:
        # For each job claimed here, how many processes in a row died while they had it.
        self.held: dict[JobKey, int] = {}
        # The jobs that other processes are known to have.
        self.elsewhere: set[JobKey] = set()

    def take(self, job: Job) -> bool:
        lost_holders = self._take(job)
        if lost_holders is None:
            self.elsewhere.add(job.key)
            return False
        self.held[job.key] = lost_holders
        return True

    def release(self, job: Job) -> None:
        del self.held[job.key]
        self._release(job)

    def taken(self, kind: Kind) -> set[int]:
        """Give the ids of the jobs of that kind that any process has claimed."""
        return {id for each, id in (*self.held, *self.elsewhere) if each == kind}

    @abstractmethod
    def refresh(self, session: Session) -> None:
        """Bring `elsewhere` up to date."""

    @abstractmethod
    def close(self) -> None:
        """Release all that is held."""

    @abstractmethod
    def _take(self, job: Job) -> int | None: ...

    @abstractmethod
    def _release(self, job: Job) -> None: ...


def open_claims(database: Database, heartbeat: float) -> Claims:
    if database.is_postgres:
        return _Leases(database, heartbeat)
    return _FileLocks(database)


class _FileLocks(Claims):
    """Claims as file locks, for SQLite's one machine. The system frees a dead holder's."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._locks = NumberLocks(settings.cache() / f"jobs-{database.fingerprint}.lock")

    def refresh(self, session: Session) -> None:
        self.elsewhere = set()

    def close(self) -> None:
        self._locks.close()

    def _take(self, job: Job) -> int | None:
        return 0 if self._locks.take(_number(job)) else None

    def _release(self, job: Job) -> None:
        self._locks.release(_number(job))


def _number(job: Job) -> int:
    return job.id * len(Kind) + list(Kind).index(job.kind)


class _Leases(Claims):
    """Claims as PostgreSQL leases, renewed at each heartbeat. They expire after four are missed."""

    def __init__(self, database: Database, heartbeat: float) -> None:
        super().__init__()
        self._database = database
        # A restarted container has the same host name and process id as the one that died.
        self._holder = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(4)}"
        self._seconds = lease_seconds(heartbeat)
        self._heartbeat = Heartbeat(database, heartbeat, self._renew)

    def refresh(self, session: Session) -> None:
        self._heartbeat.check()
        self.elsewhere = claims.held_by_others(session, self._holder)

    def close(self) -> None:
        self._heartbeat.stop()
        self._delete(list(self.held))

    def _take(self, job: Job) -> int | None:
        with self._database.write(shared_lock=True) as session:
            return claims.take(session, job.kind, job.id, self._holder, self._seconds)

    def _release(self, job: Job) -> None:
        self._delete([job.key])

    def _delete(self, jobs: list[JobKey]) -> None:
        """If the database is down, they are left to expire."""
        if jobs:
            with suppress(PlatformError), self._database.write(shared_lock=True) as session:
                claims.release(session, jobs, self._holder)

    def _renew(self, session: Session) -> None:
        claims.renew(session, list(self.held), self._holder, self._seconds)
