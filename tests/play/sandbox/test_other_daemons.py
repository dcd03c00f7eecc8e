"""Docker as other machines have it, played by a proxy in front of this machine's."""

import re
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from referee.common.errors import PlatformError
from referee.common.limits import MB, Limits
from referee.play.bundle.bundle import Bundle, File
from referee.play.match.runner import play_among
from referee.play.sandbox import container_usage, daemon
from referee.play.sandbox.base import HostOutOfMemory
from referee.play.sandbox.container_usage import ContainerUsage
from referee.play.workbench import doctor_bot
from tests.support.bots import GREEDY, bot, greedy_copy, otter, spec_for, write_files
from tests.support.command import wait_until
from tests.support.games import create, enter
from tests.support.proxy import DaemonProxy, replacing
from tests.support.uploads import as_user

pytestmark = pytest.mark.resilience

NO_CPU_CONTROLLER = replacing(b'"CpuCfsPeriod":true,"CpuCfsQuota":true', b'"CpuCfsQuota":false')


def dropping_the_process_limit(data):
    warning = b'"Your kernel does not support PIDs limit capabilities. PIDs limit discarded."'
    if not re.search(rb'"Id":"\w+","Warnings":\[\]', data):
        return data
    data = re.sub(rb"(?<=Content-Length: )\d+", lambda n: b"%d" % (int(n[0]) + len(warning)), data)
    return data.replace(b'"Warnings":[]', b'"Warnings":[%b]' % warning)


@pytest.mark.parametrize(
    ("command", "responses", "cause"),
    [
        ("serve --port 0", NO_CPU_CONTROLLER, "cannot limit CPU"),
        ("worker", dropping_the_process_limit, "PIDs limit discarded"),
    ],
    ids=["serve", "worker"],
)
def test_a_server_refuses_a_daemon_that_drops_limits_unless_that_is_accepted(
    arena, docker, postgres, command, responses, cause
):
    arena.env["ARENA_DATABASE_URL"] = postgres.new_database() if command == "worker" else ""
    with DaemonProxy(responses=responses) as proxy:
        said = arena(*command.split(), status=1, DOCKER_HOST=proxy.url).stderr
        assert all(words in said for words in (cause, "--allow-unenforced-limits"))

        accepted = arena.start(*command.split(), "--allow-unenforced-limits", DOCKER_HOST=proxy.url)
        wait_until(lambda: re.search("Serving on|Worker .* has", accepted.said()))


def test_a_swap_limit_that_is_dropped_with_no_warning_is_noticed(docker, monkeypatch):
    without_limit = replacing(b'"MemorySwap":%d' % Limits().memory_size, b'"MemorySwap":-1')
    prepared = replace(docker.prepare(bot("greedy"), Limits()), requires_limits=True)
    daemon.EventMonitor.current()
    # A new thread gets a new client.
    with DaemonProxy(responses=without_limit) as proxy, ThreadPoolExecutor(1) as thread:
        monkeypatch.setenv("DOCKER_HOST", proxy.url)
        with pytest.raises(PlatformError, match="cannot limit swap"):
            thread.submit(prepared.start, Limits()).result()


def test_a_run_on_such_a_daemon_goes_on_after_a_warning(arena, docker, local):
    create(local, "a", "b", tournament="main")
    with DaemonProxy(responses=NO_CPU_CONTROLLER) as proxy:
        said = arena("run", "--sandbox", "docker", DOCKER_HOST=proxy.url).stderr
    assert "Warning: Docker cannot enforce" in said


def test_a_users_bot_runs_on_such_a_daemon_only_if_that_is_accepted(arena, docker, local):
    create(local, "rival", tournament="main")
    enter(local, "ace", tournament="main", owner_id=as_user(local, "ada").caller.user_id)
    with DaemonProxy(responses=NO_CPU_CONTROLLER) as proxy:
        arena.env["DOCKER_HOST"] = proxy.url
        assert "cannot limit CPU" in arena("run", status=1).stderr
        assert arena.json("run", ARENA_ALLOW_UNENFORCED_LIMITS="1")["games"] == 10


