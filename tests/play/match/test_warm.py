import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from referee.play.match.warm import WarmSandboxes

from referee.common.limits import MB
from referee.play.match.player import BotPlayer
from referee.play.match.pool import MatchPool
from referee.play.match.runner import play_among
from referee.play.sandbox import daemon
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import bot, spec_for
from tests.support.command import containers_of, wait_until

PLENTY = 8192 * MB


def cpu_of(container):
    stats = daemon.api().stats(container["Id"], stream=False, one_shot=True)
    return stats["cpu_stats"]["cpu_usage"]["total_usage"]


def age_after(pool, docker, opponent, first, bot_name="tells_its_age"):
    spec = spec_for(docker, [bot(bot_name), bot(opponent)], 2, first=first)
    return pool.play(spec).bots[0].log.split()


def test_a_sandbox_serves_the_next_match_with_a_log_of_its_own(docker):
    with MatchPool(1, PLENTY) as pool:
        assert age_after(pool, docker, "greedy", first=1) == ["1", "2"]
        assert age_after(pool, docker, "random", first=3) == ["3", "4"]
        used = {container["Id"] for container in containers_of(pool)}
    assert len(used) == 3
    assert used.isdisjoint(container["Id"] for container in daemon.api().containers(all=True))


@pytest.mark.parametrize(("first", "games"), [(11, 10), (1, 11), (20, 5), (13, 2), (1, 30)])
def test_a_sandbox_never_sees_a_game_twice_however_the_matches_are_cut(first, games):
    bots, provider = [bot("tells_its_age"), bot("greedy")], ProcessProvider(print)
    with MatchPool(1, PLENTY) as pool:
        pool.play(spec_for(provider, bots, 10, first=11))
        pool.play(spec_for(provider, bots, 1, first=100))

        ages = pool.play(spec_for(provider, bots, games, first=first)).bots[0].log.split()

    assert ages[0] == "1"


def test_a_warm_sandbox_pays_for_its_cpu_between_matches_or_is_replaced(docker):
    spec = spec_for(docker, [bot("ponders"), bot("greedy")], 1, clock_time=20, clock_increment=0)

    def play_after(seconds, first):
        """Nothing pauses it here. Returns what it printed: its start, and its time left."""
        if seconds:
            sandbox = warm._kept[spec.lineup[0].key].connection.sandbox
            due = sandbox.cpu_seconds() + seconds
            wait_until(lambda: sandbox.cpu_seconds() > due)
        match = replace(spec, first=first)
        players = [BotPlayer(each, match, warm) for each in match.lineup]
        return play_among(players, match).bots[0].log.split()

    with closing(WarmSandboxes()) as warm:
        new, charged, replaced = play_after(0, 1), play_after(0.5, 2), play_after(2, 3)

    assert (new[0], replaced[0], len(charged)) == ("started", "started", 1)
    assert float(charged[0]) <= 19.5


def test_an_idle_sandbox_uses_no_cpu(docker):
    with MatchPool(1, PLENTY) as pool:
        pool.play(spec_for(docker, [bot("spins_threads"), bot("greedy")], 1))
        wait_until(lambda: [c["State"] for c in containers_of(pool)] == ["paused"] * 2)
        before = list(map(cpu_of, containers_of(pool)))
        time.sleep(0.5)

        assert list(map(cpu_of, containers_of(pool))) == before


@pytest.mark.parametrize(
    ("first_bot", "spare", "kept"),
    [("greedy", 0, 0), ("greedy", 200, 2), ("holds_memory", 200, 1), ("holds_memory", 500, 2)],
)
def test_paused_sandboxes_stay_while_the_memory_that_they_hold_fits_the_budget(
    docker, first_bot, spare, kept
):
    with MatchPool(1, (2 * 512 + spare) * MB) as pool:
        for first, names in enumerate([(first_bot, "random"), ("hoarder", "counter")], start=1):
            pool.play(spec_for(docker, list(map(bot, names)), 2, first=first))

        assert len(containers_of(pool)) == 2 + kept


