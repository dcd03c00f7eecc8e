import random

import pytest

from arena_sdk import sample_game
from arena_sdk.testing import make_view


def test_one_line_builds_a_view():
    view = make_view("8S 4h Q♦", count=95, lives=[1, 2, 3], seat=2, direction=-1)
    assert [str(move) for move in view.moves] == ["4H → 95"]
    assert (view.seat, view.lives, view.direction, view.stock_size) == (2, (1, 2, 3), -1, 43)
    assert sample_game(view, random.Random(1)).view() == view


@pytest.mark.parametrize(
    ("hand", "options", "cause"),
    [
        ("8S", {"count": 95}, "no legal move"),
        ("8S 8S", {}, "twice"),
        ("1S", {}, "no card"),
        ("QS", {"rules": "junior"}, "not in the deck"),
        ("2S 3S 4S 5S", {}, "at most 3"),
        ("KS", {"count": 100}, "above the limit"),
    ],
)
def test_a_view_that_no_game_could_give_is_refused(hand, options, cause):
    with pytest.raises(ValueError, match=cause):
        make_view(hand, **options)
