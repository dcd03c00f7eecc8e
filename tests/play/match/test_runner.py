import pytest

from arena_sdk import load_rules
from referee.common.limits import KB
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import bot, command_bot, events_by_game, play
from tests.support.games import NAMED, InProcess, play_here

PROCESS = ProcessProvider(print)


def test_a_seed_gives_the_same_games_in_both_sandboxes_and_in_any_batches(docker):
    bots = [bot("random"), bot("hoarder")]
    together = events_by_game(play(PROCESS, bots, 60))
    apart = events_by_game(play(docker, bots, 1)) | events_by_game(play(docker, bots, 59, first=2))

    assert apart == together


def test_what_a_bot_does_to_the_global_random_changes_nothing():
    stirred = play(PROCESS, [bot("stirs_global_random"), bot("random")], 30)

    assert stirred.record == play(PROCESS, [bot("random"), bot("random")], 30).record


def test_printing_a_megabyte_a_move_changes_only_the_log_which_is_cut(docker):
    loud = play(docker, [bot("prints", text="x", times=2**20), bot("greedy")], 3)

    assert loud.record == play(docker, [bot("greedy"), bot("greedy")], 3).record
    log = loud.bots[0].log
    assert log.startswith("first words\nmore first words\n")
    assert log.endswith("last words\n")
    assert "bytes cut" in log
    assert len(log) < 257 * KB


def test_a_command_bot_with_no_sdk_plays(docker):
    result = play(docker, [command_bot("without_sdk.py"), bot("random")], 300)

    assert result.bots[0].fault_counts == {}
    assert result.bots[0].wins > 50


def test_a_graceful_goaway_does_not_end_the_match():
    result = play(PROCESS, [command_bot("says_goaway.py"), bot("random")], 3, crashes=0)

    assert result.bots[0].fault_counts == {}


@pytest.mark.parametrize("most", [1000, 10])
def test_act_many_gets_many_views_and_if_it_raises_each_is_asked_singly(most):
    result = play(PROCESS, [bot("answers_in_bulk", most=most), bot("greedy")], 100)

    assert result.record == play(PROCESS, [bot("greedy"), bot("greedy")], 100).record
    assert max(int(line) for line in result.bots[0].log.splitlines() if line.isdecimal()) > 40


def test_at_a_larger_table_the_others_play_on_after_a_forfeit():
    result = play(PROCESS, [bot("raises"), bot("greedy"), bot("hoarder")], 30)

    assert result.bots[0].fault_counts == {"error": 30}
    assert result.bots[1].wins + result.bots[2].wins == 30


def test_four_copies_of_one_bot_each_win_a_quarter():
    result = play_here(load_rules("classic"), [InProcess() for _ in range(4)], 2400)

    error = (2400 * 0.25 * 0.75) ** 0.5
    assert all(abs(share.wins - 600) < 3 * error for share in result.bots)


@pytest.mark.parametrize("rules", NAMED)
def test_the_house_bots_play_each_ruleset_well(rules):
    bots = [bot(name) for name in ("random", "hoarder", "counter")]
    random, hoarder, counter = play(PROCESS, bots, 150, rules=rules).bots

    assert random.fault_counts == hoarder.fault_counts == counter.fault_counts == {}
    assert min(hoarder.wins, counter.wins) > 1.5 * random.wins


@pytest.mark.parametrize(("name", "share"), [("greedy", 0.81), ("hoarder", 0.88)])
def test_the_house_bots_beat_random_as_often_as_they_are_known_to(name, share):
    wins = play(PROCESS, [bot(name), bot("random")], 3000).bots[0].wins

    assert wins / 3000 == pytest.approx(share, abs=0.03)
