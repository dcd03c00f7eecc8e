import pytest

from referee.contest.core.arena import Arena
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from tests.support.command import wait_until


class Cluster:
    def __init__(self, arena, url):
        self.command = arena
        self.service = LocalService(Arena(url, Isolation.NONE))
        arena.env["ARENA_DATABASE_URL"] = url

    def worker(self, sandbox="process", jobs=1):
        worker = self.command.start("worker", "--sandbox", sandbox, "-j", jobs)
        wait_until(lambda: f"has {jobs} job" in worker.said() or worker.poll() is not None)
        assert worker.poll() is None, worker.said()
        return worker

    def done(self):
        return self.service.progress("main").matches_done

    def busy_worker(self):
        worker = self.worker()
        wait_until(lambda: self.done() > 0)
        return worker


@pytest.fixture
def cluster(arena, postgres):
    cluster = Cluster(arena, postgres.new_database())
    yield cluster
    cluster.service.arena.database.close()
