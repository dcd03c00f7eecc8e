"""A server with three workers gives the games of one machine, whatever fails meanwhile."""

import json
import random
import signal
import socket
import time

import psutil
import pytest

from referee.common.addresses import LOOPBACK, Address
from referee.play.bundle.bundle import Bundle, File
from referee.play.sandbox import daemon
from tests.support.bots import GREEDY
from tests.support.cluster import League, bots_of, joined
from tests.support.command import orphaned_containers, wait_until
from tests.support.games import create, enter
from tests.support.proxy import DaemonProxy, Proxy
from tests.support.uploads import as_user, upload

pytestmark = pytest.mark.resilience

# It kills the worker above it, which it knows by the test's own join file.
KILLER = """
import os, subprocess
pid = os.getpid()
while pid > 1:
    parent, command = subprocess.getoutput(f"/bin/ps -ww -o ppid=,args= -p {{pid}}").split(None, 1)
    if {join!r} in command:
        os.kill(pid, 9)
    pid = int(parent)
"""


def containers_below(process):
    pids = {str(child.pid) for child in psutil.Process(process.pid).children()}
    found = daemon.api().containers(filters={"label": "arena99.owner"})
    return [each for each in found if each["Labels"]["arena99.owner"].rpartition("/")[2] in pids]


def three_busy_workers(cluster, league, join=None):
    workers = [*map(joined, [cluster.start_worker(join=join) for _ in range(3)])]
    league.begin()
    wait_until(lambda: all(map(bots_of, workers)))
    return workers


@pytest.fixture
def league(on_sqlite, tmp_path):
    return League(on_sqlite.service, tmp_path)


@pytest.fixture
def server(on_sqlite):
    # Or the server would make it, with the house bots in it.
    create(on_sqlite.service, tournament="cup")
    return on_sqlite.server()


def test_a_worker_is_killed_and_another_is_frozen(on_sqlite, server, league):
    killed, frozen, _ = three_busy_workers(on_sqlite, league, on_sqlite.invite())
    killed.kill()
    frozen.send_signal(signal.SIGSTOP)

    league.finish()

    assert on_sqlite.workers() == ["lab"]
    frozen.send_signal(signal.SIGCONT)
    wait_until(lambda: len(on_sqlite.workers()) == 2)
    league.finish()


@pytest.mark.soak
def test_a_workers_network_is_cut(on_sqlite, server, league):
    listener, join = socket.create_server((LOOPBACK, 0)), on_sqlite.invite("far")
    detour = {"address": str(Address(*listener.getsockname()))}
    join.write_text(json.dumps(json.loads(join.read_text()) | detour))
    with Proxy(listener, Address.parse(on_sqlite.address)) as network:
        far = on_sqlite.worker(join=join)
        on_sqlite.worker(join=on_sqlite.invite("near"))
        league.begin()
        wait_until(lambda: bots_of(far))
        network.is_flowing.clear()

        league.finish()

        assert on_sqlite.workers() == ["near"]
        network.is_flowing.set()
        wait_until(lambda: on_sqlite.workers() == ["far", "near"])
        league.finish()


@pytest.mark.parametrize(
    "how", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.soak)]
)
def test_the_server_restarts(on_sqlite, server, league, how):
    workers = three_busy_workers(on_sqlite, league, on_sqlite.invite())
    server.send_signal(how)
    server.wait(15)
    wait_until(lambda: not any(map(bots_of, workers)), seconds=15)

    on_sqlite.server()

    league.finish()
    wait_until(lambda: len(on_sqlite.workers()) == 3)
    assert "Traceback" not in "".join(each.said() for each in [server, *workers])


@pytest.mark.parametrize("mode", ["immediate", pytest.param("fast", marks=pytest.mark.soak)])
def test_the_database_restarts(cluster, postgres, tmp_path, mode):
    league = League(cluster.service, tmp_path)
    create(cluster.service, tournament="cup")
    server = cluster.command.serve()
    workers = three_busy_workers(cluster, league)
    postgres.stop(mode)
    try:
        # So that results arrive while there is nowhere to store them.
        league.hurry()
        wait_until(lambda: "Waiting for it" in server.said())
    finally:
        postgres.start()

    league.finish()

    assert len(cluster.workers()) == 3
    said = "".join(each.said() for each in [server, *workers])
    assert (postgres.password in said, "Traceback" in said) == (False, False)


