"""Real workers on a real PostgreSQL give the games and standings that SQLite gives."""

import signal

import psutil
import pytest
from sqlalchemy import text

from referee.contest.store import bots
from referee.contest.tournaments import planning
from tests.support.bots import GREEDY, write_files
from tests.support.command import wait_until
from tests.support.games import create, games_of, play_waiting

pytestmark = pytest.mark.resilience

MATCHES = 10


@pytest.fixture
def finishes_as_on_sqlite(cluster, local):
    for service in (local, cluster.service):
        create(service, *"abcde", tournament="main", games=1000, seed="1")
    play_waiting(local, "main")

    def check():
        wait_until(lambda: cluster.done() == MATCHES, seconds=90)
        assert games_of(cluster.service, "main") == games_of(local, "main")
        assert cluster.service.standings("main") == local.standings("main")
        return True

    return check


@pytest.mark.parametrize("workers", [pytest.param(1, marks=pytest.mark.soak), 3])
def test_run_queues_the_matches_and_waits_for_workers(cluster, finishes_as_on_sqlite, workers):
    run = cluster.command.start("run")
    wait_until(lambda: "No worker is alive" in run.said())
    assert cluster.service.status().matches_waiting == MATCHES
    for _ in range(workers):
        cluster.worker()
    assert run.wait(90) == 0
    assert finishes_as_on_sqlite()
    assert len(cluster.command.json("status")["workers"]) == workers


def test_a_killed_workers_match_is_played_by_another(cluster, finishes_as_on_sqlite):
    cluster.busy_worker().kill()
    assert cluster.done() < MATCHES
    cluster.worker()
    assert finishes_as_on_sqlite()
    # If it was killed between two matches, they may all be played before it is missed.
    wait_until(lambda: len(cluster.service.status().workers) == 1, seconds=20)


def test_a_worker_that_wakes_after_its_match_went_to_another_doubles_nothing(
    cluster, finishes_as_on_sqlite
):
    frozen = cluster.busy_worker()
    frozen.send_signal(signal.SIGSTOP)
    heir = cluster.worker()
    assert finishes_as_on_sqlite()
    heir.kill()
    frozen.send_signal(signal.SIGCONT)

    create(cluster.service, "a", "b", tournament="later")
    wait_until(lambda: cluster.service.progress("later").matches_done)
    assert finishes_as_on_sqlite()


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_worker_rides_out_a_restart_of_the_database(
    cluster, finishes_as_on_sqlite, postgres, mode
):
    worker = cluster.busy_worker()
    postgres.stop(mode)
    try:
        wait_until(lambda: "Waiting for it" in worker.said())
    finally:
        postgres.start()
    assert finishes_as_on_sqlite()
    assert postgres.password not in worker.said()
    assert "Traceback" not in worker.said()


def test_sigterm_ends_a_worker_cleanly_and_hands_its_match_back(cluster, finishes_as_on_sqlite):
    worker = cluster.busy_worker()
    family = psutil.Process(worker.pid).children(recursive=True)
    worker.terminate()
    assert worker.wait(15) == 0
    assert "Traceback" not in worker.said()
    assert (cluster.service.status().workers, psutil.wait_procs(family, 5)[1]) == ([], [])
    cluster.worker()
    assert finishes_as_on_sqlite()


def test_a_check_in_a_workers_container_does_not_wait_behind_a_round_robin(
    cluster, docker, tmp_path
):
    create(cluster.service, *"abcdefghij", tournament="main", games=10_000)
    worker = cluster.worker("docker")
    wait_until(lambda: cluster.done() > 0)
    write_files(tmp_path, {"late.py": GREEDY + "# late"})

    said = cluster.command("submit", "late.py", "--no-play", DOCKER_HOST="unix:///none")

    assert "A worker is checking" in said.stderr
    assert "late@1 is entered" in said.stdout
    assert cluster.done() < 200
    worker.terminate()
    assert worker.wait(30) == 0


def test_a_match_that_keeps_failing_is_set_aside_shown_and_retried(cluster):
    service = cluster.service
    create(service, "a", "b", tournament="main")

    def store(archive):
        with service.arena.database.write() as session:
            session.execute(text("UPDATE archives SET zip = :zip"), {"zip": archive})

    with service.arena.database.read() as session:
        archive = bots.archive(session, service.show_tournament("main").entries[0].digest)
    store(b"damaged")
    planning.plan(service.arena, service.open_tournament("main").id)
    cluster.worker()
    wait_until(lambda: service.status().matches_failed)
    assert "zip is broken" in cluster.command("status").stdout
    assert [(bot.games, bot.faults) for bot in service.standings("main").bots] == [(0, {})] * 2

    store(archive)
    assert cluster.command.json("retry") == {"retried": 1}
    wait_until(lambda: cluster.done() == 1)
