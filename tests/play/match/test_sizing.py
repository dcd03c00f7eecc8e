import pytest

from arena_sdk import load_rules
from referee.play.match.sizing import EVENTS_PER_MATCH, games_per_match
from referee.play.replay.record import decode_games
from tests.support.games import InProcess, play_here

LONG_TAIL = """
base = "classic"
limit = 50
lives = 1
hand_size = 1
[cards]
K = { add = 10 }
J = { add = -50 }
"""


def test_games_that_are_mostly_short_and_sometimes_endless_fit_the_budget(tmp_path):
    (tmp_path / "tail.toml").write_text(LONG_TAIL)
    rules = load_rules(tmp_path / "tail.toml")
    lowest = [InProcess(min) for _ in range(2)]

    games = decode_games(play_here(rules, lowest, games_per_match(rules, 2)).record)

    lengths = [len(game.events) for game in games]
    assert max(lengths) > 100 * min(lengths)
    assert EVENTS_PER_MATCH / 20 < sum(lengths) <= EVENTS_PER_MATCH


@pytest.mark.parametrize(("rules", "seats"), [("classic", 2), ("classic", 4), ("family", 2)])
def test_the_usual_tables_have_1000_games_a_match(rules, seats):
    assert games_per_match(load_rules(rules), seats) == 1000