@pytest.mark.xdist_group("orphans")
def test_a_worker_loses_docker(on_sqlite, server, league, docker):
    join = on_sqlite.invite()
    with DaemonProxy() as proxy:
        unlucky = on_sqlite.worker("docker", join=join, DOCKER_HOST=proxy.url)
        others = [on_sqlite.start_worker(join=join) for _ in range(2)]
        for each in others:
            joined(each)
        league.begin()
        wait_until(lambda: containers_below(unlucky))
        proxy.is_up = False
        proxy.cut()

        league.finish()

        assert len(on_sqlite.workers()) == 2
        assert "was lost" not in server.said()
        proxy.is_up = True
        wait_until(lambda: len(on_sqlite.workers()) == 3 or unlucky.poll() is not None)
        unlucky.terminate()
        unlucky.wait(30)
    wait_until(lambda: not orphaned_containers())


@pytest.mark.soak
def test_a_worker_exits_if_docker_stays_away(on_sqlite, server, docker):
    with DaemonProxy() as proxy:
        worker = on_sqlite.worker("docker", join=on_sqlite.invite(), DOCKER_HOST=proxy.url)
        proxy.is_up = False
        proxy.cut()
        enter(on_sqlite.service, "a", "b")
        assert worker.wait(60) == 1
    assert on_sqlite.service.progress("cup").waiting == 1


def test_a_server_that_loses_docker_leaves_the_games_to_its_workers(on_sqlite, docker):
    create(on_sqlite.service, tournament="cup")
    with DaemonProxy() as proxy:
        options = "--port", 0, "--cluster-address", on_sqlite.address
        server = on_sqlite.command.start("serve", *options, DOCKER_HOST=proxy.url)
        wait_until(lambda: "Serving on" in server.said())
        proxy.is_up = False
        proxy.cut()
        enter(on_sqlite.service, "a", "b")
        wait_until(lambda: "Waiting for it" in server.said())

        on_sqlite.worker(join=on_sqlite.invite())

        wait_until(lambda: on_sqlite.service.progress("cup").matches_done)


def keep_a_worker_until(cluster, join, is_done):
    """Start one again whenever it dies, as a service manager does. Returns how many died."""
    deaths = 0
    while True:
        worker = cluster.start_worker(join=join)
        wait_until(lambda worker=worker: worker.poll() is not None or is_done())
        if worker.poll() is None:
            return deaths
        assert worker.returncode == -signal.SIGKILL, worker.said()
        deaths += 1


def test_a_match_that_kills_its_workers_is_set_aside_and_the_others_are_played(on_sqlite, server):
    service, join = on_sqlite.service, on_sqlite.invite()
    source = KILLER.format(join=str(join)) + GREEDY
    enter(service, "a", "b")
    enter(service, "killer", bundle=Bundle({"bot.py": File(source.encode())}, "killer"))

    keep_a_worker_until(on_sqlite, join, lambda: not service.progress("cup").waiting)

    failed = service.status().failed
    assert sorted(sorted(match.bots) for match in failed) == [["a", "killer"], ["b", "killer"]]
    assert {match.error for match in failed} == {"5 workers in a row stopped while they had it."}
    assert service.progress("cup").matches_done == 1
    assert not any(bot.faults for bot in service.standings("cup").bots)


def test_a_check_that_kills_its_workers_is_set_aside(on_sqlite, server):
    service, join = on_sqlite.service, on_sqlite.invite()
    id = upload(as_user(service, "ada"), "killer", source=KILLER.format(join=str(join)) + GREEDY)

    deaths = keep_a_worker_until(
        on_sqlite, join, lambda: service.show_submission(id).state != "waiting"
    )

    assert (deaths, service.show_submission(id).state) == (5, "set_aside")


@pytest.mark.soak
def test_a_hundred_kills_lose_and_double_nothing(on_sqlite, server, tmp_path):
    league = League(on_sqlite.service, tmp_path, bots="abcde", games=1000, games_per_match=2)
    # Bots that think have few games in flight, so matches are being stored all the time.
    league.delay = "sum(range(40_000))"
    join, rng = on_sqlite.invite(), random.Random(1)
    workers = three_busy_workers(on_sqlite, league, join)
    for kill in range(100):
        time.sleep(rng.uniform(0, 2.5))
        if kill % 10 == 9:
            server.kill()
            server.wait()
            server = on_sqlite.server()
        else:
            workers.pop(rng.randrange(3)).kill()
            workers.append(on_sqlite.worker(join=join))
    progress = on_sqlite.service.progress("main")
    print(f"{progress.matches_done} of {progress.matches} matches were done after 100 kills")
    assert 100 < progress.matches_done < progress.matches
    league.finish()
