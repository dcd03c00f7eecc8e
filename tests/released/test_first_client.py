"""The command line of 0.1.0, installed from its commit, against today's server."""

import json
import sys

import pytest

from referee.contest.tournaments.options import TournamentOptions
from scripts.first_release import install_first_release
from tests.support.bots import GREEDY, write_files
from tests.support.command import Command, wait_until

pytestmark = pytest.mark.soak


def test_an_author_who_never_upgraded_can_do_all_that_they_could(arena, local, docker, tmp_path):
    (release := tmp_path / "release").mkdir()
    install_first_release(release)
    for name, options in {
        "main": {"house_bots": True},
        "final": {"copy_of": "main", "hidden": True},
    }.items():
        local.create_tournament(TournamentOptions(name, games=20, title="A <title>", **options))
    token, url = local.add_user("ada").token, arena.serve().url
    write_files(tmp_path, {"ace/bot.py": f"print('hello')\n{GREEDY}", "broken/bot.py": "def ("})
    env = {"PYTHONPATH": str(release / "lib"), "ARENA_HOME": str(tmp_path / "laptop")}
    python = Command(tmp_path, sys.executable, **env)
    assert python("-c", "import referee; print(referee.__file__)").stdout.startswith(str(release))

    with Command(tmp_path, release / "lib/bin/arena", **env) as old:
        old("login", url, "--token", token)
        assert "SyntaxError" in old("submit", "broken", status=1).stderr
        old("play", "ace", "greedy", "-t", "main", "--games", 10)
        assert "ace@1 is entered" in old("submit", "ace").stdout
        write_files(tmp_path, {"ace/bot.py": GREEDY})
        assert old.json("submit", "ace")["version"] == 2
        assert old.json("rollback", "ace")["version"] == 1
        wait_until(lambda: not local.progress("main").unplayed)

        ratings = [
            [(bot["name"], bot["elo"]) for bot in each.json("standings")["bots"]]
            for each in (old, arena)
        ]
        assert ratings[0] == ratings[1]
        assert "ace,ada" in old("standings", "--csv").stdout
        game = old.json("games", "--bot", "ace", "--lost")["games"][0]["id"]
        assert old.json("replay", game)["events"] == arena.json("replay", game)["events"]
        old("replay", game, "--html", "game.html")
        old("debug", game, "ace")
        assert "hello" in old("logs", "ace").stdout
        assert json.loads(old("export").stdout.splitlines()[0])["name"] == "main"
        assert [each["name"] for each in old.json("tournament", "list")["tournaments"]] == [
            "main",
            "final",
        ]
        assert (
            "classic"
            in old("tournament", "show", "main").stdout + old("rules", "-t", "main").stdout
        )
        assert old.json("status")["database"] == "sqlite"

        assert old.json("submit", "ace", "-t", "final")["bots"] == []
        assert "hidden until" in old("games", "-t", "final", status=1).stderr
        old("withdraw", "ace")
        assert "ace" not in [entry.name for entry in local.tournament("main").entries]

        # It cannot check a tournament that is scored by luck, and says so.
        assert "newer release" in old("verify", status=2).stderr
        local.create_tournament(TournamentOptions("by-wins", copy_of="main", scoring="wins"))
        old("submit", "ace", "-t", "by-wins")
        assert old.json("verify", "-t", "by-wins")["ok"]
