import re

import pytest

from referee.contest.results.highlights import pick
from referee.play.review.one_game import review_game
from tests.support.games import some_replays


@pytest.mark.parametrize(("rules", "seats"), [("classic", 2), ("family", 3)])
def test_the_comeback_is_the_game_whose_winner_stood_worst(rules, seats):
    def lowest(replay):
        return min((turn.chances[replay.winner], turn.turn) for turn in review_game(replay).turns)

    replays = some_replays(rules, seats, games=12)
    theirs = [replay for replay in replays if replay.seats[replay.winner] != "bot2"]

    comeback, *others = pick(replays, "bot0", "bot1")

    assert comeback.replay == min(theirs, key=lowest)
    told = float(re.search(r"([\d.]+)%", comeback.text)[1]) / 100
    assert told == pytest.approx(lowest(comeback.replay)[0], abs=0.001)
    assert comeback.turn < lowest(comeback.replay)[1]
    assert len({each.replay.id for each in (comeback, *others)}) == 3


def test_with_no_model_a_comeback_goes_by_lives():
    comeback, *_ = pick(some_replays("classic+three-skips", games=30), "bot0", "bot1")
    assert "down to 25% of the lives left" in comeback.text


def test_bots_that_never_met_have_no_highlights():
    assert list(pick([], "bot0", "bot1")) == []
