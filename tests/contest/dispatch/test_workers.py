"""Workers with the database's URL and no server. One of them is the hub, unless a run is."""

import signal

import psutil
import pytest
from sqlalchemy import text

from referee.contest.store import bots
from referee.contest.tournaments import planning
from scripts.scratch_postgres import free_port
from tests.support.bots import GREEDY, write_files
from tests.support.cluster import League, bots_of, joined
from tests.support.command import wait_until
from tests.support.games import create
from tests.support.pgbouncer import through_pgbouncer

pytestmark = pytest.mark.resilience


@pytest.fixture
def league(cluster, tmp_path):
    league = League(cluster.service, tmp_path, bots="abcd", games=200)
    league.begin()
    return league


@pytest.fixture
def busy_worker(cluster, league):
    worker = cluster.worker()
    wait_until(lambda: bots_of(worker))
    return worker


def test_run_waits_for_workers_through_pgbouncer_and_they_go_on_without_it(cluster, league):
    with through_pgbouncer(cluster.command.env["ARENA_DATABASE_URL"]) as url:
        cluster.command.env["ARENA_DATABASE_URL"] = url
        run = cluster.command.start("run")
        wait_until(lambda: "No worker is alive" in run.said())
        assert cluster.service.status().matches_waiting == 6
        workers = [*map(joined, [cluster.start_worker() for _ in range(3)])]
        league.finish()
        assert run.wait(30) == 0

        wait_until(lambda: len(cluster.command.json("status")["workers"]) == 3)
        create(cluster.service, "a", "b", tournament="later")
        wait_until(lambda: cluster.service.progress("later").matches_done)
        assert "Trying again" not in "".join(each.said() for each in [run, *workers])


def test_when_the_worker_that_is_the_hub_is_killed_another_takes_over(cluster, league, busy_worker):
    heir = cluster.worker(PGAPPNAME="heir")
    with cluster.service.arena.database.read() as session:
        names = session.scalars(text("SELECT application_name FROM pg_stat_activity")).all()
    assert names.count("heir") in (1, 2)

    busy_worker.kill()
    league.finish()
    assert [name.rpartition("-")[2] for name in cluster.workers()] == [str(heir.pid)]

    heir.kill()
    heir.wait()
    assert cluster.workers() == []


@pytest.mark.soak
def test_a_frozen_hub_is_replaced_and_doubles_nothing_when_it_wakes(cluster, league, busy_worker):
    busy_worker.send_signal(signal.SIGSTOP)
    heir = cluster.start_worker()
    league.finish()
    heir.kill()
    busy_worker.send_signal(signal.SIGCONT)

    create(cluster.service, "a", "b", tournament="later")
    wait_until(lambda: cluster.service.progress("later").matches_done)
    league.finish()


def test_a_server_takes_the_workers_over_and_hands_them_back(cluster, league, busy_worker):
    server = cluster.command.serve()
    wait_until(lambda: "has joined" in server.said())
    server.terminate()
    assert server.wait(15) == 0
    league.finish()
    assert "Traceback" not in server.said() + busy_worker.said()


def test_sigterm_ends_a_worker_cleanly_and_hands_its_matches_back(cluster, league, busy_worker):
    family = psutil.Process(busy_worker.pid).children(recursive=True)
    busy_worker.terminate()
    assert busy_worker.wait(15) == 0
    assert "Traceback" not in busy_worker.said()
    assert "has left" in busy_worker.said()
    assert (cluster.workers(), psutil.wait_procs(family, 5)[1]) == ([], [])
    cluster.worker()
    league.finish()


def test_a_worker_on_another_machine_says_what_the_server_needs_and_joins_once_it_has(cluster):
    server = cluster.command.serve()
    with cluster.service.arena.database.write() as session:
        elsewhere = "UPDATE hub SET hostname = 'another-machine', local_port = :port"
        session.execute(text(elsewhere), {"port": free_port()})

    worker = cluster.start_worker()

    wait_until(lambda: "--cluster-address HOST:PORT" in worker.said())
    assert "another-machine" in worker.said()
    server.kill()
    cluster.server()
    joined(worker)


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
