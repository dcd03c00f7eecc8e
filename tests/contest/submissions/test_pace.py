"""The check judges the pace that a league asks for, whatever the games a lineup."""

import re

import pytest

from referee.contest.submissions.reports import Upload
from referee.play.bundle.bundle import Bundle, File
from tests.support.bots import THINK, otter
from tests.support.games import create
from tests.support.marks import soak

pytestmark = pytest.mark.slow

# A fifth of the default clock, and the default.
each_clock = pytest.mark.parametrize("scale", [0.2, soak(1)])


def check(service, act, scale, games, top=""):
    limits = {"clock_time": 10.0 * scale, "clock_increment": 0.02 * scale}
    create(service, "rival", "other", games=games, limits=limits)
    source = otter(top=f"{THINK}\nSCALE = {scale}\n{top}", act=act)
    bundle = Bundle({"bot.py": File(source.encode())}, "otter")
    return service.wait_for_checks([service.submit("cup", Upload("otter"), bundle)])[0]


def faults_in_a_league(service):
    service.play_all("cup", None, lambda *_: None)
    return {bot.name: bot.faults for bot in service.standings("cup").bots if bot.games}["otter"]


@each_clock
@pytest.mark.parametrize("games", [10, 1000])
def test_a_bot_that_is_half_over_the_pace_is_refused_and_told_by_how_much(local, games, scale):
    report = check(local, "think(0.03 * SCALE)", scale, games)

    assert report.state == "rejected"
    assert 45 <= int(re.search(r"ms a decision, which is (\d+)% over the", report.reason)[1]) <= 75


@each_clock
@pytest.mark.parametrize(
    ("top", "act"),
    [
        ("", "think(self.time_for_move())"),
        ("", "think(0.1 * SCALE if self.time_left() > 3 * SCALE else 0)"),
        ("cold = [1.9] * 4", "think(SCALE * (cold.pop() if cold else 0.015))"),
    ],
    ids=["its time for a move", "until a few seconds are left", "slow to warm up"],
)
def test_a_bot_that_can_keep_the_pace_passes_and_never_forfeits(local, top, act, scale):
    assert check(local, act, scale, games=20, top=top).state == "accepted"
    assert faults_in_a_league(local) == {}


def test_a_short_play_already_says_that_a_bot_is_over_the_pace(arena, tmp_path):
    (tmp_path / "slow.py").write_text(otter(top=THINK, act="think(0.03)"))

    said = " ".join(arena("play", "slow.py", "greedy", "--games", 2).stdout.split())

    assert re.search(r"slow used 3\d\.\d ms a decision, which is [45]\d% over the 20\.\d ms", said)
