from types import SimpleNamespace

import pytest

from referee.common.errors import Forbidden, InputError, NeedsConfirmation, Unauthenticated
from tests.support.games import create, play_waiting
from tests.support.rosters import enrol, user_names
from tests.support.uploads import finish_check, upload

ROSTER = "Name,Team\nada,Red\nbob,RED\ncy,\n"


@pytest.fixture
def course(on_either):
    """ada and bob are a team, and she has entered ace. `user` logs in anew."""
    create(on_either, "rival")
    _, tokens = enrol(on_either, ROSTER, team_column="Team")
    course = SimpleNamespace(boss=on_either, user=lambda name: on_either.for_token(tokens[name]))
    finish_check(on_either, upload(course.user("ada"), "ace"))
    return course


def entries(service, tournament="cup"):
    return {entry.name: entry.owner for entry in service.show_tournament(tournament).entries}


def test_a_team_mate_may_do_all_that_the_owner_may(course):
    ada, bob, cy = map(course.user, ("ada", "bob", "cy"))
    play_waiting(course.boss)
    older, newer = upload(ada, "ace", "hers"), upload(bob, "ace", "his")

    assert (finish_check(ada, newer).version, bob.show_submission(older).state) == (2, "superseded")
    assert bob.roll_back("cup", "ace").version == 1
    assert bob.logs("cup", "ace", 1, None).name == bob.review("cup", "ace", 2).name == "ace"
    assert (bob.source("ace").owner, bob.show_bot("cup", "ace").yours) == ("ada", True)
    for not_for_others in (
        lambda: cy.source("ace"),
        lambda: upload(cy, "ace"),
        lambda: cy.withdraw("cup", "ace"),
    ):
        with pytest.raises(Forbidden):
            not_for_others()
    assert [user.bots for user in course.boss.list_users("cup").users] == [["ace"], ["ace"], []]
    bob.withdraw("cup", "ace")
    assert entries(ada) == {"rival": None}


def test_a_team_shares_its_limit_on_bots_and_its_ban(course):
    with pytest.raises(Forbidden, match="1 bot per team, and yours has ace"):
        upload(course.user("bob"), "second")
    course.boss.withdraw("cup", "ace")
    with pytest.raises(Forbidden, match="organiser withdrew"):
        upload(course.user("bob"), "second")


def test_a_team_made_by_hand_keeps_its_bots_and_whoever_leaves_takes_their_own(course):
    finish_check(course.boss, upload(course.user("cy"), "comet"))

    assert course.boss.change_team("red", ["cy"]).model_dump() == {
        "team": "Red",
        "members": ["ada", "bob", "cy"],
        "unchanged_in": [],
    }
    assert finish_check(course.boss, upload(course.user("bob"), "comet", "new")).version == 2
    course.boss.change_team("Red", ["cy"], leave=True)

    assert [user.bots for user in course.boss.list_users("cup").users] == [
        ["ace"],
        ["ace"],
        ["comet"],
    ]
    with pytest.raises(Forbidden):
        course.user("cy").source("ace")


def test_an_empty_cell_takes_someone_out_of_their_team_and_no_column_does_not(local):
    enrol(local, ROSTER, team_column="Team")
    enrol(local, ROSTER.replace("RED", ""), team_column="Team")
    enrol(local, "Name\nada\nbob")
    assert [user.team for user in local.list_users(None).users] == ["Red", None, None]


def test_at_most_a_hundred_users_are_named_at_once(local):
    with pytest.raises(InputError, match="from 1 to 100 users"):
        local.change_team("Red", [f"user{number}" for number in range(101)])


def test_standings_follow_a_new_name_at_once_and_tell_strangers_no_team(course):
    def ace(service):
        return next(
            (bot.owner, bot.team) for bot in service.standings("cup").bots if bot.name == "ace"
        )

    assert ace(course.boss) == ("ada", "Red")
    course.boss.rename_user("ada", "Ada King")
    assert ace(course.user("ada")) == ("Ada King", "Red")
    assert ace(course.boss.for_token(None)) == (None, None)
    with pytest.raises(InputError, match="bob is already a user"):
        course.boss.rename_user("cy", "BOB")


def test_a_removed_users_bot_stays_with_the_team_and_leaves_with_its_last_member(course):
    boss = course.boss
    create(boss, tournament="past", copy_of="cup")
    boss.close_tournament("past")
    with pytest.raises(NeedsConfirmation, match="Their team keeps ace"):
        boss.remove_user("ada")

    boss.remove_user("ada", confirm=True)
    assert entries(boss)["ace"] == "bob"
    waiting = upload(course.user("bob"), "ace", "new")
    assert boss.remove_user("bob", confirm=True).withdrawn == ["ace"]

    assert (entries(boss), boss.show_submission(waiting).state) == ({"rival": None}, "rejected")
    # It still has an owner, so it never runs outside the sandbox.
    assert entries(boss, "past")["ace"] == "bob (removed)"
    with pytest.raises(Unauthenticated):
        course.user("bob")
    boss.add_user("bob")
    assert user_names(boss) == ["cy", "bob"]
