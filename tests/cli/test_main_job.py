"""From a folder to standings and replays, through the real command."""

import csv
import io
import json
import shlex

import pytest

from tests.support.bots import GREEDY, write_files
from tests.support.command import orphaned_containers

MOODY = """
from arena_sdk import Bot

class Moody(Bot):
    def __init__(self):
        self.doomed = self.rng.random() < 0.01

    def act(self, view):
        if self.doomed:
            print("\\x1b]0;title\\x07\\x1b[2J[bold]cleared")
            raise ValueError("\\x1b[31mno")
        return self.rng.choice(view.moves)
"""


@pytest.mark.xdist_group("orphans")
def test_submit_standings_games_and_replay_in_containers(arena, docker):
    del arena.env["ARENA_SANDBOX"]
    arena("tournament", "create", "main", "--games", 100, "--house-bots")
    arena("new", "mybot")
    assert "mybot@1 is entered" in arena("submit", "mybot/").stdout

    standings = arena.json("standings")
    mine = next(bot for bot in standings["bots"] if bot["name"] == "mybot")
    assert (standings["tournament"], standings["seats"], len(standings["bots"])) == ("main", 2, 5)
    assert (mine["version"], mine["games"], mine["faults"]) == (1, 400, {})
    assert mine["low"] < mine["elo"] < mine["high"]
    assert standings["bots"][-1]["name"] == "random"

    lost = arena.json("games", "--bot", "mybot", "--lost")["games"][0]
    assert f"{lost['seats'][lost['winner']]} wins" in arena("replay", lost["id"]).stdout
    assert "Nothing has changed" in arena("submit", "mybot/").stdout
    assert arena.json("standings") == standings
    assert arena.json("run")["matches"] == 0
    assert (arena.processes(), orphaned_containers()) == (set(), [])


def test_six_seats_of_family_with_betting_in_containers_sum_to_zero(arena, docker, tmp_path):
    options = ["--rules", "family+betting", "--seats", 6, "--games", 60, "--house-bots"]
    arena("tournament", "create", "main", *options)
    write_files(tmp_path, {"one.py": GREEDY, "two.py": GREEDY})
    assert "1 more" in arena("submit", "one.py").stdout
    arena("submit", "two.py", "--no-play")

    bots = arena.json("run", "--sandbox", "docker")["bots"]

    assert [bot["coins"] for bot in bots] == [18 * bot["wins"] - 3 * 60 for bot in bots]
    assert sum(bot["coins"] for bot in bots) == 0
    assert "Coins: " in arena("replay", "1-1").stdout
    assert arena.json("verify")["games"] == 60


def test_without_docker_only_the_demo_falls_back(arena, tmp_path):
    arena.env |= {"ARENA_SANDBOX": "", "DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    arena("new", "mybot")
    assert "--sandbox process" in arena("submit", "mybot", status=1).stderr

    demo = arena("demo")

    assert "plain processes" in demo.stderr
    assert all(word in demo.stdout for word in ("hoarder", "wins", "6,000 games", "arena new"))
    assert arena.processes() == set()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("replay 1-1", "no game 1-1"),
        ("replay first", "looks like 12-7"),
        ("games --lost", "--bot: Name the bot"),
        ("standings -t nope", "no tournament 'nope'"),
        ("play greedy", "at least 2 seats"),
        ("play greedy gredy", "Did you mean"),
        ("play greedy greedy --games 0", "--games: The games must be"),
        ("play greedy greedy --rules classic+dealer-slip", "needs a redeal"),
        ("tournament create cup --rules junior --seats 13", "at most 12"),
        (
            "tournament create cup --memory-size 1",
            "--memory-size: The limit on memory size must be",
        ),
        ("tournament create cup --deadline 31/01/2030", "year first"),
        ("tournament create \x1b[2J", "cannot hold '\\x1b'"),
        ("worker", "PostgreSQL"),
    ],
)
def test_bad_input_names_its_cause_and_exits_with_2(arena, command, cause):
    assert cause in arena(*command.split(), status=2).stderr


@pytest.mark.slow
def test_a_fault_is_logged_as_text_with_a_command_that_reproduces_it(arena, tmp_path):
    arena("tournament", "create", "main", "--games", 400, "--seed", 1)
    write_files(tmp_path, {"moody.py": MOODY, "plain.py": GREEDY})
    arena("submit", "plain.py", "--name", "=cmd|[red]x")
    arena("submit", "moody.py")

    shown = arena("logs", "moody", FORCE_COLOR="1").stdout
    assert "\\x1b[2J[bold]cleared" in shown
    assert not any(obeyed in shown for obeyed in ("\x1b[2J", "\x1b]0", "\x07"))
    fault = arena.json("logs", "moody")["matches"][0]["faults"][0]
    assert fault["game"] == arena.json("games", "--faults")["games"][0]["id"]
    again = arena(*shlex.split(fault["reproduce"])[1:]).stdout
    assert "act() raised ValueError" in again
    assert "=cmd|[red]x" in arena("standings").stdout
    rows = list(csv.DictReader(io.StringIO(arena("standings", "--csv").stdout)))
    assert {row["name"] for row in rows} == {"moody", "'=cmd|[red]x"}


def test_an_export_verifies_with_no_database(arena, tmp_path):
    arena("tournament", "create", "main", "--games", 6, "--house-bots")
    arena("run")
    arena("tournament", "close", "main")
    exported = arena("export").stdout
    (tmp_path / "main.jsonl").write_text(exported)

    report = arena.json("verify", "main.jsonl", ARENA_HOME=str(tmp_path / "other"))

    assert (report["ok"], report["games"], report["shuffles_checked"]) == (True, 36, True)
    assert json.loads(exported.splitlines()[0])["kind"] == "tournament"
    assert not (tmp_path / "other/arena.db").exists()


def test_an_organiser_enters_a_bot_for_a_user_on_a_fresh_arena(docker, arena):
    arena("users", "add", "ada")
    arena("new", "mybot")
    arena("submit", "mybot", "--owner", "ada", "--no-play")
    assert arena.json("users", "list")["users"][0]["bots"] == ["mybot"]
