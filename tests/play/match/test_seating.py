from collections import Counter

import pytest

from referee.play.match.seating import dealer, seating


@pytest.mark.parametrize("seats", range(2, 17))
def test_each_bot_has_each_seat_and_deals_once_in_a_rotation(seats):
    for first in (1, seats + 1, 7 * seats + 1):
        games = range(first, first + seats)
        assert (
            len({(s, bot) for game in games for s, bot in enumerate(seating(seats, game))})
            == seats**2
        )
        assert len({seating(seats, game)[dealer(seats, game)] for game in games}) == seats


@pytest.mark.parametrize("seats", range(2, 17))
def test_each_bot_sits_after_each_other_equally_often(seats):
    orders = [seating(seats, game + 1) for game in range(2 * seats * (seats - 1))]
    follows = Counter((order[seat - 1], order[seat]) for order in orders for seat in range(seats))

    assert len(follows) == seats * (seats - 1)
    assert len(set(follows.values())) == 1
