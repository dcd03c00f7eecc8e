"""How strong the examples are. docs/ratings.md gives the figures that the full sizes print."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee.play.workbench.scaffold import write_bot
from tests.support.command import ROOT

SOAK = pytest.mark.soak


def share(arena, bot, opponent, games):
    report = arena.json("play", bot, opponent, "--games", games, "--seed", 1)
    first = report["bots"][0]
    assert first["faults"] == {}
    each = 1000 * first["seconds"] / first["decisions"]
    print(f"{first['name']} beats {opponent} in {first['wins'] / games:.1%}, {each:.2f} ms a move")
    return first["wins"] / games


@pytest.mark.parametrize(
    ("bot", "opponent", "expected", "games"),
    [
        ("greedy", "random", 0.82, 1000),
        ("hoarder", "random", 0.88, 1000),
        pytest.param("greedy", "random", 0.82, 20_000, marks=SOAK),
        pytest.param("hoarder", "random", 0.88, 20_000, marks=SOAK),
        pytest.param("hoarder", "greedy", 0.58, 20_000, marks=SOAK),
        pytest.param("counter", "hoarder", 0.50, 20_000, marks=SOAK),
        pytest.param("learner", "greedy", 0.70, 20_000, marks=SOAK),
        pytest.param("learner", "hoarder", 0.645, 20_000, marks=SOAK),
    ],
)
def test_an_example_wins_its_share(arena, bot, opponent, expected, games):
    assert share(arena, bot, opponent, games) == pytest.approx(
        expected, abs=0.01 + 1.5 / games**0.5
    )


def test_searcher_plays_without_a_fault(arena):
    assert share(arena, "searcher", "random", 8) > 0.5


@SOAK
def test_searcher_beats_hoarder_inside_the_clock(arena):
    assert share(arena, "searcher", "hoarder", 5000) >= 0.58


@pytest.mark.slow
@pytest.mark.parametrize(("rounds", "least"), [(20, 0.3), pytest.param(600, 0.68, marks=SOAK)])
def test_training_gives_a_bot_that_plays(arena, tmp_path, rounds, least):
    arena("new", "trained", "--from", "learner")
    (tmp_path / "trained/weights.npz").unlink()
    (tmp_path / "trained/requirements.txt").unlink()
    train = [sys.executable, tmp_path / "trained/train.py", str(rounds)]
    subprocess.run(train, cwd=tmp_path, check=True, capture_output=True)
    assert share(arena, "trained", "greedy", 20 * rounds) >= least


def test_the_learner_finds_its_weights_from_any_folder(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/learner/bot.py"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("folder", "arguments"),
    [
        (".", []),
        (".", ["--import-mode=importlib"]),
        ("my bot", []),
        ("elsewhere", ["../my bot/test_bot.py"]),
    ],
)
def test_the_scaffolds_tests_pass_under_plain_pytest(tmp_path, folder, arguments):
    """The second bot is changed along with its test, so each must import its own."""
    for name in ("my bot", "other"):
        write_bot(tmp_path / name)
    for file in (tmp_path / "other").glob("*bot.py"):
        file.write_text(file.read_text().replace("max(", "min(").replace('== "7S"', '== "2H"'))
    (tmp_path / "elsewhere").mkdir()

    pytest_command = [Path(sys.executable).with_name("pytest"), *arguments]
    done = subprocess.run(pytest_command, cwd=tmp_path / folder, capture_output=True, text=True)

    assert f" {4 if folder == '.' else 2} passed in" in done.stdout, done.stdout


@SOAK
def test_the_rust_project_is_built_and_entered_by_its_readme(arena, docker, tmp_path):
    if not shutil.which("cargo"):
        pytest.skip("Cargo is not installed.")
    arena("new", "crab", "--from", "rust-grpc")
    arena("tournament", "create", "main", "--house-bots", "--games", 200)
    (commands,) = re.findall(r"```sh\n(.*?)```", (tmp_path / "crab/README.md").read_text(), re.S)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    subprocess.run(
        ["sh", "-ec", commands], cwd=tmp_path / "crab", env=os.environ | {"PATH": path}, check=True
    )

    bots = {bot["name"]: bot for bot in arena.json("standings")["bots"]}
    assert (bots["crab"]["games"], bots["crab"]["faults"]) == (800, {})
    assert bots["crab"]["low"] > bots["random"]["high"]
    game = arena.json("games", "--bot", "crab")["games"][0]["id"]
    assert arena.json("debug", game, "crab")["differences"] == 0
