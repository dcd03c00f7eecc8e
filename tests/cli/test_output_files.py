"""No command overwrites a file that is not of the kind that it writes."""

import pytest

import arena99
from referee.service.machine import clear_cache
from tests.support.bots import GREEDY, write_files
from tests.support.games import create, play_waiting

WRITING = [
    "play greedy random --games 2 --replays",
    "review greedy --games 2 --replays",
    "replay 1-1 --html",
    "users import roster.csv --output",
    "backup",
]


@pytest.fixture(autouse=True)
def with_games(local, tmp_path):
    create(local, "a", "b", tournament="main")
    play_waiting(local, "main")
    write_files(tmp_path, {"bot.py": GREEDY, "roster.csv": "name\nada"})


@pytest.mark.parametrize("command", WRITING)
def test_a_bot_is_left_as_it_is(arena, tmp_path, command):
    assert "bot.py" in arena(*command.split(), "bot.py", status=2).stderr
    assert (tmp_path / "bot.py").read_text() == GREEDY


def test_a_page_replaces_only_one_that_the_command_wrote(arena, tmp_path):
    for game in ("1-1", "1-2"):
        arena("replay", game, "--html", "game.html")
    assert '"1-2"' in (tmp_path / "game.html").read_text()
    write_files(tmp_path, {"index.html": "<!doctype html><title>My report</title>"})
    arena("replay", "1-1", "--html", "index.html", status=2)


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_replays_replace_earlier_ones_but_no_export(local, tmp_path, name):
    file = tmp_path / name
    for games in (2, 4):
        arena99.play(["greedy", "random"], games=games, replays=file)
    assert len(list(arena99.read(file))) == 4

    file.write_text("".join(local.export("main")))
    with pytest.raises(arena99.ArenaError, match="left as it is"):
        arena99.play(["greedy", "random"], games=2, replays=file)


def test_clearing_the_cache_spares_what_the_arena_did_not_put_there(home):
    write_files(home / "cache", {"thesis/draft.txt": "Mine."})
    clear_cache()
    assert (home / "cache/thesis/draft.txt").exists()
