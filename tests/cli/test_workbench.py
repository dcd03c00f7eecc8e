"""play, compare, debug and doctor."""

import json
import re
import subprocess
import sys

import pytest

from arena_sdk.testing import make_view
from referee.cli.human_player import read_move
from referee.common.errors import InputError
from referee.play.bundle.bundle import unpack
from referee.play.ratings.sequential import Comparison
from referee.play.replay.replay import Replay
from tests.support.bots import command_bot, write_files
from tests.support.games import shipped_luck_model
from tests.support.marks import needs_a_compiler

CHATTY = """
from arena_sdk import Bot

class Chatty(Bot):
    def act(self, view):
        print("seen", len(view.history))
        return self.rng.choice(view.moves)
"""


def test_play_reports_each_bot_in_the_order_of_the_arguments(arena):
    report = arena.json("play", "greedy", "random", "greedy", "--games", 60, "--seed", 1)
    assert [bot["name"] for bot in report["bots"]] == ["greedy", "random", "greedy#2"]
    assert sum(bot["wins"] for bot in report["bots"]) == report["games"] == 60
    assert report["decisions"] == sum(bot["decisions"] for bot in report["bots"])
    assert all(bot["peak_memory"] > 0 < bot["seconds"] for bot in report["bots"])


def test_a_new_bot_passes_its_own_test_and_no_work_is_overwritten(arena, tmp_path):
    arena("new", "mybot")
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path / "mybot")
    assert tests.returncode == 0
    arena("new", "mybot", status=2)


def test_a_person_sees_only_their_own_hand_and_is_asked_again(arena, tmp_path):
    every_card = "".join(
        f"{rank}\n"
        for rank in ["pardon", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
    )
    aces = "".join(f"A {count}\n" for count in range(-60, 100))
    options = ["--seed", 1, "--replays", "game.jsonl"]

    shown = arena(
        "play", "me", "hoarder", "greedy", *options, stdin=(every_card + aces) * 100
    ).stdout

    game = json.loads((tmp_path / "game.jsonl").read_text())
    opening = shown.partition("Your card")[0].translate(str.maketrans("♣♦♥♠", "CDHS"))
    assert [all(c in opening for c in deal["cards"]) for deal in game["events"][1:4]] == [1, 0, 0]
    assert "Type a card" in shown
    assert f"{game['seats'][game['winner']]} wins" in shown


def test_a_typed_move_may_be_short_but_not_ambiguous():
    moves = make_view("AH 10S 4D", 20, rules="family").moves
    assert str(read_move(" 10 ", moves, False)) == "10S → 10"
    assert str(read_move("a♥ 31 forget", moves, True)) == "AH → 31 without a draw"
    with pytest.raises(InputError, match="not one of your moves"):
        read_move("5", moves, False)


@pytest.mark.parametrize("typed", ["a", "A 11", "a 1", "AH+11", "ah=31", "A11", "1", "11", "ace"])
def test_a_mistyped_ace_is_told_the_form_that_is_wanted(typed):
    with pytest.raises(InputError, match=r"which count it leads to: AH 21 or AH 31$"):
        read_move(typed, make_view("AH 10S AD", 20).moves, False)


@pytest.mark.slow
def test_compare_stops_where_a_test_that_saw_the_games_in_order_would(arena, tmp_path):
    report = arena.json("compare", "hoarder", "greedy", "--seed", 3, "--jobs", 3)
    arena(
        "play", "hoarder", "greedy", "--seed", 3, "--games", report["games"], "--replays", "games"
    )

    comparison, verdicts = Comparison(), []
    for line in (tmp_path / "games").read_text().splitlines():
        game = Replay.from_json(json.loads(line))
        seat, (luck,) = game.seats.index("hoarder"), shipped_luck_model().luck_in([game.events])
        comparison.add(game.winner == seat, luck[seat])
        verdicts.append(comparison.verdict())
    assert (report["verdict"], set(verdicts[1:-1:2]), verdicts[-1]) == (
        "better",
        {"undecided"},
        "better",
    )
    assert report["adjusted_score"] == pytest.approx(comparison.adjusted.mean, abs=1e-4)


def test_compare_is_undecided_at_its_cap_and_says_when_it_uses_raw_wins(arena):
    options = ["--max-games", 60, "--seed", 1, "--rules", "junior"]
    shown = arena("compare", "greedy", "greedy", *options).stdout
    assert all(words in shown for words in ("undecided", "60 games", "raw wins"))


@pytest.mark.slow
def test_compare_ends_sensibly_when_one_side_loses_every_game(arena, tmp_path):
    write_files(tmp_path, {"broken.py": CHATTY.replace("print", "1 / 0, ")})
    report = arena.json("compare", "broken.py", "greedy", "--games", 200)
    assert (report["verdict"], report["games"], report["score"]) == ("worse", 200, 0)
    assert -2000 < report["low"] <= report["elo"] <= report["high"] < -300


@pytest.mark.slow
def test_debug_gives_the_same_views_and_rng_and_marks_what_differs(arena, tmp_path):
    write_files(tmp_path, {"chatty.py": CHATTY})
    arena("play", "greedy", "chatty.py", "--games", 2, "--rules", "family", "--replays", "g.jsonl")

    same = arena("debug", "g.jsonl", "chatty.py", "--game", 2).stdout
    other = arena("debug", "g.jsonl", "hoarder", "--seat", 1).stdout
    turn = arena.json("debug", "g.jsonl", "chatty.py")["decisions"][2]
    stopped = arena(
        "debug", "g.jsonl", "chatty.py", "--break-at", turn["turn"], stdin="p view\nc\n"
    )

    assert "seen" in same
    assert "differently in 0 of" in same
    assert "← differs" in other
    assert f"hand {' '.join(turn['hand'])}, count {turn['count']}," in stopped.stdout


def test_doctor_finds_that_the_limits_hold_in_a_container(arena, docker):
    report = arena.json("doctor", "--sandbox", "docker")
    assert report["ok"], report


@needs_a_compiler
def test_doctor_says_which_form_the_engine_has_and_what_plain_python_costs(arena, docker):
    assert arena("doctor", "--sandbox", "docker").stdout.count("runs the engine compiled.") == 2
    said = arena("doctor", "--sandbox", "docker", ARENA_ENGINE="python").stdout
    assert said.count("as plain Python. ARENA_ENGINE is set to python. That makes rollouts") == 2


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["process", "docker"])
def test_debug_sends_a_command_bot_the_same_turns_and_outlives_its_crash(
    arena, tmp_path, sandbox, request
):
    if sandbox == "docker":
        request.getfixturevalue("docker")
    unpack(command_bot("without_sdk.py").files, tmp_path / "raw")
    arena("play", "raw", "greedy", "--games", 1, "--seed", 1, "--replays", "g.jsonl")
    script = tmp_path / "raw/without_sdk.py"
    crash = "print('asked', request[1], flush=True); request[1] == 4 and os._exit(3)"
    script.write_text(script.read_text().replace("    turns = ", f"    {crash}\n    turns = "))

    done = arena("debug", "g.jsonl", "raw", "--sandbox", sandbox, "--break-at", 1, "--json")

    first, second, third, fourth = json.loads(done.stdout)["decisions"][:4]
    assert [each["now"] == each["then"] for each in (first, second, fourth)] == [True] * 3
    assert third["error"] == "The bot exited with status 3."
    assert "| asked 4" in done.stderr
    assert "Attach a debugger" in done.stderr


