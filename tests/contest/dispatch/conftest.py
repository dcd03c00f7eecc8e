from contextlib import closing

import pytest

from tests.support.cluster import Cluster


@pytest.fixture
def cluster(arena, postgres):
    cluster = Cluster(arena, postgres.new_database())
    with closing(cluster.service.arena.database):
        yield cluster


@pytest.fixture
def on_sqlite(arena):
    cluster = Cluster(arena, None)
    with closing(cluster.service.arena.database):
        yield cluster