def test_a_relay_that_dies_before_any_bot_runs_is_an_outage_and_no_bots_fault(arena, docker, local):
    create(local, "a", "b", tournament="main")
    with DaemonProxy(requests=replacing(b'"/opt/arena/relay.py",', b'"/cannot/run",')) as proxy:
        said = arena("run", "--sandbox", "docker", status=1, DOCKER_HOST=proxy.url).stderr

    assert all(words in said for words in ("before any bot ran", "/cannot/run", "snap"))
    assert (local.progress("main").waiting, local.progress("main").matches_failed) == (1, 0)


def test_making_an_image_may_take_longer_than_other_calls(docker, monkeypatch):
    loads = []

    def slow_load(data):
        if b"/images/load" in data:
            loads.append(time.sleep(4))
        return data

    monkeypatch.setattr(daemon, "_ANSWER_SECONDS", 3)
    # A new thread gets a new client.
    with DaemonProxy(requests=slow_load) as proxy, ThreadPoolExecutor(1) as thread:
        monkeypatch.setenv("DOCKER_HOST", proxy.url)
        bundle = greedy_copy("new", secrets.token_hex())
        image = thread.submit(docker.prepare, bundle, Limits()).result().image

    assert (len(loads), daemon.api().inspect_image(image)["RepoTags"]) == (1, [image])


def test_under_cgroup_v2_usage_is_read_from_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(container_usage, "CGROUPS", tmp_path)
    files = {"cpu.stat": "usage_usec 2500000\nuser_usec 1\n", "memory.peak": "12345\n"}
    files["memory.stat"] = "anon 600\nfile 9000\nshmem 78\n"
    write_files(tmp_path / "system.slice/docker-abc.scope", files)

    usage = ContainerUsage("abc", print)

    assert (usage.cpu_seconds(), usage.peak_memory(), usage.memory()) == (2.5, 12345, 678)


def test_under_cgroup_v2_the_daemon_gives_no_peak_and_counts_kills(monkeypatch):
    readings = iter([(90, 0), (30, 0), (99, 0), (5, 1), (40, 0)])

    def stats(*_, **__):
        usage, kills = next(readings)
        parts = {"anon": usage * MB // 2, "file": usage * MB // 2}
        return {"memory_stats": {"usage": usage * MB, "failcnt": kills, "stats": parts}}

    monkeypatch.setattr(daemon, "api", lambda: SimpleNamespace(stats=stats))
    usage = ContainerUsage("abc", print)

    assert [usage.peak_memory(), usage.peak_memory()] == [90 * MB, 90 * MB]
    assert [usage.has_reached(100 * MB) for _ in range(2)] == [False, True]
    assert usage.memory() == 20 * MB


def test_the_doctor_counts_only_interfaces_that_are_up(tmp_path, monkeypatch):
    monkeypatch.setattr(doctor_bot, "_INTERFACES", tmp_path)
    write_files(tmp_path, {"lo/flags": "0x9\n", "tunl0/flags": "0x80\n", "eth0/flags": "0x1003\n"})

    assert list(filter(doctor_bot._is_up, ["lo", "tunl0", "eth0"])) == ["lo", "eth0"]


def test_a_daemon_that_wants_every_layer_of_an_image_still_gets_a_bots(arena, docker, tmp_path):
    write_files(tmp_path, {"ace.py": f"{GREEDY}# {secrets.token_hex(4)}"})
    loads = []

    def without_load(data):
        loads.extend(re.findall(rb"/images/load", data))
        return data.replace(b"/images/load", b"/images/nope")

    with DaemonProxy(requests=without_load) as proxy:
        played = arena.json(
            "play", "ace.py", "random", "--sandbox", "docker", DOCKER_HOST=proxy.url
        )

    assert loads
    assert played["bots"][0]["faults"] == {}


def test_a_bot_that_the_machine_kills_for_want_of_memory_is_not_at_fault(docker, monkeypatch):
    """Its cgroup counts a kill, though it has never been near its own limit."""
    monkeypatch.setattr(ContainerUsage, "counts_a_kill", lambda usage: True)
    killed = otter(top="import os", act="os.kill(os.getpid(), 9)")
    spec = spec_for(docker, [Bundle({"bot.py": File(killed.encode())}, "b"), bot("greedy")], 2)

    with pytest.raises(HostOutOfMemory):
        play_among(spec.lineup, spec)
