"""What the check in a real container accepts, and what it refuses."""

import shutil

import pytest

from referee.play.bundle.bundle import unpack
from tests.support.bots import GREEDY, command_bot, write_files
from tests.support.command import ROOT

WITH_HELPERS = """\ufeffimport utils
from arena_sdk import Bot

class Player(Bot):
    def act(self, view):
        assert utils.OWNER == open("données/owner.txt").read() == {owner!r}
        return Helper.first(view.moves)

class Helper:
    first = staticmethod(lambda moves: moves[0])
"""


@pytest.fixture
def arena(arena, docker):
    arena.env["ARENA_SANDBOX"] = "docker"
    arena("tournament", "create", "main", "--games", 20)
    return arena


def test_bots_as_people_make_them_play_each_other(arena, tmp_path):
    for owner in ("Zoë's bot", "zipped"):
        files = {
            "bot.py": WITH_HELPERS.format(owner=owner).replace("\n", "\r\n").encode(),
            "utils.py": f"OWNER = {owner!r}",
            "données/owner.txt": owner,
        }
        write_files(tmp_path / owner, files)
    shutil.make_archive(tmp_path / "zipped", "zip", tmp_path, "zipped")
    unpack(command_bot("without_sdk.py").files, tmp_path / "raw")

    for path in ("Zoë's bot", "zipped.zip", "raw"):
        bots = arena.json("submit", path)["bots"]

    assert {bot["name"]: (bot["games"], bot["faults"]) for bot in bots} == dict.fromkeys(
        ("Zoë's bot", "zipped", "raw"), (40, {})
    )


@pytest.mark.soak
def test_the_learner_is_submitted_with_numpy_and_its_versions_are_stored(arena, local, tmp_path):
    write_files(tmp_path, {"plain.py": GREEDY})
    arena("submit", "plain.py")

    bots = arena.json("submit", ROOT / "examples/learner")["bots"]

    assert [(bot["games"], bot["faults"]) for bot in bots] == [(20, {})] * 2
    (pin,) = local.source("learner@1").pins
    assert pin.startswith("numpy==")


def test_a_refusal_gives_the_cause_and_changes_nothing(arena, tmp_path):
    write_files(tmp_path, {"mybot/bot.py": GREEDY})
    arena("submit", "mybot")
    before = arena("export").stdout
    for source, causes in {
        "import os\n\ndef (": ["Syntax error in bot.py, line 3"],
        "import rich\n" + GREEDY: ["'rich'", "requirements.txt"],
        "x = 1": ["no Bot subclass"],
        GREEDY + "class Other(Greedy): pass": ["2 Bot subclasses: Greedy, Other"],
        GREEDY.replace("return ", ""): ["act() returned None in game 1", "Legal:", "arena play"],
    }.items():
        write_files(tmp_path, {"mybot/bot.py": source})
        said = arena("submit", "mybot", status=1).stderr
        assert all(cause in said for cause in [*causes, "Version 1 is still your entry"]), said
    assert arena("export").stdout == before