@pytest.mark.slow
def test_play_names_its_table_and_gives_intervals_and_times(arena):
    arguments = ["play", *["greedy"] * 4, "--rules", "family", "--games", 100, "--seed", 1]
    report, said = arena.json(*arguments), arena(*arguments).stdout

    assert "100 games of family at 4 seats" in said
    for bot in report["bots"]:
        assert 0.1 < bot["share_low"] < bot["wins"] / 100 < bot["share_high"] < 0.45
        assert f"{bot['share_low']:.1%} to {bot['share_high']:.1%}" in said
        assert 0 < bot["slowest"]["cpu_seconds"] < bot["own_cpu_seconds"] < bot["cpu_seconds"]
    assert re.search(r"Own CPU +Charged +Slowest +Clock used +Start-up", said)
    assert re.search(r"\ngreedy#4( +[\d.]+ ms){3} +[\d.]+% +[\d.]+ s +\d+ MB\nLimit +20 ms", said)


@pytest.mark.slow
def test_compare_takes_the_seats_of_a_tournament(arena):
    arena("tournament", "create", "four", "--rules", "family", "--seats", 4)
    said = arena("compare", "hoarder", "random", "-t", "four", "--seed", 1).stdout
    assert "hoarder is better than random" in said
    assert "They played family at 4 seats, with random in all but one" in said


@pytest.mark.parametrize("seats", [2, 3])
def test_compare_against_a_field(arena, seats):
    field = ["--field", "greedy", "--field", "hoarder"]
    report = arena.json("compare", "random", "hoarder", "--seats", seats, *field, "--seed", 1)

    assert (report["verdict"], report["rules"], report["seats"]) == ("worse", "classic", seats)
    assert report["field"] == ["greedy", "hoarder#2"]
    assert report["score"] < report["old_score"]
