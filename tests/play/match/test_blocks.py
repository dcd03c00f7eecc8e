"""Real bots in a match host: who shares a call, who stays live, and who waits for whom."""

import time

import psutil
import pytest

from referee.common.errors import PlatformError
from referee.common.limits import MB
from referee.play.bundle.bundle import Bundle, File
from referee.play.match.pool import MatchPool
from referee.play.sandbox import daemon
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import (
    PLENTY,
    THINK,
    bot,
    events_by_game,
    otter,
    play_block,
    results_of,
    round_robin,
    spec_for,
)
from tests.support.command import containers_of, wait_until

PROCESS = ProcessProvider(print)
FIELD = ("random", "greedy", "hoarder", "counter")


def written(**parts):
    return Bundle({"bot.py": File(otter(**parts).encode())}, "otter")


def live_keys(pool):
    return set(pool.hosts[0].status.bots)


def ages_in(pool, provider, opponent, first, games=2):
    spec = spec_for(provider, [bot("tells_its_age"), bot(opponent)], games, first=first)
    return pool.play(spec).bots[0].log.split()


@pytest.mark.slow
@pytest.mark.parametrize(("jobs", "budget"), [(1, PLENTY), (3, PLENTY), (2, 0)])
def test_the_games_are_the_same_in_one_block_as_alone_with_any_jobs_and_memory(jobs, budget):
    matches = round_robin(PROCESS, list(map(bot, FIELD)), 30)
    with MatchPool(1, PLENTY) as pool:
        alone = {pair: pool.play(spec).record for pair, spec in matches.items()}

    together = play_block(matches, jobs, budget)

    assert {pair: result.record for pair, result in together.items()} == alone


def test_one_call_carries_a_bots_turns_against_all_its_opponents():
    bots = [bot("answers_in_bulk", most=1000), *map(bot, FIELD)]
    logs = [result.bots[0].log for result in play_block(round_robin(PROCESS, bots, 30)).values()]

    assert max(int(line) for line in "".join(logs).split()) > 30


def test_a_sandbox_serves_the_next_match_with_a_log_of_its_own(docker):
    with MatchPool(1, PLENTY) as pool:
        assert ages_in(pool, docker, "greedy", first=1) == ["1", "2"]
        assert ages_in(pool, docker, "random", first=3) == ["3", "4"]
        used = {container["Id"] for container in containers_of(pool)}
    assert len(used) == 3
    assert used.isdisjoint(container["Id"] for container in daemon.api().containers(all=True))


@pytest.mark.parametrize(("first", "games"), [(11, 10), (1, 11), (20, 5), (1, 30)])
def test_no_process_is_dealt_a_game_twice_however_the_matches_are_cut(first, games):
    with MatchPool(1, PLENTY) as pool:
        ages_in(pool, PROCESS, "greedy", first=11, games=10)
        assert ages_in(pool, PROCESS, "greedy", first, games)[0] == "1"


def test_a_bot_that_sits_twice_at_a_table_has_a_process_for_each_seat():
    spec = spec_for(PROCESS, [written(top="import os", act="print(os.getpid())")] * 2, 3)
    (result,) = play_block({0: spec._replace(lineup=spec.lineup[:1] * 2)}).values()

    one, other = ({*own.log.split()} for own in result.bots)
    assert (len(one), len(other), one != other) == (1, 1, True)


@pytest.mark.resilience
@pytest.mark.parametrize(
    "slow",
    [
        {"act": "time.sleep(0.09)"},
        {"act": "think(0.018)"},
        {"act": "time.sleep(9)"},
        {"bottom": "time.sleep(25)"},
        {"act": "asked.append(0); time.sleep(1.5 * (len(asked) > 3000))", "bottom": "asked = []"},
    ],
    ids=["sleeps", "thinks", "stalls", "starts late", "turns slow"],
)
def test_slow_bots_delay_only_their_own_games(slow):
    bots = [*[written(top=THINK, **slow)] * 3, *map(bot, FIELD[:3])]
    quick = {(3, 4), (3, 5), (4, 5)}
    with MatchPool(1, PLENTY) as pool:
        block, ended = pool.submit(round_robin(PROCESS, bots, 600)), {}
        wait_until(lambda: ended.update(block.take()) or ended.keys() >= quick, seconds=40)

    assert ended.keys() == quick


