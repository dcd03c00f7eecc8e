"""`arena final`, and the grades that are refused without it."""

import csv
import io
import re

import pytest

from referee.cli.remedies import explain
from referee.common.errors import InputError
from referee.contest.grades.grades_csv import grades_csv
from referee.contest.tournaments.options import TournamentOptions
from tests.support.games import Forfeiting, InProcess, create, play_out, play_waiting
from tests.support.uploads import as_user, finish_check, set_aside, upload


@pytest.fixture
def ada(local):
    create(local, "rival", tournament="main")
    return as_user(local, "ada")


def enter(ada, remark="", name="ace"):
    return finish_check(ada, upload(ada, name, remark, "main"))


def refusal(service, tournament="main"):
    with pytest.raises(InputError) as error:
        grades_csv(service.grades(tournament))
    assert grades_csv(service.grades(tournament), provisional=True)
    said = explain(error.value)
    assert re.search(r"(?s)arena final.*--provisional", said)
    return said


def test_grades_are_refused_while_a_check_or_a_game_is_outstanding(local, ada):
    id = upload(ada, "ace", tournament="main")
    assert "ada (submission 1, waiting)" in refusal(local)
    set_aside(local, id)
    assert "ada (submission 1, set aside)" in refusal(local)
    assert local.grades("main").students[0].status == "waiting"
    local.retry("main")
    finish_check(local, id)
    assert "1 match still to play" in refusal(local)
    play_waiting(local, "main")
    assert grades_csv(local.grades("main"))
    local.set_precision("main", 1000, None)
    assert "another round" in refusal(local)


def test_grades_are_refused_for_a_bot_that_has_nobody_to_play(local, ada):
    enter(ada)
    local.withdraw("main", "rival")
    assert "too few entries" in refusal(local)
    with pytest.raises(InputError, match="main has 1 entry, and a game needs 2"):
        local.start_final("main", "final", None, confirm=True)
    assert not local.show_tournament("main").closed


@pytest.mark.parametrize("second_name", ["ace", "deuce"])
def test_grades_are_refused_once_a_student_has_had_two_versions_rated(local, ada, second_name):
    enter(ada, "never played")
    enter(ada)
    play_waiting(local, "main")
    assert local.grades("main").provisional == []
    ada.withdraw("main", "ace")
    enter(ada, "the same again", second_name)
    play_waiting(local, "main")
    assert "could have kept the luckiest: ada." in refusal(local)

    local.start_final("main", "exam", 1000, confirm=True)
    assert "arena final exam -t main" in refusal(local, "exam")
    play_out(local, "exam")
    assert local.grades("exam").provisional == []


def test_the_grades_count_each_bots_faults(local, ada):
    class Faulty(Forfeiting):
        def amend(self, result):
            result.fault_counts = {"error": 7, "timeout": 3}

    enter(ada)
    local.add_user("bob")
    play_waiting(local, "main", lambda name: Faulty() if name == "ace" else InProcess())
    rows = csv.DictReader(io.StringIO(grades_csv(local.grades("main")).decode("utf-8-sig")))
    assert [row["faults"] for row in rows] == ["10", ""]


def test_a_tournament_that_only_has_the_finals_name_is_not_taken_for_it(local, ada):
    enter(ada)
    local.create_tournament(TournamentOptions("early", copy_of="main"))
    for name in ("early", "main"):
        with pytest.raises(InputError, match="Give the final another name"):
            local.start_final("main", name, None, confirm=True)
    assert not local.show_tournament("main").closed

    local.start_final("main", "final", None, confirm=True)
    local.reopen_tournament("main", None, confirm=True)
    enter(ada, "newer")
    local.close_tournament("main")
    with pytest.raises(InputError, match="Give the final another name"):
        local.start_final("main", "final", None, confirm=True)


@pytest.mark.parametrize("steps_done", range(4))
def test_it_goes_on_from_whichever_step_it_had_reached(local, ada, steps_done):
    enter(ada)
    options = TournamentOptions("final", copy_of="main", precision=10, hidden=True)
    steps = [
        lambda: local.close_tournament("main"),
        lambda: local.create_tournament(options),
        lambda: local.close_tournament("final"),
    ]
    for step in steps[:steps_done]:
        step()
    final = local.start_final("main", "final", None, confirm=not steps_done)
    assert (final.state, final.precision, len(final.entries)) == ("closed, hidden", 10, 2)
    again = local.start_final("main", "final", 5)
    assert (again.seed_hash, again.precision) == (final.seed_hash, 5)


def test_the_command_checks_closes_plays_and_verifies(arena, local, docker, ada):
    enter(ada)
    set_aside(local, upload(ada, "ace", "on time", "main"))
    assert "add --yes" in arena("final", status=2).stderr
    assert not local.show_tournament("main").closed

    said = arena("final", "--precision", 1000, "--yes").stdout

    assert "arena grades -t final --csv > grades.csv" in said
    report = arena.json("final")
    assert (report["closed"], report["hidden"], report["precision"]) == (True, True, 1000)
    assert report["verification"]["shuffles_checked"]
    assert report["verification"]["games"] == report["progress"]["games"] > 0
    assert [entry["version"] for entry in report["entries"] if entry["name"] == "ace"] == [2]
    assert arena("grades", "--csv", status=2).stdout == ""
    assert arena("grades", "--csv", "-t", "final").stderr == ""
