import signal
import threading
import time
from contextlib import closing

import pytest
from referee.play.match.warm import WarmSandboxes

from referee.play.match.player import BotPlayer
from referee.play.match.pool import MatchPool
from referee.play.match.runner import play_among
from referee.play.sandbox import container_usage
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import bot, play, spec_for
from tests.support.command import containers_of
from tests.support.load import loaded_host


def test_five_seconds_of_import_are_not_on_the_clock(docker):
    result = play(docker, [bot("slow_to_import", seconds=5), bot("greedy")], 2, clock_time=1)

    assert result.bots[0].fault_counts == {}


def test_a_start_up_past_its_limit_forfeits_every_game(docker):
    slow = play(docker, [bot("slow_to_import", seconds=60), bot("greedy")], 4, startup_time=4).bots[
        0
    ]

    assert slow.fault_counts == {"timeout": 4}
    assert "did not start within 4 s" in slow.faults[0].message


def test_a_bot_that_uses_up_the_clock_loses_the_games_left(docker):
    bots = [bot("thinks", seconds=0.02), bot("greedy")]
    slow = play(docker, bots, 50, clock_time=0.5, clock_increment=0.002).bots[0]

    assert slow.fault_counts == {"timeout": 50}
    assert "clock" in slow.faults[0].message


def test_a_bot_that_always_uses_its_time_for_a_move_never_runs_out(docker):
    limits = {"clock_time": 0.5, "clock_increment": 0.002}
    steady = play(docker, [bot("uses_its_time"), bot("greedy")], 60, **limits).bots[0]

    assert steady.fault_counts == {}
    assert steady.usage.cpu_seconds > 0.0015 * steady.decisions > 3 * limits["clock_time"]


@pytest.mark.parametrize("sandbox", ["docker", "process"])
def test_a_childs_cpu_during_the_opponents_turns_is_on_the_clock(docker, sandbox):
    provider = docker if sandbox == "docker" else ProcessProvider(print)
    limits = {"clock_time": 0.5, "clock_increment": 0.001, "waiting_factor": 100}

    ponders, opponent = play(provider, [bot("ponders"), bot("dawdles")], 20, **limits).bots

    assert (ponders.fault_counts["timeout"] > 15, opponent.fault_counts) == (True, {})
    assert "during other seats' turns" in ponders.faults[0].message


def test_that_holds_where_only_the_daemon_can_be_asked(docker, monkeypatch, tmp_path):
    monkeypatch.setattr(container_usage, "CGROUPS", tmp_path)
    limits = {"clock_time": 1, "clock_increment": 0.001, "waiting_factor": 100}
    spec = spec_for(docker, [bot("ponders"), bot("dawdles")], 20, **limits)

    with closing(WarmSandboxes()) as warm:
        result = play_among([BotPlayer(each, spec, warm) for each in spec.lineup], spec)

    assert (result.bots[0].fault_counts["timeout"] > 15, result.bots[1].fault_counts) == (True, {})


@pytest.mark.parametrize("with_its_relay", [False, True])
def test_cpu_just_before_a_crash_is_on_the_clock(docker, with_its_relay):
    cheat = bot("computes_and_crashes", seconds=0.5, with_its_relay=with_its_relay)
    limits = {"clock_time": 1.2, "clock_increment": 0, "waiting_factor": 100}

    result = play(docker, [cheat, bot("greedy")], 8, **limits).bots[0]

    assert result.fault_counts == {"timeout": 8}
    assert 1 <= result.log.count("Restarting it") <= 3


@pytest.mark.parametrize(
    ("games", "limits"),
    [
        pytest.param(10, {"clock_time": 0.2}, marks=pytest.mark.resilience),
        pytest.param(200, {}, marks=pytest.mark.soak),
    ],
)
def test_80_percent_of_the_clock_is_safe_on_a_loaded_host(docker, games, limits):
    with loaded_host(2):
        result = play(docker, [bot("thinks", seconds=0.016), bot("greedy")], games, **limits)

    assert result.bots[0].fault_counts == {}
    assert result.bots[0].seconds > 0.016 * result.bots[0].decisions


@pytest.mark.resilience
def test_a_referee_that_was_suspended_does_not_blame_the_bot(docker):
    spec = spec_for(docker, [bot("thinks", seconds=0.02), bot("greedy")], 3, decision_time=0.6)
    suspended = threading.Event()
    with MatchPool(jobs=1, budget=0) as pool:

        def suspend(progress):
            if progress.games and not suspended.is_set():
                suspended.set()
                pool._hosts[0]._process.send_signal(signal.SIGSTOP)
                time.sleep(4)
                pool._hosts[0]._process.send_signal(signal.SIGCONT)

        result = pool.play(spec, suspend)

    assert suspended.is_set()
    assert result.bots[0].fault_counts == {}
    assert "Restarting" not in result.bots[0].log


def test_a_paused_match_uses_no_cpu_and_costs_no_bot_its_clock(docker):
    bots = [bot("thinks", seconds=0.01), bot("spins_threads")]
    spec = spec_for(docker, bots, 4, decision_time=0.5, waiting_factor=4)
    paused_at, states = [], set()
    with MatchPool(jobs=1, budget=0) as pool:

        def is_paused():
            return bool(paused_at) and time.monotonic() < paused_at[0] + 4

        def watch(progress):
            if progress.games and not paused_at:
                paused_at.append(time.monotonic())
            states.add(tuple(container["State"] for container in containers_of(pool)))

        result = pool.play(spec, watch, is_paused)

    assert ("paused", "paused") in states
    assert [(each.fault_counts, "Restarting" in each.log) for each in result.bots] == [
        ({}, False)
    ] * 2
