"""The record of attempts and actions, and extensions."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from referee.common.errors import Forbidden, InputError, TooOften
from referee.contest.store.tables import now
from referee.contest.submissions.reports import Upload
from referee.contest.submissions.uploads import REFUSALS_KEPT_PER_HOUR
from tests.support.bots import greedy_copy
from tests.support.games import create
from tests.support.uploads import as_user, finish_check, upload

DEADLINE = datetime(2099, 5, 1, 17, tzinfo=UTC)
HOUR = timedelta(hours=1)


def attempts(service, user=None, limit=100):
    return service.list_submissions("cup", user, limit).submissions


def test_every_attempt_is_kept_with_its_time_and_how_it_ended(on_either, clock):
    create(on_either, deadline=DEADLINE)
    ada, bob = as_user(on_either, "ada"), as_user(on_either, "bob")
    clock.set(DEADLINE - HOUR)
    finish_check(ada, upload(ada, "ace"), refusal="It crashed.")
    ada.record_rejection("cup", Upload("ace"), "There is no bot.py.")
    finish_check(bob, upload(bob, "best"))
    slow = ada.allow_upload("cup", Upload("ace"), 20, now())
    clock.set(DEADLINE + HOUR)
    with pytest.raises(Forbidden):
        ada.receive_upload(slow, greedy_copy("ace").to_zip(), now())
    with pytest.raises(Forbidden):
        upload(ada, "ace")

    missed = "The deadline of cup passed at 2099-05-01 17:00 UTC."
    assert [
        (each.time, each.state, each.late, each.reason) for each in attempts(on_either, "ada")
    ] == [
        (DEADLINE - HOUR, "rejected", False, "It crashed."),
        (
            DEADLINE - HOUR,
            "rejected",
            False,
            "Nothing was sent. The sender's machine said: There is no bot.py.",
        ),
        (DEADLINE + HOUR, "rejected", True, missed),
        (DEADLINE + HOUR, "rejected", True, missed),
    ]
    assert [(each.user, each.state) for each in attempts(bob)] == [("bob", "accepted")]
    newest = on_either.list_submissions(None, None, 2)
    assert ([each.id for each in newest.submissions], newest.has_earlier) == ([4, 5], True)


def test_refusals_do_not_use_up_the_rate_and_cannot_fill_the_database(local):
    create(local)
    ada = as_user(local, "ada")
    for _ in range(REFUSALS_KEPT_PER_HOUR + 5):
        with suppress(InputError):
            upload(ada, "hoarder")

    ada.allow_upload("cup", Upload("ace"), 1, now())

    with pytest.raises(TooOften):
        ada.allow_upload("cup", Upload("ace"), 1, now())
    assert len(attempts(ada)) == REFUSALS_KEPT_PER_HOUR + 1


def test_an_extension_is_for_one_team_and_what_comes_after_it_is_late(on_either, clock):
    create(on_either, deadline=DEADLINE)
    tokens = [on_either.add_user(name).token for name in ("ada", "bob", "cy")]
    on_either.change_team("Red", ["ada", "bob"])
    _, bob, cy = map(on_either.for_token, tokens)
    on_either.set_deadline("cup", DEADLINE + 2 * HOUR, "ada")
    clock.set(DEADLINE + HOUR)

    finish_check(bob, upload(bob, "ace"))
    with pytest.raises(Forbidden, match="The deadline of cup passed"):
        upload(cy, "comet")
    finish_check(on_either, upload(on_either, "comet", owner="cy"))
    clock.set(DEADLINE + 3 * HOUR)
    with pytest.raises(Forbidden, match="Your extension in cup passed at 2099-05-01 19:00"):
        bob.withdraw("cup", "ace")

    assert [(each.late, each.in_extension) for each in attempts(on_either)] == [
        (False, True),
        (True, False),
        (True, False),
    ]
    assert [list(each.show_tournament("cup").extensions) for each in (bob, cy)] == [["ada"], []]
    create(on_either, tournament="final", copy_of="cup")
    assert [each.late for each in on_either.grades("final").students] == [False, False, True]
    on_either.set_deadline("cup", DEADLINE + HOUR, "cy")
    assert not on_either.grades("final").students[2].late


@pytest.mark.parametrize(
    ("deadline", "cause"), [(None, "no deadline"), (DEADLINE, "cannot end before")]
)
def test_an_extension_that_extends_nothing_is_refused(local, deadline, cause):
    create(local, deadline=deadline)
    local.add_user("ada")
    with pytest.raises(InputError, match=cause):
        local.set_deadline("cup", DEADLINE - HOUR, "ada")


def test_what_an_organiser_does_is_recorded_under_their_name(local, clock):
    create(local, deadline=DEADLINE)
    boss, ada = local.for_token(local.add_user("boss", True).token), as_user(local, "ada")
    finish_check(ada, upload(ada, "ace"))
    ada.withdraw("cup", "ace")

    finish_check(boss, upload(boss, "ace", "new", owner="ada"))
    boss.set_deadline("cup", DEADLINE + HOUR, "ada")
    boss.withdraw("cup", "ace")
    boss.roll_back("cup", "ace@1")
    boss.run("cup", 20)
    clock.set(DEADLINE + 2 * HOUR)
    boss.close_tournament("cup")
    boss.revoke_token("ada")

    actions = local.list_actions(None, 100).actions
    assert [each.organiser for each in actions] == [None] * 3 + ["boss"] * 7
    assert [each.action for each in actions[3:]] == [
        "Submitted ace for ada.",
        "Gave ada an extension until 2099-05-01 18:00 UTC.",
        "Withdrew ace, which bans ada.",
        "Entered ace@1 again.",
        "Raised its games to 20 a lineup.",
        "Closed it, which revealed its seed.",
        "Revoked the token of ada.",
    ]
    assert (
        local.show_tournament("cup").seed_hash in local.list_actions("cup", 100).actions[0].action
    )
    assert [(each.user, each.sender) for each in attempts(local)] == [
        ("ada", "ada"),
        ("ada", "boss"),
    ]
