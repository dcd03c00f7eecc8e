"""How strong the examples are. docs/ratings.md gives the figures that the full sizes print."""

import subprocess
import sys

import pytest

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
        pytest.param("learner", "greedy", 0.65, 20_000, marks=SOAK),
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
    assert share(arena, "searcher", "hoarder", 5000) >= 0.56


@pytest.mark.parametrize(("rounds", "least"), [(2, 0.1), pytest.param(300, 0.55, marks=SOAK)])
def test_training_gives_a_bot_that_plays(arena, tmp_path, rounds, least):
    arena("new", "trained", "--from", "learner")
    (tmp_path / "trained/weights.npz").unlink()
    (tmp_path / "trained/requirements.txt").unlink()
    train = [sys.executable, ROOT / "examples/learner/train.py", str(rounds)]
    subprocess.run(train, cwd=tmp_path / "trained", check=True, capture_output=True)
    assert share(arena, "trained", "greedy", 20 * rounds) >= least
