"""`import arena99`."""

import json
import pickle
import subprocess
import sys
import threading
from functools import cache

import numpy as np
import pandas
import polars
import pytest

import arena99
from arena_sdk import Bot, Play, load_rules
from referee.common.limits import Limits
from referee.play.workbench.bot_class import bundle_of_class
from tests.support.bots import otter, write_files
from tests.support.games import create, some_replays

NOTEBOOK = """
import functools, json
import arena99
from arena_sdk import Bot

BONUS = {"K": 1}

@functools.cache
def steps(count):
    return 0 if count <= 0 else 1 + steps(count - 10)

class Base(Bot):
    def act(self, view):
        return max(view.moves, key=lambda move: (not view.rules.is_safe(move.card), move.count))

class MyBot(Base):
    def act(self, view):
        self.note(f"{BONUS['K']} {steps(25)}")
        return super().act(view)

def notes():
    return sorted(set(arena99.play([MyBot, "random"], games=2).decisions("MyBot")["note"]))

first = notes()
BONUS["K"] = 2
print(json.dumps([first, notes()]))
"""


@cache
def label(near):
    return f"near {near}"


class Noting(Bot):
    near = 15

    def act(self, view):
        self.note(label(self.near))
        return max(view.moves, key=lambda move: move.count)


@pytest.mark.slow
def test_a_class_with_no_file_plays_as_it_is_in_memory(tmp_path):
    done = subprocess.run(
        [sys.executable, "-"], input=NOTEBOOK, cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stderr, json.loads(done.stdout)) == ("", [["1 3"], ["2 3"]])


def test_one_class_meets_itself_at_two_settings_and_the_table_opens_anywhere(tmp_path):
    bots = [arena99.bot(Noting, near=np.int64(12)), Noting]
    file = tmp_path / "games.jsonl.gz"
    result = arena99.play(bots, rules=load_rules("family"), games=20, seed=1, replays=file)
    table, read = result.decisions(), arena99.read(file)

    assert set(zip(table["bot"], table["note"], strict=True)) == {
        ("Noting(near=12)", "near 12"),
        ("Noting", "near 15"),
    }
    assert Noting.near == 15
    shape = (result.decisions, len(table))
    assert pandas.DataFrame(table).shape == polars.DataFrame(table).shape == shape
    assert read.decisions() == pickle.loads(pickle.dumps(result)).decisions() == table
    assert [cell for part in read.batches(7) for cell in part["card"]] == table["card"]
    games = list(read)
    assert games == list(result.replays)
    assert sum(game.seats[game.winner] == "Noting" for game in games) == result.bots[1].wins
    assert sum(isinstance(e, Play) for game in games for e in game.events) == result.decisions
    with pytest.raises(arena99.ArenaError, match="Did you mean Noting"):
        read.decisions("Notin")


@pytest.mark.slow
def test_the_results_are_those_of_the_commands(arena, local, tmp_path):
    def games_only(report):
        timed = ("seconds", "peak_memory", "clock_share", "slowest")
        if isinstance(report, dict):
            return {k: games_only(v) for k, v in report.items() if not k.endswith(timed)}
        return list(map(games_only, report)) if isinstance(report, list) else report

    create(local, tournament="cup", rules=load_rules("family"), seats=3)
    path = (
        write_files(
            tmp_path,
            {"otter.py": otter(act="return view.moves[self.pick]", bottom="Otter.pick = 0")},
        )
        / "otter.py"
    )
    last, options = arena99.bot(path, pick=-1), {"games": 30, "seed": 4, "tournament": "cup"}
    flags = ["--set", "pick=-1", "--games", 30, "--seed", 4, "-t", "cup"]

    played = arena99.play([last, path], **options)
    compared = arena99.compare(last, path, **options)
    reviewed = arena99.review(last, **options)

    for result, words in [
        (played, ["play", path, path]),
        (compared, ["compare", path, path]),
        (reviewed, ["review", path]),
    ]:
        assert games_only(result.model_dump()) == games_only(arena.json(*words, *flags))
    table = pandas.DataFrame(played.decisions())
    chosen = table.card + ":" + table.count_after.astype(str)
    is_last = table.bot == "otter(pick=-1)"
    assert chosen.equals(
        table.moves.str.split().str[0].mask(is_last, table.moves.str.split().str[-1]).astype(str)
    )
    costs = pandas.DataFrame(reviewed.decisions()).groupby("situation").cost.sum() / 30
    assert {s.name: s.cost for s in reviewed.situations} == pytest.approx(
        dict(costs.drop("")), abs=1e-4
    )


def test_a_misspelt_attribute_is_refused_before_a_file_is_overwritten(arena, docker, tmp_path):
    (tmp_path / "kept").write_text(earlier := json.dumps(some_replays()[0].to_json()))
    words = ["searcher", "greedy", "--replays", "kept", "--sandbox", "docker"]
    assert "Did you mean near?" in arena("play", *words, "--set", "naer=1", status=2).stderr
    assert (tmp_path / "kept").read_text() == earlier


def test_a_bot_that_forfeits_raises_a_warning():
    class Broken(Bot):
        def act(self, view):
            return 1 / 0

    with pytest.warns(UserWarning, match="Broken forfeited 2 games.*ZeroDivisionError") as caught:
        assert arena99.play([Broken, "random"], games=2).bots[0].faults == {"error": 2}
    assert caught[0].filename == __file__


class Locked(Noting):
    lock = threading.Lock()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: arena99.play([Noting(), "random"]), "Leave out the brackets"),
        (lambda: arena99.play("random"), "bots is a list"),
        (lambda: arena99.play(["me", "random"]), "takes only bots"),
        (lambda: arena99.play([arena99.bot("me", near=1), "random"]), "not a Python bot"),
        (lambda: arena99.play(["greedy", "random"], games=1e3), "whole number"),
        (lambda: arena99.play(["greedy", "random"], replays="no/such"), "Cannot write"),
        (lambda: arena99.play(["greedy", "random"], sandbox="none"), '"docker" or "process"'),
        (lambda: arena99.compare(Locked, "random"), "Locked cannot be sent"),
        (lambda: arena99.review(arena99.bot(Noting, naer=1)), "Did you mean near"),
        (lambda: arena99.read("missing.jsonl"), "No such file"),
    ],
)
def test_a_wrong_argument_is_named(call, cause):
    with pytest.raises(arena99.ArenaError, match=cause):
        call()


def test_a_class_does_not_take_other_bots_out_of_docker(docker):
    with pytest.raises(arena99.ArenaError, match="Save it as a file"):
        arena99.play([Noting, "random"], sandbox="docker")


def test_a_bot_that_imports_the_library_is_told_where_to(submit):
    assert "Import it under: if __name__" in submit({"bot.py": otter("import arena99")}).reason


def test_a_class_may_be_as_large_as_a_submission():
    class Large(Noting):
        table = bytes(2**20)

    with pytest.raises(arena99.ArenaError, match="a bot may have 1 MB"):
        bundle_of_class(Large, Limits(submission_size=2**20))
