import pytest

from referee.contest.tournaments.reports import Progress
from tests.support.games import create, enter, play_waiting


@pytest.mark.parametrize(
    ("counts", "percent", "words"),
    [
        ({"matches": 0, "matches_done": 0}, 0, "no games to play yet"),
        ({"matches_done": 999}, 99, "99% played, so ratings and places may still change"),
        ({"matches_done": 999, "matches_failed": 1}, 99, "99% played"),
        ({"settling": True}, 100, "This round is played. Another round may follow"),
    ],
)
def test_a_round_is_not_called_finished_while_any_game_may_come(counts, percent, words):
    counts = {"matches": 1000, "matches_done": 1000, "matches_failed": 0} | counts
    progress = Progress(games=counts["matches"], games_done=counts["matches_done"], **counts)

    assert (progress.percent, progress.finished) == (percent, False)
    assert words in progress.describe()


def test_the_standings_say_how_far_the_round_has_come(arena, local):
    create(local, "a", "b")
    play_waiting(local)
    assert "have played all their games" in arena("standings", "-t", "cup").stdout
    assert arena.json("standings", "-t", "cup")["progress"]["finished"]

    enter(local, "c")

    assert "This round is 33% played" in arena("standings", "-t", "cup").stdout
    progress = arena.json("standings", "-t", "cup")["progress"]
    assert (progress["percent"], progress["finished"]) == (33, False)