def play_in(warm, spec):
    warm.prepare_for(spec)
    return play_among([BotPlayer(each, spec, warm) for each in spec.lineup], spec)


def test_held_memory_includes_files_in_tmp(docker):
    spec = spec_for(docker, [bot("holds_memory"), bot("greedy")], 2)
    with closing(WarmSandboxes()) as warm:
        play_in(warm, spec)
        heavy, light = (kept.connection.sandbox.held_memory() for kept in warm._kept.values())

    assert 240 * MB < heavy - light < 270 * MB


def test_held_memory_allows_for_dockers_own_processes(docker):
    with closing(WarmSandboxes()) as warm:
        play_in(warm, spec_for(docker, [bot("greedy"), bot("random")], 2))
        warm.idle()
        sandbox, _ = (kept.connection.sandbox for kept in warm._kept.values())

        assert sandbox.held_memory() - sandbox._usage.memory() == pytest.approx(16 * MB, abs=MB)


def test_the_number_of_idle_sandboxes_is_limited_too(monkeypatch):
    monkeypatch.setattr("referee.play.match.warm.MAX_IDLE", 1)
    first, second = (
        spec_for(ProcessProvider(print), list(map(bot, names)), 2)
        for names in [("greedy", "random"), ("hoarder", "counter")]
    )
    with closing(WarmSandboxes()) as warm:
        warm.set_budget(PLENTY)
        play_in(warm, first)
        play_in(warm, second)

        assert list(warm._kept) == [each.key for each in (first.lineup[1], *second.lineup)]


def test_a_sandbox_that_has_been_idle_too_long_is_stopped(monkeypatch):
    spec = spec_for(ProcessProvider(print), [bot("greedy"), bot("random")], 2)
    with closing(WarmSandboxes()) as warm:
        play_in(warm, spec)
        warm.idle()
        assert len(warm._kept) == 2

        monkeypatch.setattr("referee.play.match.warm.IDLE_SECONDS", 0)
        warm.idle()
        assert not warm._kept


@pytest.mark.parametrize("afterwards", ["idle", "close", "another match"])
def test_a_sandbox_that_is_started_early_runs_no_bot_and_goes_if_it_is_not_taken(
    docker, afterwards
):
    with closing(WarmSandboxes()) as warm:
        warm.prepare_for(spec_for(docker, [bot("spins_threads"), bot("greedy")], 1))
        early = {start.result()._id for start in warm._starting.values()}
        time.sleep(0.5)
        assert [len(daemon.api().top(id)["Processes"]) for id in early] == [1, 1]

        if afterwards == "another match":
            warm.prepare_for(spec_for(docker, [bot("hoarder"), bot("counter")], 1))
        else:
            getattr(warm, afterwards)()

        assert early.isdisjoint(each["Id"] for each in daemon.api().containers(all=True))


def test_a_sandbox_that_had_a_fault_is_not_used_again(docker):
    with MatchPool(1, PLENTY) as pool:
        pool.play(spec_for(docker, [bot("raises"), bot("greedy")], 1))

        wait_until(lambda: len(containers_of(pool)) == 1)


def test_a_sandbox_that_died_while_idle_costs_the_next_match_nothing(docker):
    with MatchPool(1, PLENTY) as pool:
        age_after(pool, docker, "greedy", first=1)
        for container in containers_of(pool):
            daemon.remove(container["Id"])

        assert age_after(pool, docker, "greedy", first=3) == ["1", "2"]


def test_an_idle_host_gives_up_its_sandboxes_when_a_larger_match_needs_the_memory(docker):
    small = spec_for(docker, [bot("greedy"), bot("random")], 1)
    large = spec_for(docker, [bot("hoarder"), bot("counter")], 1, memory_size=1024 * MB)
    with MatchPool(2, 2048 * MB) as pool, ThreadPoolExecutor(2) as threads:
        list(threads.map(pool.play, [small, small]))
        before = {each["Id"] for host in (0, 1) for each in containers_of(pool, host)}

        pool.play(large)

        assert len(before) == 4
        assert before.isdisjoint(each["Id"] for each in daemon.api().containers(all=True))
