"""Keeping two commands on one machine off one job. If that fails, its result is stored once."""

from collections.abc import Collection

from referee.common import settings
from referee.common.locks import NumberLocks
from referee.contest.dispatch.job import Kind
from referee.contest.store.database import Database

_KINDS = list(Kind)


class Claims:
    """A claim is a lock on one byte of a file, which the system frees when its holder dies.

    Without `locks`, other processes do not see the claims.
    """

    def __init__(self, database: Database, *, locks: bool) -> None:
        path = settings.cache() / f"jobs-{database.fingerprint}.lock"
        self._locks = NumberLocks(path) if locks else None
        # By kind: the ids that are claimed here, and those that other processes are known to have.
        self._held: dict[Kind, set[int]] = {kind: set() for kind in Kind}
        self._elsewhere: dict[Kind, set[int]] = {kind: set() for kind in Kind}

    def take(self, kind: Kind, ids: Collection[int]) -> list[int]:
        """Claim those that are free, and return them in the same order."""
        claimed = [id for id in ids if not self._locks or self._locks.take(_number(kind, id))]
        self._held[kind].update(claimed)
        self._elsewhere[kind].update(set(ids).difference(claimed))
        return claimed

    def release(self, kind: Kind, ids: Collection[int]) -> None:
        self._held[kind].difference_update(ids)
        if self._locks:
            for id in ids:
                self._locks.release(_number(kind, id))

    def taken(self, kind: Kind) -> set[int]:
        """Give the ids of that kind that any process has claimed."""
        return self._held[kind] | self._elsewhere[kind]

    def forget_others(self) -> None:
        """Let the jobs that other processes had be tried again."""
        self._elsewhere = {kind: set() for kind in Kind}

    def close(self) -> None:
        if self._locks:
            self._locks.close()


def _number(kind: Kind, id: int) -> int:
    """Neighbouring ids get neighbouring bytes, whose locks the system can merge."""
    return _KINDS.index(kind) << 32 | id
