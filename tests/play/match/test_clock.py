import re
import signal
import threading
import time

import pytest

from referee.play.bundle.bundle import Bundle, File
from referee.play.match.pool import MatchPool
from referee.play.match.runner import play_among
from referee.play.sandbox import container_usage
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import PLENTY, THINK, bot, otter, play, play_block, spec_for
from tests.support.load import loaded_host
from tests.support.marks import soak


def test_five_seconds_of_import_are_not_on_the_clock(docker):
    result = play(docker, [bot("slow_to_import", seconds=5), bot("greedy")], 2, clock_time=1)

    assert result.bots[0].fault_counts == {}


def test_a_start_up_past_its_limit_forfeits_every_game(docker):
    slow = play(docker, [bot("slow_to_import", seconds=60), bot("greedy")], 4, startup_time=4).bots[
        0
    ]

    assert slow.fault_counts == {"timeout": 4}
    assert "did not start within 4 s" in slow.faults[0].message


TIGHT = {"clock_time": 0.3, "clock_increment": 0.001}


def share_forfeited(bundle, matches, games):
    """Against greedy, in so many matches of so many games."""
    spec = spec_for(ProcessProvider(print), [bundle, bot("greedy")], games, **TIGHT)
    block = {n: spec._replace(first=1 + n * games) for n in range(matches)}
    results = play_block(block, jobs=1).values()
    assert {reason for result in results for reason in result.bots[0].fault_counts} <= {"timeout"}
    return sum(sum(result.bots[0].fault_counts.values()) for result in results) / (matches * games)


@pytest.mark.slow
@pytest.mark.parametrize(("matches", "games"), [(10, 10), (1, 100), soak(100, 10), soak(1, 1000)])
def test_what_a_bot_may_spend_does_not_depend_on_how_its_games_are_grouped(matches, games):
    assert share_forfeited(bot("thinks", seconds=0.0007), matches, games) == 0
    assert share_forfeited(bot("thinks", seconds=0.0015), matches, games) > 0.2


@pytest.mark.slow
@pytest.mark.parametrize(("matches", "games"), [soak(20, 10), (1, 150)])
@pytest.mark.parametrize(
    "act",
    [
        "think(0.02 if self.time_left() > 0.1 else 0)",
        "think(0 if hasattr(self, 'planned') else 0.012); self.planned = True",
        "think(0.0015 if view.count > 90 else 0)",
    ],
    ids=["until little is left", "at its first move", "late in the round"],
)
def test_a_bot_may_spend_its_time_unevenly(act, matches, games):
    source = otter(top=THINK, act=act)
    assert share_forfeited(Bundle({"bot.py": File(source.encode())}, "b"), matches, games) == 0


def test_a_bot_that_is_far_too_slow_soon_loses_the_games_left_and_is_told_by_how_much(docker):
    slow = play(docker, [bot("thinks", seconds=0.02), bot("greedy")], 500, **TIGHT).bots[0]

    assert slow.fault_counts == {"timeout": pytest.approx(500, abs=3)}
    assert slow.usage.decisions < 150
    assert re.search(
        r"used up its clock.*It used 2\d\.\d ms a decision, which is [\d,]+% over",
        slow.faults[0].message,
        re.DOTALL,
    )


def test_a_bot_that_always_uses_its_time_for_a_move_never_runs_out(docker):
    limits = {"clock_time": 0.5, "clock_increment": 0.002}
    steady = play(docker, [bot("uses_its_time"), bot("greedy")], 60, **limits).bots[0]

    assert steady.fault_counts == {}
    assert steady.usage.cpu_seconds > 0.0015 * steady.usage.decisions > 3 * limits["clock_time"]


@pytest.mark.parametrize("sandbox", ["docker", "process"])
def test_a_childs_cpu_during_the_opponents_turns_is_on_the_clock(docker, sandbox):
    provider = docker if sandbox == "docker" else ProcessProvider(print)
    limits = {"clock_time": 0.5, "clock_increment": 0.001, "waiting_factor": 100}

    ponders, opponent = play(provider, [bot("ponders"), bot("dawdles")], 20, **limits).bots

    assert (ponders.fault_counts["timeout"] > 15, opponent.fault_counts) == (True, {})
    assert "during other seats' turns" in ponders.faults[0].message


@pytest.mark.resilience
def test_that_holds_where_only_the_daemon_can_be_asked(docker, monkeypatch, tmp_path):
    monkeypatch.setattr(container_usage, "CGROUPS", tmp_path)
    limits = {"clock_time": 1, "clock_increment": 0.001, "waiting_factor": 100}
    spec = spec_for(docker, [bot("ponders"), bot("dawdles")], 20, **limits)

    result = play_among(spec.lineup, spec)

    assert (result.bots[0].fault_counts["timeout"] > 15, result.bots[1].fault_counts) == (True, {})


@pytest.mark.parametrize("with_its_relay", [False, True])
def test_cpu_before_a_crash_that_costs_no_game_is_on_the_clock(docker, with_its_relay):
    cheat = bot("computes_and_crashes", seconds=0.5, with_its_relay=with_its_relay)
    limits = {"clock_time": 1.2, "clock_increment": 0, "waiting_factor": 100}

    result = play(docker, [cheat, bot("greedy")], 8, **limits).bots[0]

    assert result.fault_counts["timeout"] >= 6
    # How many crashes the log shows depends on the speed of the host.
    assert (crashes := result.log.count("Restarting it"))
    assert result.usage.cpu_seconds > max(0.45 * crashes, limits["clock_time"])


@pytest.mark.parametrize(
    ("games", "limits"),
    [
        pytest.param(6, {"clock_time": 0.2}, marks=pytest.mark.resilience),
        pytest.param(200, {}, marks=pytest.mark.soak),
    ],
)
def test_80_percent_of_the_clock_is_safe_on_a_loaded_host(docker, games, limits):
    with loaded_host(2):
        result = play(docker, [bot("thinks", seconds=0.016), bot("greedy")], games, **limits)

    assert result.bots[0].fault_counts == {}
    assert result.bots[0].usage.seconds > 0.016 * result.bots[0].usage.decisions


@pytest.mark.resilience
def test_a_referee_that_was_suspended_does_not_blame_the_bot(docker):
    spec = spec_for(docker, [bot("thinks", seconds=0.02), bot("greedy")], 3, decision_time=0.6)
    suspended = threading.Event()
    with MatchPool(jobs=1, budget=PLENTY) as pool:

        def suspend():
            if pool.hosts[0].status.progress and not suspended.is_set():
                suspended.set()
                pool.hosts[0]._process.send_signal(signal.SIGSTOP)
                time.sleep(4)
                pool.hosts[0]._process.send_signal(signal.SIGCONT)

        result = pool.play(spec, suspend)

    assert suspended.is_set()
    assert result.bots[0].fault_counts == {}
    assert "Restarting" not in result.bots[0].log