@pytest.mark.slow
@pytest.mark.parametrize(("jobs", "processes"), [(1, 1), (2, 2)])
def test_a_slow_bot_gets_another_process_only_for_an_idle_core(jobs, processes):
    thinker = written(top=f"{THINK}\nimport os\nprint(os.getpid())", act="think(0.002)")
    spec = spec_for(PROCESS, [thinker, bot("greedy")], 30)
    results = play_block({n: spec._replace(first=1 + 30 * n) for n in range(3)}, jobs)

    assert len("".join(result.bots[0].log for result in results.values()).split()) == processes


def test_a_dropped_match_ends_for_its_bots_and_the_others_go_on():
    sleeper = written(top="import time", act="time.sleep(0.05)")
    matches = round_robin(PROCESS, [bot("tells_its_age"), sleeper, bot("greedy")], 12)
    with MatchPool(1, PLENTY) as pool:
        block = pool.submit({pair: matches[pair] for pair in [(0, 1), (0, 2)]})
        wait_until(lambda: block.progress.get((0, 1), 0) > 5)
        block.drop([(0, 1)])

        assert list(results_of(block)) == [(0, 2)]
        wait_until(lambda: matches[0, 1].lineup[1].key not in live_keys(pool), seconds=5)
        later = pool.play(matches[0, 2]._replace(first=100, games=1))
        assert later.bots[0].log.split()[-1] == "25"


def test_a_bot_that_cannot_be_started_fails_only_its_own_matches(docker):
    matches = round_robin(docker, [written(top="# gone"), bot("greedy"), bot("random")], 5)
    daemon.api().remove_image(matches[0, 1].lineup[0].prepared.image)

    failed = {pair for pair, end in play_block(matches).items() if isinstance(end, PlatformError)}

    assert failed == {(0, 1), (0, 2)}


def test_a_bot_that_computes_with_no_match_is_stopped_and_a_quiet_one_stays(docker):
    spec = spec_for(docker, [bot("spins_threads"), bot("greedy")], 1)
    with MatchPool(1, PLENTY) as pool:
        pool.play(spec)
        wait_until(lambda: len(containers_of(pool)) == 1 and len(live_keys(pool)) == 1)

        assert live_keys(pool) == {spec.lineup[1].key}


def test_a_bot_that_has_been_idle_too_long_is_stopped():
    spec = spec_for(PROCESS, [bot("greedy"), bot("random")], 1)
    brief, lasting = spec.lineup
    with MatchPool(1, PLENTY) as pool:
        pool.play(spec._replace(lineup=(type(brief)(brief.key, brief.prepared, 0.1), lasting)))

        wait_until(lambda: live_keys(pool) == {lasting.key}, seconds=5)
        assert len(psutil.Process(pool.hosts[0]._process.pid).children()) <= 2


def test_a_sandbox_that_died_while_idle_costs_the_next_match_nothing(docker):
    with MatchPool(1, PLENTY) as pool:
        ages_in(pool, docker, "greedy", first=1)
        for container in containers_of(pool):
            daemon.remove(container["Id"])

        result = pool.play(spec_for(docker, [bot("tells_its_age"), bot("greedy")], 2, first=3))

    assert [own.faults for own in result.bots] == [[], []]
    assert result.bots[0].log.split()[-2:] == ["1", "2"]


def test_memory_counts_as_it_is_used_with_files_in_tmp(docker):
    spec = spec_for(docker, [bot("holds_memory"), bot("greedy")], 2)
    with MatchPool(1, PLENTY) as pool:
        pool.play(spec)

        def sizes():
            return [pool.hosts[0].status.bots[each.key].memory for each in spec.lineup]

        wait_until(lambda: None not in sizes())
        wait_until(lambda: 240 * MB < sizes()[0] - sizes()[1] < 270 * MB)
        assert 30 * MB < sizes()[1] < 80 * MB


