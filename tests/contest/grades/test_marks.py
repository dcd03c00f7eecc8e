"""Rubrics, the marks that they give, and who sees those."""

import csv
import io

import pytest

from referee.common.errors import InputError, NeedsConfirmation, NotFound
from referee.contest.grades.grades_csv import grades_csv
from referee.contest.grades.marking import mark_class, mark_student
from referee.contest.grades.reports import Grade
from referee.contest.grades.rubric import parse_rubric
from tests.support.command import ROOT
from tests.support.games import create, play_waiting
from tests.support.pages import blocks
from tests.support.rosters import CANVAS, enrol
from tests.support.uploads import as_user, finish_check, upload

(RUBRIC,) = (text for kind, _, text in blocks(ROOT / "docs/marks.md") if kind == "toml")
HOUSE = ["random", "hoarder"]


@pytest.mark.parametrize(
    ("facts", "points"),
    [
        ({}, 100),
        ({"bot": None}, 0),
        ({"elo": 1599.5}, 100),
        ({"elo": 1599.4}, 90),
        ({"elo": 1400}, 85),
        ({"elo": None}, 85),
        ({"beats": {"random": "yes", "hoarder": "unsure"}}, 90),
        ({"beats": {"random": "unsure", "hoarder": "no"}}, 67.5),
        ({"days_late": 2}, 80),
        ({"days_late": 11}, 0),
    ],
)
def test_the_manuals_rubric_gives_these_marks(facts, points):
    best = {"user": "ada", "roster": {}, "team": None, "status": "entered", "attempts": 1}
    best |= {"bot": "ace", "elo": 1700, "beats": dict.fromkeys(HOUSE, "yes")}
    mark = mark_student(Grade(**best | facts), parse_rubric(RUBRIC, HOUSE))
    assert (mark.points, mark.out_of, sum(p.points for p in mark.parts)) == (points, 100, points)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[points]\nentered = 40\nbeats_randon = 5", "line 3: .*Did you mean beats_random"),
        ("[points]\n\nbeats_counter = 5", "line 3: counter is not in this tournament"),
        ("[points]\nentered = '40'", "line 2: entered must be a number"),
        ("[points]\nentered = true", "line 2: entered must be a number"),
        ("[points]\nentered = nan", "line 2: entered must be a number"),
        ("[points]\nentered = 1\n[late]\nper_day = -10", "line 4: per_day must be"),
        (
            "# Half.\nunsure = 50\n[points]\nentered = 1",
            "line 2: unsure must be a number from 0 to 1",
        ),
        ("[points]\nentered = 1\nunsure = 0.5", "line 3: There is no 'unsure' under"),
        ("column = 4411\n[points]\nentered = 1", "line 1: column must be a heading"),
        ("[[bands]]\nelo = 1\npoints = 9\n[[bands]]\nelo = 2", "line 4: A band needs both"),
        ("[[bands]]\nelo = 1\npoints = 9\n[[bands]]\nelo = 1\npoints = 9", "line 5: Two bands"),
        ("[[bands]]\nelo = 1\npoints = 9\n[[bands]]\nelo = 2\npoints = 3", "line 6: .*worth less"),
        ("\n[bands]\nelo = 1\npoints = 9", "line 2: .*double brackets"),
        ("[points]\nentered = 4,5", "not valid TOML.*line 2"),
        ("", "gives no points"),
        ("#" * 70_000, "at most 64 KB"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_wrong_rubric_is_refused_with_its_line(text, said):
    with pytest.raises(InputError, match=said):
        parse_rubric(text, HOUSE)


def test_marks_fill_the_assignments_column_and_their_spread_counts_everyone(local):
    create(local, "rival")
    _, tokens = enrol(local, CANVAS)
    finish_check(local, upload(local.for_token(next(iter(tokens.values()))), "ace"))
    play_waiting(local)
    grades = local.grades("cup")

    marking = mark_class(grades, 'column = "Bots (880)"\npoints.entered = 12.5')

    text = grades_csv(grades, provisional=True, marking=marking).decode("utf-8-sig")
    cells = {row["SIS Login ID"]: row["Bots (880)"] for row in csv.DictReader(io.StringIO(text))}
    assert cells == {"zash": "12.5", "bli": "0", "bli2": "0", "inunez": "0", "mohara": "0"}
    assert [each.students for each in marking.spread] == [4, *[0] * 8, 1]
    assert (marking.mean, marking.median) == (2.5, 0)


@pytest.mark.parametrize(("seconds", "days"), [(0, 0), (1, 1), (86_400, 1), (86_401, 2)])
def test_each_day_that_has_begun_after_ones_own_deadline_is_late(local, clock, seconds, days):
    create(local, deadline=clock.after(60))
    local.add_user("ada")
    local.set_deadline("cup", clock.after(600), "ada")
    clock.now += 600 + seconds
    finish_check(local, upload(local, "ace", owner="ada"))
    assert local.grades("cup").students[0].days_late == days


def test_a_student_sees_their_own_mark_as_it_was_last_released(on_either):
    create(on_either, "rival", hidden=True)
    ada, bob = as_user(on_either, "ada"), as_user(on_either, "bob")
    finish_check(on_either, upload(ada, "ace"))
    on_either.save_rubric("cup", "points.entered = 10")
    with pytest.raises(NeedsConfirmation, match=r"2 students their marks.* not final"):
        on_either.release_marks("cup", "points.entered = 10")
    with pytest.raises(NotFound):
        ada.my_mark("cup")

    on_either.release_marks("cup", "points.entered = 10", confirm=True)
    on_either.save_rubric("cup", "points.entered = 20")

    assert [(p.reason, p.points) for user in (ada, bob) for p in user.my_mark("cup").parts] == [
        ("A bot was entered.", 10),
        ("No bot was entered.", 0),
    ]
    on_either.withhold_marks("cup")
    with pytest.raises(NotFound):
        ada.my_mark("cup")
    recorded = [each.action for each in on_either.list_actions().actions]
    assert recorded[-3:] == ["Released 2 marks.", "Changed its rubric.", "Withheld its marks."]
