"""A bot pays only for its own faults, with the true reason. Each is a real bot in a container."""

import time
from dataclasses import replace

import psutil
import pytest

from arena_sdk import load_rules
from referee.common.limits import MB
from referee.play.bundle.bundle import Bundle, File
from referee.play.match.pool import MatchPool
from tests.support.bots import (
    PLENTY,
    THINK,
    bot,
    command_bot,
    events_by_game,
    otter,
    play,
    play_block,
    round_robin,
    spec_for,
)
from tests.support.marks import soak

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


def among_honest_bots(docker, first, games, **limits):
    """A block of four bots. Gives each match's faults, and each game's events."""
    results = play_block(round_robin(docker, [first, *[bot("greedy")] * 3], games, **limits))
    faults = {pair: [own.fault_counts for own in result.bots] for pair, result in results.items()}
    events = {
        (pair, number): game
        for pair, result in results.items()
        for number, game in events_by_game(result).items()
    }
    return {pair: counts for pair, counts in faults.items() if any(counts)}, events


@pytest.fixture(scope="module")
def undisturbed(docker):
    return among_honest_bots(docker, bot("greedy"), 1000)[1]


@pytest.mark.parametrize("name", [n if n in ONE_OF_EACH else soak(n) for n in REASONS])
def test_a_fault_in_one_game_of_a_block_costs_only_that_game(docker, undisturbed, name):
    faults, games = among_honest_bots(docker, bot(name, doomed_game=617), 1000, **limits_for(name))

    assert faults == {(0, 1): [{REASONS[name]: 1}, {}]}
    assert [key for key in undisturbed if games[key] != undisturbed[key]] == [((0, 1), 617)]


@pytest.mark.parametrize("name", ["raises", soak("loops"), "segfaults"])
def test_a_fault_in_every_game_still_ends_the_block_and_changes_no_other_match(
    docker, undisturbed, name
):
    faults, games = among_honest_bots(docker, bot(name), 100, crashes=1, **limits_for(name))

    # A few games are lost to three busts in a row, before the bot is ever asked.
    lost = [{REASONS[name]: pytest.approx(100, abs=3)}, {}]
    assert faults == dict.fromkeys([(0, 1), (0, 2), (0, 3)], lost)
    assert all(game == undisturbed[key] for key, game in games.items() if 0 not in key[0])


@pytest.mark.parametrize("trouble", ["os._exit(1)", soak("think(99)"), "think(0.25)"])
def test_one_opponents_odd_play_costs_a_bot_no_game_against_the_others(docker, trouble):
    """Only the second bot ever forgets to draw, which the first cannot bear."""
    touchy = otter(
        top=f"import os\n{THINK}",
        act=f"if any(event.type == 'forget' for event in view.history): {trouble}",
    )
    odd = otter(act="return view.moves[0].without_draw()")
    bots = [Bundle({"bot.py": File(source.encode())}, "b") for source in (touchy, odd)]
    limits = {"decision_time": 0.3, "clock_time": 0.5, "clock_increment": 0.002, "crashes": 2}
    matches = round_robin(docker, [*bots, bot("greedy"), bot("random")], 30, **limits)
    table = replace(matches[0, 1].table, rules=load_rules("family"))

    results = play_block({pair: spec._replace(table=table) for pair, spec in matches.items()})

    faults = {pair: sum(result.bots[0].fault_counts.values()) for pair, result in results.items()}
    assert faults.pop((0, 1)) > 20
    assert set(faults.values()) == {0}


def test_a_bot_that_cannot_start_loses_its_matches_with_few_tries(docker):
    broken = Bundle({"bot.py": File(b"print('tried')\n1 / 0")}, "broken")
    matches = round_robin(docker, [broken, bot("greedy")], 2)
    # With a second job, a slow start would earn it a second process, which counts its own tries.
    results = play_block({n: matches[0, 1]._replace(first=1 + 2 * n) for n in range(30)}, jobs=1)

    assert [result.bots[0].fault_counts for result in results.values()] == [{"error": 2}] * 30
    assert 2 <= sum(result.bots[0].log.count("tried") for result in results.values()) <= 8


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


@pytest.mark.parametrize("stall", ["queue.Queue().get()", "sum(range(10**15))"])
def test_a_timeout_quotes_the_bots_own_lines_even_in_c_code(docker, stall):
    files = {
        "bot.py": otter("from règles import think", "think(9)"),
        "règles.py": f"import queue\ndef think(depth):\n  if depth: think(depth - 1)\n  {stall}",
    }
    bundle = Bundle({name: File(text.encode()) for name, text in files.items()}, "stuck")
    limits = {"decision_time": 0.2, "waiting_factor": 2, "crashes": 0}

    result = play(docker, [bundle, bot("greedy")], 1, **limits).bots[0]

    assert result.faults[0].message.splitlines()[2:] == [
        "It was at règles.py, line 4, in think:",
        f"    {stall}",
        "called from règles.py, line 3, in think:",
        "    if depth: think(depth - 1)",
        "called from bot.py, line 5, in act:",
        "    think(9)",
    ]
    assert "think" not in result.log


def test_a_crash_that_does_not_come_again_costs_no_game(docker, undisturbed):
    result = play(docker, [bot("crashes_once"), bot("greedy")], 100)

    assert "Restarting it" in result.bots[0].log
    assert events_by_game(result) == {n: undisturbed[(0, 1), n] for n in range(1, 101)}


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
    with MatchPool(jobs=1, budget=PLENTY) as pool:
        pool.play(spec_for(docker, [bot("greedy"), bot("greedy")], 1))
        host = psutil.Process(pool.hosts[0]._process.pid)
        sizes = [host.memory_info().rss]
        spec = spec_for(docker, bots, 20, crashes=1, decision_time=0.5, waiting_factor=4)
        result = pool.play(spec, lambda: sizes.append(host.memory_info().rss))
        sizes.append(host.memory_info().rss)

    assert [share.fault_counts for share in result.bots] == [{reason: 20}, {}]
    assert max(sizes) - sizes[0] < 30 * MB


@pytest.mark.parametrize("name", ["kills_its_relay", "floods_the_relay"])
def test_meddling_with_the_relay_is_a_fault_and_earns_no_retry(docker, name):
    result = play(docker, [bot(name), bot("greedy")], 10, crashes=1, **SHORT)

    assert sum(result.bots[0].fault_counts.values()) == result.bots[1].wins == 10
