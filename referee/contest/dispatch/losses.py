"""Finding the job that kills its workers, among the others that were lost with it."""

import time
from collections import Counter
from collections.abc import Collection

from referee.contest.dispatch.job import Job, Kind

# A job that has been on this many lost workers is a suspect, and then has a worker to itself.
SUSPECT_AFTER = 3
# At this many it is set aside.
MAX_LOST_WORKERS = 5
# While workers that have no suspect are lost too, a suspect's loss would prove nothing.
CALM_SECONDS = 10


class Losses:
    """For each match and each upload: how many workers vanished while they had it."""

    def __init__(self) -> None:
        # By kind and id. A suspect match is a block of its own.
        self.suspects: dict[Kind, dict[int, Job]] = {kind: {} for kind in Kind}
        self._counts: dict[Kind, Counter[int]] = {kind: Counter() for kind in Kind}
        self._calm_from = 0.0

    @property
    def is_calm(self) -> bool:
        """Whether suspects may be tried now."""
        return time.monotonic() >= self._calm_from

    def count(self, job: Job) -> int:
        return self._counts[job.kind][job.ids[0]]

    def add(self, job: Job, unfinished: Collection[int]) -> None:
        if self.count(job) < SUSPECT_AFTER:
            self._calm_from = time.monotonic() + CALM_SECONDS
        counts = self._counts[job.kind]
        counts.update(unfinished)
        for id in unfinished:
            if counts[id] >= SUSPECT_AFTER:
                self.suspects[job.kind][id] = Job(job.kind, (id,), job.owner, job.matches_to_come)

    def forget(self, kind: Kind, ids: Collection[int]) -> None:
        for id in self._counts[kind].keys() & ids:
            del self._counts[kind][id]
            self.suspects[kind].pop(id, None)