def test_a_field_that_does_not_fit_in_memory_passes_through_it(docker):
    matches, most = round_robin(docker, [bot("greedy")] * 6, 5, memory_size=64 * MB), []
    with MatchPool(1, 200 * MB) as pool:
        results = results_of(pool.submit(matches), lambda _: most.append(len(live_keys(pool))))

    assert [len(result.winners) for result in results.values()] == [5] * 15
    assert 3 <= max(most) <= 4


@pytest.mark.resilience
def test_bots_that_grow_past_the_budget_give_way_and_lose_no_game(docker):
    act = "held.append(b'x' * 150 * 2**20) if not held else time.sleep(0.005)"
    grower = written(top="import time\nheld = []", act=act)
    matches, used = round_robin(docker, [grower] * 4, 12, memory_size=256 * MB), []
    undisturbed = play_block(round_robin(docker, [written()] * 4, 12))
    with MatchPool(2, 600 * MB) as pool:
        results = results_of(pool.submit(matches), lambda _: used.append(len(live_keys(pool))))

    assert results.keys() == undisturbed.keys()
    assert all(results[pair].record == undisturbed[pair].record for pair in results)
    # One that gave way starts again small, so all four may be live again by the end.
    assert min(used[used.index(4) : -1]) < 4


@pytest.mark.resilience
def test_a_slow_match_gives_its_memory_to_a_quick_one_and_then_starts_again(docker):
    sleeper = written(top="import time", act="time.sleep(0.04)")
    slow = spec_for(docker, [sleeper, bot("greedy")], 16, memory_size=128 * MB)
    quick = spec_for(docker, [bot("random"), bot("hoarder")], 16, memory_size=128 * MB)
    with MatchPool(1, 300 * MB) as pool:
        block = pool.submit({0: slow})
        wait_until(lambda: block.progress.get(0))
        pool.play(quick)

        assert block.take() == {}
        (result,) = results_of(block).values()
    expected = play_block({0: spec_for(docker, [written(), bot("greedy")], 16)})[0]
    assert events_by_game(result) == events_by_game(expected)


@pytest.mark.resilience
@pytest.mark.parametrize(("matches", "games"), [(40, 10), (1, 400)])
def test_a_bot_that_keeps_much_for_each_game_gets_no_more_at_once_than_fit(docker, matches, games):
    hoarder = written(bottom="Otter.__init__ = lambda self: setattr(self, 'a', b'x' * 2**21)")
    spec = spec_for(docker, [hoarder, bot("greedy")], games, memory_size=160 * MB)
    results = play_block({n: spec._replace(first=1 + n * games) for n in range(matches)}, jobs=1)

    assert {(len(r.bots[0].faults), r.bots[0].log) for r in results.values()} == {(0, "")}


@pytest.mark.soak
def test_a_bot_may_take_over_two_minutes_to_start_and_then_be_idle_as_long(docker):
    spec = spec_for(
        docker, [bot("slow_to_import", seconds=130), bot("greedy")], 2, startup_time=200
    )
    with MatchPool(1, PLENTY) as pool:
        first = pool.play(spec).bots[0]
        time.sleep(100)
        second = pool.play(spec._replace(first=3)).bots[0]

    assert (first.faults, second.faults, second.usage.startup_seconds) == ([], [], 0)


@pytest.mark.parametrize(
    ("jobs", "budget", "few_bots", "cores"),
    [(10, PLENTY, False, [4, 3, 3]), (3, PLENTY, True, [1, 1, 1]), (8, 1500 * MB, True, [8])],
)
def test_the_jobs_are_shared_among_no_more_hosts_than_have_memory(jobs, budget, few_bots, cores):
    pool = MatchPool(jobs, budget, few_bots=few_bots)

    assert [host.cores for host in pool.hosts] == cores
    assert sum(host.memory for host in pool.hosts) <= budget
