"""A bot pays only for its own faults, with the true reason. Each is a real bot in a container."""

import time

import psutil
import pytest

from referee.common.limits import MB
from referee.play.match.pool import MatchPool
from tests.support.bots import bot, command_bot, events_by_game, play, spec_for

pytestmark = pytest.mark.resilience

SHORT = {"decision_time": 0.3, "waiting_factor": 8, "memory_size": 128 * MB}
REASONS = {
    "raises": "error",
    "calls_exit": "error",
    "returns_none": "illegal",
    "returns_stale_move": "illegal",
    "loops": "timeout",
    "sleeps": "timeout",
    "holds_the_gil": "timeout",
    "segfaults": "crash",
    "outgrows_memory": "memory",
}
ONE_OF_EACH = ("raises", "returns_none", "loops", "segfaults", "outgrows_memory")


def limits_for(name):
    """Filling memory takes time, which must not run out first."""
    return SHORT | {"decision_time": 2} if name == "outgrows_memory" else SHORT


@pytest.fixture(scope="module")
def undisturbed(docker):
    return events_by_game(play(docker, [bot("greedy"), bot("greedy")], 1000))


@pytest.mark.parametrize(
    "name", [n if n in ONE_OF_EACH else pytest.param(n, marks=pytest.mark.soak) for n in REASONS]
)
def test_a_fault_in_one_game_of_a_thousand_costs_only_that_game(docker, undisturbed, name):
    result = play(docker, [bot(name, doomed_game=617), bot("greedy")], 1000, **limits_for(name))

    assert [share.fault_counts for share in result.bots] == [{REASONS[name]: 1}, {}]
    games = events_by_game(result)
    assert [number for number in games if games[number] != undisturbed[number]] == [617]


@pytest.mark.parametrize("name", ["raises", "loops", "segfaults"])
def test_a_fault_in_every_game_still_ends_the_match(docker, name):
    result = play(docker, [bot(name), bot("greedy")], 200, crashes=1, **limits_for(name))

    assert result.bots[0].fault_counts == {REASONS[name]: 200}
    assert result.bots[1].wins == 200


@pytest.mark.soak
@pytest.mark.parametrize("name", REASONS)
def test_under_the_default_limits_that_takes_less_than_three_minutes(docker, name):
    started = time.monotonic()
    result = play(docker, [bot(name), bot("greedy")], 1000)

    print(f" {name}: {(seconds := time.monotonic() - started):.0f} s")
    # A few games are lost to three busts in a row, before the bot is ever asked.
    assert result.bots[0].fault_counts == {REASONS[name]: pytest.approx(1000, abs=5)}
    assert result.bots[1].wins == 1000
    assert seconds < 180


def test_a_fault_says_what_was_raised_where_and_in_what_position(docker):
    (fault,) = play(docker, [bot("raises"), bot("greedy")], 1).bots[0].faults

    assert "ValueError: no idea what to play" in fault.message
    assert 'bot.py", line' in fault.message
    assert "\nHand " in fault.message
    assert "Legal: " in fault.message


def test_a_crash_that_does_not_come_again_costs_no_game(docker, undisturbed):
    result = play(docker, [bot("crashes_once"), bot("greedy")], 100)

    assert "Restarting it" in result.bots[0].log
    assert events_by_game(result) == {number: undisturbed[number] for number in range(1, 101)}


@pytest.mark.parametrize(
    ("way", "reason"),
    [
        *((way, "protocol") for way in ("short", "long", "stale", "huge", "endless", "twice")),
        *((way, "protocol") for way in ("garbage", "hangs_up")),
        ("out_of_range", "illegal"),
        ("none", "timeout"),
    ],
)
def test_wrong_grpc_is_the_bots_fault_and_leaves_the_referees_memory_flat(docker, way, reason):
    bots = [command_bot("breaks_the_protocol.py", way), bot("greedy")]
    with MatchPool(jobs=1, budget=0) as pool:
        pool.play(spec_for(docker, [bot("greedy"), bot("greedy")], 1))
        host = psutil.Process(pool._hosts[0]._process.pid)
        sizes = [host.memory_info().rss]
        spec = spec_for(docker, bots, 20, crashes=1, decision_time=0.5, waiting_factor=4)
        result = pool.play(spec, lambda games: sizes.append(host.memory_info().rss))
        sizes.append(host.memory_info().rss)

    assert [share.fault_counts for share in result.bots] == [{reason: 20}, {}]
    assert max(sizes) - sizes[0] < 30 * MB


@pytest.mark.parametrize("name", ["kills_its_relay", "floods_the_relay"])
def test_meddling_with_the_relay_is_a_fault_and_earns_no_retry(docker, name):
    result = play(docker, [bot(name), bot("greedy")], 10, crashes=1, **SHORT)

    assert sum(result.bots[0].fault_counts.values()) == result.bots[1].wins == 10
