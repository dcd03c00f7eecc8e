"""--scoring, --top and `model fit`."""

import base64
import csv

import pytest

from arena_sdk import load_rules
from referee.play.models.catalogue import read_luck_model
from tests.support.command import Command
from tests.support.games import Forfeiting, InProcess, create, enter, play_waiting


def test_luck_is_the_default_and_raw_wins_stay_beside_it(arena, local):
    for scoring in (None, "wins"):
        create(local, *"abc", tournament=scoring or "main", games=40, seed="1", scoring=scoring)
        play_waiting(local, scoring or "main")

    by_luck, by_wins = arena.json("standings"), arena.json("standings", "-t", "wins")

    assert (by_luck["scoring"], by_wins["scoring"]) == ("luck", "wins")
    raw = {bot["name"]: bot for bot in by_wins["bots"]}
    for bot in by_luck["bots"]:
        twin = raw[bot["name"]]
        assert (bot["wins"], bot["raw_elo"]) == (twin["wins"], twin["elo"])
        assert (twin["raw_elo"], twin["luck"]) == (twin["elo"], None)
        assert bot["high"] - bot["low"] < 0.7 * (twin["high"] - twin["low"])
        assert (bot["luck"] > 0) == (bot["raw_elo"] > bot["elo"])
        assert bot["rank_low"] <= bot["rank"] <= bot["rank_high"]
    assert all(column in arena("standings").stdout for column in ("Places", "Luck", "Raw Elo"))
    row = next(csv.DictReader(arena("standings", "--csv").stdout.splitlines()))
    assert float(row["luck"]) == by_luck["bots"][0]["luck"]


def test_a_copy_keeps_the_scoring_unless_it_is_given(arena):
    arena("tournament", "create", "old", "--scoring", "WINS")
    assert arena.json("tournament", "create", "a", "--from", "old")["scoring"] == "wins"
    given = arena.json("tournament", "create", "b", "--from", "old", "--scoring", "luck")
    assert given["scoring"] == "luck"


@pytest.mark.slow
def test_a_table_with_no_model_uses_wins_until_one_is_fitted(arena, local, tmp_path):
    first = arena("tournament", "create", "first", "--rules", "junior", "--scoring", "luck")
    assert "arena model fit junior --seats 2" in first.stderr

    fitted = arena.json("model", "fit", "junior", "--effort", 0.02)

    assert (fitted["source"], fitted["seats"]) == ("fitted", 2)
    assert fitted["gain"] > 1 < fitted["games"]
    assert arena.json("tournament", "create", "second", "--rules", "junior")["scoring"] == "luck"
    assert arena.json("tournament", "show", "first")["scoring"] == "wins"
    compared = arena.json("compare", "hoarder", "greedy", "--rules", "junior", "--games", 10)
    assert compared["luck_removed"]

    with Command(tmp_path, ARENA_HOME=str(tmp_path / "server")) as host:
        token = host("users", "add", "boss", "--organiser").stdout.strip()
        arena("login", host.serve("--sandbox", "process").url, "--token", token, "--organiser")
        arena("tournament", "create", "remote", "--rules", "junior")
        header = arena("export", "-t", "remote").stdout
    assert base64.b64encode(read_luck_model(load_rules("junior"), 2)).decode() in header


def test_a_shipped_model_is_only_tried(arena, home):
    said = arena("model", "fit", "classic+betting", "--seats", 2).stdout
    assert "nothing was fitted" in said
    assert "fresh games" in said
    assert not (home / "models").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--seats", 1], "seats"), (["--seats", 17], "seats"), (["--effort", 0], "from 0.01 to 100")],
)
def test_an_impossible_fit_is_refused(arena, arguments, cause):
    assert cause in arena("model", "fit", "junior", *arguments, status=2).stderr


def test_top_copies_the_best_entries_and_names_those_that_may_belong(arena, local):
    create(local, "a", "b", "c", "broken", tournament="main", seed="1")
    play_waiting(local, "main", lambda name: Forfeiting() if name == "broken" else InProcess())
    ranked = [bot.name for bot in local.standings("main").bots]

    said = arena("tournament", "create", "final", "--from", "main", "--top", 2).stderr

    assert {entry.name for entry in local.show_tournament("final").entries} == set(ranked[:2])
    assert f"may truly be in the best 2: {ranked[2]}." in said


def test_top_needs_another_tournament_whose_entries_are_all_rated(arena, local):
    create(local, "a", "b", tournament="main")
    play_waiting(local, "main")
    enter(local, "new", tournament="main")
    final = ["tournament", "create", "final", "--top", 2]

    assert "--from: Name the tournament" in arena(*final, status=2).stderr
    assert "arena run -t main" in arena(*final, "--from", "main", status=2).stderr
