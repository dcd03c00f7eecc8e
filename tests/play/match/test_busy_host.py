"""Time spent waiting for a CPU is never a bot's fault. Time spent asleep still is."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arena_sdk import load_rules
from referee.common import settings
from referee.common.limits import Limits
from referee.play.match.runner import play_among
from referee.play.sandbox import container_usage
from referee.play.sandbox.base import BotFailure
from referee.play.sandbox.process import ProcessProvider
from referee.play.workbench.blocking_connection import BlockingConnection
from tests.support.bots import bot, play_block, round_robin, spec_for
from tests.support.load import loaded_host
from tests.support.marks import soak

pytestmark = pytest.mark.resilience
each_kind = pytest.mark.parametrize(
    "provider", ["cgroup", soak("daemon"), soak("process")], indirect=True
)


@pytest.fixture
def provider(request, docker, monkeypatch, tmp_path):
    """As on a Mac, "daemon" cannot see its containers' cgroups."""
    if request.param == "daemon":
        monkeypatch.setattr(container_usage, "CGROUPS", tmp_path)
    return ProcessProvider(print) if request.param == "process" else docker


def start(connection):
    """The seconds that it took, by the wall clock."""
    return connection.start(load_rules("classic"), 2)


@each_kind
def test_a_start_up_that_waits_for_a_cpu_is_in_time(provider):
    limits = Limits(startup_time=2)
    prepared = provider.prepare(bot("computes_at_import", seconds=0.7), limits)

    def start_under_load():
        with closing(BlockingConnection(prepared, limits)) as connection, loaded_host(5):
            return start(connection)

    # Now and then Linux gives the bot most of a CPU all the same, and that try shows nothing.
    assert any(start_under_load() > limits.startup_time for _ in range(5))


@pytest.mark.parametrize("provider", ["cgroup"], indirect=True)
@pytest.mark.parametrize("name", [soak("slow_to_import"), "polls_at_import", "computes_at_import"])
def test_a_start_up_that_sleeps_or_computes_for_too_long_is_late(provider, name):
    limits = Limits(startup_time=1)
    prepared = provider.prepare(bot(name, seconds=600), limits)
    is_late = pytest.raises(BotFailure, match="did not start within 1 s")
    with closing(BlockingConnection(prepared, limits)) as connection, loaded_host(2), is_late:
        start(connection)


def play_under_load(provider, bundle, games, load, **limits):
    spec = spec_for(provider, [bundle, bot("greedy")], games, **limits)
    with loaded_host(load):
        return play_among(spec.lineup, spec).bots


@each_kind
def test_no_limit_on_waiting_counts_the_wait_for_a_cpu(provider):
    limits = {"decision_time": 0.1, "clock_time": 1, "waiting_factor": 1, "clock_increment": 0.03}
    thinker, other = play_under_load(provider, bot("thinks", seconds=0.03), 1, 8, **limits)
    assert (thinker.fault_counts, other.fault_counts, thinker.log) == ({}, {}, "")
    assert thinker.usage.seconds > 1 + 0.03 * thinker.usage.decisions


@each_kind
def test_a_bot_that_sleeps_is_at_fault_on_a_busy_host_too(provider):
    sleeper, _ = play_under_load(provider, bot("sleeps", 1), 1, 2, decision_time=0.1, crashes=0)
    assert "gave no answer in 0.5 s" in sleeper.faults[0].message


@pytest.mark.soak
def test_100_slow_imports_at_eight_times_more_load_than_cores_have_no_fault(docker):
    limits = Limits(startup_time=4)
    prepared = docker.prepare(bot("computes_at_import", seconds=2), limits)

    def start_one(_):
        with closing(BlockingConnection(prepared, limits)) as connection:
            return start(connection), os.getloadavg()[0]

    with ThreadPoolExecutor(9 * settings.cores()) as pool:
        seconds, loads = zip(*pool.map(start_one, range(100)), strict=True)
    print(f"They took {min(seconds):.1f} to {max(seconds):.1f} s, at a load of {max(loads):.0f}.")
    assert max(loads) >= 8 * settings.cores()
    assert sorted(seconds)[50] > 2 * limits.startup_time


@pytest.mark.soak
def test_in_a_block_on_a_busy_host_only_the_faulty_bot_loses_anything(docker):
    bots = [bot("loops", doomed_game=3), bot("thinks", seconds=0.001), bot("greedy"), bot("random")]
    matches = round_robin(docker, bots, 6, decision_time=0.3, clock_time=0.5, clock_increment=0.002)
    with loaded_host(2):
        results = play_block(matches)

    faults = {pair: [own.fault_counts for own in result.bots] for pair, result in results.items()}
    assert faults.pop((0, 1)) == [{"timeout": 1}, {}]
    assert list(faults.values()) == [[{}, {}]] * 5
