"""Joining with a file, and what a server and a worker open and dial."""

import ipaddress
import json
import pickle
import socket
import stat

import psutil
import pytest

from referee.cluster.tls import new_identity
from referee.common.errors import InputError
from referee.common.release import VERSION
from referee.contest.dispatch import invitations
from referee.contest.dispatch.hub_notice import find_hub
from referee.contest.store.tables import Tournament
from referee.play.tasks.executor import Executor
from tests.support.bots import GREEDY, write_files
from tests.support.cluster import League, bots_of, set_address
from tests.support.command import at_start_up, wait_until
from tests.support.games import create
from tests.support.site import Visitor, words_of
from tests.support.uploads import as_user, upload

# It notes every address that Python binds, dials or looks up, and allows only loopback.
WATCH_SOCKETS = """
import sys

def watch(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    else:
        host = arguments[0] if event in ("socket.getaddrinfo", "socket.gethostbyname") else None
    if host is not None:
        with open({log!r}, "a") as log:
            print(event, host or "0.0.0.0", file=log)
        if not (host.startswith("127.") or host == "::1"):
            raise PermissionError(host)

sys.addaudithook(watch)
"""


@pytest.mark.slow
def test_an_organiser_invites_a_worker_that_checks_and_plays_until_it_is_revoked(
    arena, on_sqlite, tmp_path
):
    create(on_sqlite.service, "rival", tournament="main")
    token = on_sqlite.service.add_user("boss", organiser=True).token
    server = on_sqlite.server()
    assert "No worker is alive" in arena("status").stdout
    arena.env["ARENA_HOME"] = str(tmp_path / "laptop")
    arena("login", server.url, "--token", token, "--organiser")

    join = on_sqlite.invite("Lab 1")
    worker = on_sqlite.worker(join=join)

    assert stat.S_IMODE(join.stat().st_mode) == 0o600
    write_files(tmp_path, {"mine.py": GREEDY})
    assert [bot["games"] for bot in arena.json("submit", "mine.py")["bots"]] == [10, 10]
    assert on_sqlite.workers() == ["Lab 1"]
    with Visitor(server.url, token) as boss, Visitor(server.url) as anyone:
        assert "Lab 1" in words_of(boss.get("/status"))
        assert "Lab" not in anyone.get("/status").text
    assert list(tmp_path.glob("home-*/**/*.db")) == []

    arena("cluster", "revoke", "lab 1")

    assert worker.wait(15) == 1
    assert "revoked" in worker.said()
    assert (on_sqlite.workers(), arena.json("cluster", "list")["invitations"]) == ([], [])
    assert json.loads(join.read_text())["key"].split()[3] not in server.said() + worker.said()


@pytest.mark.slow
def test_a_run_takes_workers_too(arena, on_sqlite, tmp_path):
    league = League(on_sqlite.service, tmp_path, bots="abc", games=4000)
    league.begin()
    run = arena.start("run", "--cluster-address", on_sqlite.address, "--jobs", 0)
    wait_until(lambda: f"Taking workers at {on_sqlite.address}" in run.said())

    worker = on_sqlite.worker(join=on_sqlite.invite())

    wait_until(lambda: bots_of(worker))
    league.finish()
    assert (run.wait(15), worker.poll()) == (0, None)
    assert "12,000 games.\n" in run.said(), "With no worker yet, it cannot say how long that takes."
    assert find_hub(on_sqlite.service.arena) is None


def test_no_jobs_and_no_way_to_take_workers_is_refused(local):
    create(local, "a", "b", tournament="main")
    with pytest.raises(InputError, match="must be"):
        local.play_all("main", None, print, jobs=0)


@pytest.mark.slow
def test_a_worker_of_another_version_is_refused_and_both_say_why(on_sqlite, tmp_path):
    server = on_sqlite.server()
    older = at_start_up(tmp_path, "import referee.common.release as r; r.VERSION = '0.0.7'")

    worker = on_sqlite.start_worker(join=on_sqlite.invite(), **older)

    assert worker.wait(30) == 1
    assert f"has arena99 {VERSION} with Dask" in worker.said()
    assert "this worker has arena99 0.0.7" in worker.said()
    assert "which has arena99 0.0.7" in server.said()
    assert "has joined" not in server.said()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("swapped", "said"),
    [(("certificate", "key"), "refuses the certificate"), (("hub_certificate",), "not the arena")],
)
def test_a_worker_with_a_wrong_certificate_gets_nowhere(on_sqlite, swapped, said):
    server, join, other = on_sqlite.server(), on_sqlite.invite(), new_identity()
    wrong = {
        "certificate": other.certificate,
        "key": other.key,
        "hub_certificate": other.certificate,
    }
    join.write_text(json.dumps(json.loads(join.read_text()) | {key: wrong[key] for key in swapped}))

    worker = on_sqlite.start_worker(join=join)

    assert worker.wait(30) == 1
    assert said in worker.said()
    assert "has joined" not in server.said()


