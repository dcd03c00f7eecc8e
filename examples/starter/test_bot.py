"""Run these with pytest, or with: python test_bot.py"""

from bot import MyBot

from arena_sdk.testing import make_view


def test_it_pushes_the_count_up():
    move = MyBot().act(make_view("2H 7S 5D", count=40))
    assert str(move.card) == "7S"


def test_it_finds_the_only_way_out():
    move = MyBot().act(make_view("8S 4H QD", count=95))
    assert str(move.card) == "4H"


if __name__ == "__main__":
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            test()
            print(name, "passed")
