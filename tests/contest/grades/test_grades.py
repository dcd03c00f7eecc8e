import csv
import io

import numpy as np
import pytest

from referee.common.errors import InputError
from referee.contest.grades.grades_csv import grades_csv
from tests.support.games import create, play_waiting
from tests.support.rosters import CANVAS, enrol
from tests.support.styles import Style, StyledPlayer
from tests.support.uploads import finish_check, upload

MOODLE = """\
First name,Last name,Email address,team,Assignment: Bots (Real),Role
Zoë,Ash,z@example.org,x,-,Student
=cmd|x,Li,b@example.org,,-2.5,Student
Pim,Vos,p@example.org,,-,Teacher
"""
STYLES = {
    "random": Style(slips=1),
    "greedy": Style(hoards_from=999),
    "middling": Style(hoards_from=999),
}


def table(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_all_the_rosters_columns_can_be_had_and_names_stay_text(local):
    create(local)
    enrol(local, MOODLE)
    local.add_user("guest")
    local.add_user("boss", organiser=True)

    data = grades_csv(local.grades("cup"), all_columns=True)

    heading, *rows = table(data)
    assert data.startswith(b"\xef\xbb\xbfFirst name,")
    assert heading[3:13] == [
        "team (roster)",
        "Assignment: Bots (Real)",
        "Role",
        "bot",
        "team",
        "elo",
        "low",
        "high",
        "rank",
        "late",
    ]
    assert [(row[0], row[4], row[-1]) for row in rows] == [
        ("Zoë", "-", "Zoë Ash"),
        ("'=cmd|x", "-2.5", "'=cmd|x Li"),
        ("", "", "guest"),
    ]


@pytest.mark.parametrize(
    ("roster", "options", "identifying"),
    [
        (MOODLE, {}, ["First name", "Last name", "Email address"]),
        (CANVAS, {}, ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]),
        ("Kto,Ocena\nBo Li,4", {"column": "Kto"}, ["Kto"]),
    ],
)
def test_by_default_no_column_of_the_roster_could_overwrite_a_mark(
    local, roster, options, identifying
):
    create(local)
    enrol(local, roster, **options)
    heading = table(grades_csv(local.grades("cup")))[0]
    assert heading[: heading.index("bot")] == identifying


@pytest.mark.parametrize("all_columns", [False, True])
def test_the_assignments_column_comes_empty(local, all_columns):
    create(local)
    enrol(local, CANVAS)
    grades = local.grades("cup")
    heading, *rows = table(grades_csv(grades, column="final score ", all_columns=all_columns))
    assert heading[heading.index("bot") - 1] == "Final Score"
    assert {row[heading.index("Final Score")] for row in rows} == {""}
    assert table(grades_csv(grades, column="New one"))[0][5] == "New one"
    with pytest.raises(InputError, match="has a column 'SIS User ID' already"):
        grades_csv(grades, column="sis user id")


def test_a_bot_beats_a_house_bot_only_if_the_ratings_show_it(local):
    create(local, house_bots=True, games=300, seed="1")
    enrol(local, "name\nada\nbob\ncy")
    finish_check(local, upload(local, "middling", owner="ada"))
    finish_check(local, upload(local, "broken", owner="bob"), refusal="It crashed.")
    assert set(local.grades("cup").students[0].beats.values()) == {"unsure"}
    rng = np.random.default_rng(0)
    play_waiting(local, player=lambda name: StyledPlayer(STYLES.get(name, Style()), rng))

    ada, bob, cy = local.grades("cup").students

    assert ada.beats == {"random": "yes", "greedy": "unsure", "hoarder": "no", "counter": "no"}
    standing = local.show_bot("cup", "middling").standing
    assert (ada.elo, ada.low, ada.high, ada.rank) == (
        standing.elo,
        standing.low,
        standing.high,
        standing.rank,
    )
    assert [(each.status, each.attempts, each.rank) for each in (bob, cy)] == [
        ("rejected", 1, None),
        ("never tried", 0, None),
    ]
    assert set(cy.beats.values()) == {"no"}


def test_a_student_whose_bot_was_withdrawn_is_not_entered(local):
    create(local)
    enrol(local, "name\nada")
    finish_check(local, upload(local, "ace", owner="ada"))
    local.withdraw("cup", "ace")
    assert [each.status for each in local.grades("cup").students] == ["not entered"]
