"""The platform's failures are never a bot's, and lose nothing."""

import random
import resource
import signal
import time

import psutil
import pytest

from referee.play.bundle.bundle import Bundle, File
from tests.support.bots import GREEDY, otter, write_files
from tests.support.command import orphaned_containers, wait_until
from tests.support.games import create, enter, games_of, play_waiting
from tests.support.proxy import DaemonProxy

# These leave containers behind for a moment, which another test that looks for some would see.
pytestmark = [pytest.mark.xdist_group("orphans"), pytest.mark.resilience]


@pytest.fixture
def arena(arena, docker):
    arena.env["ARENA_SANDBOX"] = "docker"
    return arena


def twin_tournaments(local, bots="abcde", games=1000):
    """`main` is left to play. Returns the games of an undisturbed twin."""
    for name in ("main", "twin"):
        create(local, *bots, tournament=name, games=games, seed="1")
    play_waiting(local, "twin")
    return games_of(local, "twin")


def done(local):
    return local.progress("main").matches_done


def start_and_get_going(arena, local, **env):
    before, run = done(local), arena.start("run", **env)
    wait_until(lambda: done(local) > before)
    return run


@pytest.mark.parametrize(
    ("kills", "bots", "games"),
    [
        (2, "abcd", 1000),
        pytest.param(
            20, "abcdefghijklmnopqrst", 1000, marks=[pytest.mark.soak, pytest.mark.timeout(1200)]
        ),
    ],
)
def test_kill_9_at_random_moments_loses_doubles_and_leaves_nothing(
    arena, local, kills, bots, games
):
    undisturbed, rng = twin_tournaments(local, bots, games), random.Random(1)
    is_doomed = "vars(self).setdefault('roll', self.rng.random()) < 0.001"
    crashes = otter(top="import os", act=f"if {is_doomed}: os._exit(1)")
    enter(local, "z", tournament="main", bundle=Bundle({"bot.py": File(crashes.encode())}, "z"))
    for kill in range(kills):
        # Some come while it starts, and the others while it plays and stores.
        run = start_and_get_going(arena, local) if kill % 3 else arena.start("run")
        time.sleep(rng.uniform(0, 1 if kill % 3 else 3))
        run.kill()
        assert run.wait() == -signal.SIGKILL
        wait_until(lambda: not arena.processes())
    print(f"{done(local)} matches were done after {kills} kills")
    arena("run")
    assert [game for game in games_of(local, "main") if "z" not in game[0]] == undisturbed
    standings = local.standings("main").bots
    assert {bot.games for bot in standings} == {len(bots) * games}
    assert [bot.name for bot in standings if bot.faults] == ["z"]
    assert (arena.processes(), orphaned_containers()) == (set(), [])


def test_killing_the_whole_family_of_processes_leaves_nothing_after_a_rerun(arena, local):
    undisturbed = twin_tournaments(local)
    run = start_and_get_going(arena, local)
    for process in [psutil.Process(run.pid), *psutil.Process(run.pid).children()]:
        process.kill()
    run.wait()
    arena("run")
    assert games_of(local, "main") == undisturbed
    assert (arena.processes(), orphaned_containers()) == (set(), [])


def test_ctrl_c_stops_within_seconds_and_keeps_the_finished_matches(arena, local):
    create(local, *"abcdefgh", tournament="main", games=1000)
    run = start_and_get_going(arena, local)
    run.send_signal(signal.SIGINT)
    assert run.wait(15) == 130
    assert "finished matches are stored" in run.said()
    assert 0 < done(local) < 28
    assert (arena.processes(), orphaned_containers()) == (set(), [])


def test_a_lost_daemon_is_retried_and_then_reported_with_no_forfeit(arena, local):
    undisturbed = twin_tournaments(local, "abcdef", 1000)
    with DaemonProxy() as proxy:
        run = start_and_get_going(arena, local, DOCKER_HOST=proxy.url)
        proxy.cut()
        wait_until(lambda: "Trying again" in run.said())
        before = done(local)
        wait_until(lambda: done(local) > before)
        proxy.is_up = False
        proxy.cut()
        assert run.wait(60) == 1
    assert "No bot was charged" in run.said()
    arena("run")
    assert games_of(local, "main") == undisturbed
    assert orphaned_containers() == []


def test_a_disk_that_takes_no_more_is_retried_and_then_reported_with_no_forfeit(arena, local):
    undisturbed = twin_tournaments(local)
    run = start_and_get_going(arena, local)
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (4096, 4096))
    assert run.wait(60) == 1
    assert all(words in run.said() for words in ("Trying again", "No bot was charged"))
    assert local.progress("main").matches_failed == 0
    arena("run")
    assert games_of(local, "main") == undisturbed


def test_two_runs_a_submit_and_standings_share_one_sqlite_file(arena, local, tmp_path):
    create(local, *"abcd", tournament="main", games=100)
    write_files(tmp_path, {"e.py": GREEDY})
    started = [arena.start(*c.split()) for c in ("run", "run", "submit e.py", "standings")]
    assert [process.wait() for process in started] == [0] * 4, [p.said() for p in started]
    assert [bot.games for bot in local.standings("main").bots] == [400] * 5
    assert arena.json("verify")["games"] == 1000
