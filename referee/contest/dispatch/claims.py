"""Keeping two processes off one job. If that fails, the job's result is still stored only once."""

import os
import secrets
import socket
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress

from sqlmodel import Session

from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.locks import NumberLocks
from referee.contest.dispatch.heartbeat import Heartbeat, lease_seconds
from referee.contest.dispatch.job import Kind
from referee.contest.store import claims
from referee.contest.store.database import Database

_KINDS = list(Kind)


class Claims(ABC):
    def __init__(self) -> None:
        # By kind: the ids that are claimed here, and those that other processes are known to have.
        self._held: dict[Kind, frozenset[int]] = dict.fromkeys(Kind, frozenset())
        self._elsewhere: dict[Kind, set[int]] = {kind: set() for kind in Kind}

    def take(self, kind: Kind, ids: Collection[int]) -> dict[int, int]:
        """Claim those that are free. Give for each how many processes in a row died holding it."""
        claimed = self._take(kind, ids)
        self._held[kind] = self._held[kind].union(claimed)
        self._elsewhere[kind].update(id for id in ids if id not in claimed)
        return claimed

    def release(self, kind: Kind, ids: Collection[int]) -> None:
        if ids:
            self._held[kind] = self._held[kind].difference(ids)
            self._release(kind, ids)

    def taken(self, kind: Kind) -> frozenset[int]:
        """Give the ids of that kind that any process has claimed."""
        return self._held[kind] | self._elsewhere[kind]

    @abstractmethod
    def refresh(self, session: Session) -> None:
        """Find out anew what other processes have."""

    @abstractmethod
    def close(self) -> None:
        """Release all that is held."""

    @abstractmethod
    def _take(self, kind: Kind, ids: Collection[int]) -> dict[int, int]: ...

    @abstractmethod
    def _release(self, kind: Kind, ids: Collection[int]) -> None: ...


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
        self._elsewhere = {kind: set() for kind in Kind}

    def close(self) -> None:
        self._locks.close()

    def _take(self, kind: Kind, ids: Collection[int]) -> dict[int, int]:
        return {id: 0 for id in ids if self._locks.take(_number(kind, id))}

    def _release(self, kind: Kind, ids: Collection[int]) -> None:
        for id in ids:
            self._locks.release(_number(kind, id))


def _number(kind: Kind, id: int) -> int:
    """Neighbouring ids get neighbouring bytes, whose locks the system can merge."""
    return _KINDS.index(kind) << 32 | id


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
        held = claims.held_by_others(session, self._holder)
        self._elsewhere = {kind: {id for each, id in held if each == kind} for kind in Kind}

    def close(self) -> None:
        self._heartbeat.stop()
        for kind, ids in self._held.items():
            self.release(kind, ids)

    def _take(self, kind: Kind, ids: Collection[int]) -> dict[int, int]:
        with self._database.write(shared_lock=True) as session:
            return claims.take(session, kind, ids, self._holder, self._seconds)

    def _release(self, kind: Kind, ids: Collection[int]) -> None:
        """If the database is down, they are left to expire."""
        with suppress(PlatformError), self._database.write(shared_lock=True) as session:
            claims.release(session, kind, ids, self._holder)

    def _renew(self, session: Session) -> None:
        claims.renew(session, self._held, self._holder, self._seconds)
