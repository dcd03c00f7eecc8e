import pytest

from arena_sdk import Bot
from arena_sdk._runtime.pace import time_for_move
from referee.common.limits import Limits
from referee.play.match.wire import limits_to_wire


def pace(saved, decisions=100, **limits):
    """With `saved` seconds on the clock, before the batch's own are added."""
    limits = Limits(**limits)
    time_left = saved + decisions * limits.clock_increment
    return time_for_move(limits_to_wire(limits), time_left, decisions)


@pytest.mark.parametrize("decisions", [1, 1024])
@pytest.mark.parametrize("saved", [2, 10, 500])
def test_a_move_has_18_ms_by_default_in_a_league_as_in_a_test(saved, decisions):
    assert pace(saved, decisions) == pytest.approx(0.0181) == Bot().time_for_move()


def test_a_bot_that_has_nearly_run_out_is_slowed_until_it_has_a_reserve_again():
    assert (pace(saved=0.5), pace(saved=0, decisions=1)) == (pytest.approx(0.015), 0)


def test_it_stays_well_inside_the_limit_on_one_decision():
    assert pace(saved=10, clock_increment=5, decision_time=2) == 1


def test_a_clock_with_no_increment_is_spread_over_its_games():
    assert pace(saved=600, clock_increment=0, clock_games=10) == pytest.approx(0.01)
    assert pace(saved=600, clock_time=600, clock_increment=0) == pytest.approx(0.006)