def test_by_default_a_server_and_a_worker_open_and_dial_only_loopback(cluster, tmp_path):
    log = tmp_path / "sockets.txt"
    watched = at_start_up(tmp_path, WATCH_SOCKETS.format(log=str(log)))
    create(cluster.service, "a", "b", tournament="main")
    # Looking up the proxy would be noted too.
    proxies = dict.fromkeys(("all_proxy", "http_proxy", "https_proxy"), "socks5://proxy.invalid:1")
    cluster.command.env |= watched | proxies | {"no_proxy": "", "NO_PROXY": ""}
    server, worker = cluster.command.serve(), cluster.worker()
    wait_until(cluster.done)

    def listening(process):
        sockets = psutil.Process(process.pid).net_connections()
        return [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN]

    # The site's port and the hub's, and the one that Dask's worker cannot do without.
    assert (listening(server), listening(worker)) == (["127.0.0.1"] * 2, ["127.0.0.1"])
    sockets = [
        each for process in cluster.command.processes() for each in process.net_connections()
    ]
    hosts = {address.ip for each in sockets for address in (each.laddr, each.raddr) if address}
    events = [line.split() for line in log.read_text().splitlines()]
    assert all(ipaddress.ip_address(host).is_loopback for host in hosts | {h for _, h in events})
    assert {host for event, host in events if event == "socket.connect"} == {"127.0.0.1"}


@pytest.mark.slow
def test_one_machine_needs_no_dask(arena, local, tmp_path):
    create(local, "a", "b", tournament="main")
    lacking = "import sys; sys.modules.update(dask=None, distributed=None)"
    arena.env |= at_start_up(tmp_path, lacking)

    arena.serve("--sandbox", "process")

    wait_until(lambda: local.progress("main").matches_done)
    assert arena.json("status")["workers"] == []
    assert "arena99[cluster]" in arena("worker", "--join", "lab.json", status=2).stderr


def test_no_task_holds_the_tournaments_seed(local, monkeypatch):
    create(local, "a", "b")
    upload(as_user(local, "ada"), "ace")
    sent, start = [], Executor.start
    monkeypatch.setattr(Executor, "start", lambda self, o: sent.append(o) or start(self, o))

    local.play_all("cup", None, lambda done, total: None)

    with local.arena.database.read() as session:
        seed = session.get_one(Tournament, 1).seed
    assert {type(order).__name__ for order in sent} == {"BlockOrder", "CheckOrder"}
    assert len(seed) >= 16
    assert not any(form in pickle.dumps(sent) for form in (seed, seed.hex().encode()))


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("cluster invite lab --output lab.json", "arena serve --cluster-address"),
        ("cluster revoke lab", "arena cluster list"),
        ("serve --cluster-address 8786", "--cluster-address: The address must be HOST:PORT"),
        ("run --cluster-address tls://here:8786", "must be HOST:PORT"),
        ("serve --cluster-address here:65536", "must be HOST:PORT"),
        ("serve --jobs 0", "--jobs: The jobs must be from 1"),
        ("worker --join missing.json", "No such file"),
        ("worker", "--join FILE"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(arena, tmp_path, command, said):
    assert said in arena(*command.split(), status=2).stderr
    assert list(tmp_path.glob("*.json")) == []


@pytest.mark.slow
def test_an_address_that_is_taken_is_reported(arena):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        options = "--port", 0, "--jobs", 0, "--cluster-address", address
        assert f"Cannot listen on {address}" in arena("serve", *options, status=1).stderr


def test_a_name_is_invited_once_and_an_existing_file_is_kept(arena, on_sqlite, monkeypatch):
    set_address(on_sqlite.service)
    before = on_sqlite.invite("lab").read_text()

    assert "invited already" in arena("cluster", "invite", "LAB", "-o", "x", status=2).stderr
    assert "exists already" in arena("cluster", "invite", "y", "-o", "lab.json", status=2).stderr

    assert (arena.folder / "lab.json").read_text() == before
    assert [each["name"] for each in arena.json("cluster", "list")["invitations"]] == ["lab"]
    monkeypatch.setattr(invitations, "MAX_INVITATIONS", 1)
    with pytest.raises(InputError, match="at most 1 "):
        on_sqlite.service.invite_worker("another")
