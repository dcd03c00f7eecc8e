"""Checking rejected uploads again."""

import pytest

from referee.common.errors import Forbidden, InputError
from referee.play.bundle.pack import read_stored_zip
from tests.support.games import create
from tests.support.uploads import as_user, finish_check, upload


def reject(service, user, name, remark=""):
    return finish_check(service, upload(user, name, remark), "It was too slow.").id


def test_an_upload_that_was_on_time_stays_so_and_the_regrade_is_recorded(on_either, clock):
    create(on_either, "rival", deadline=clock.after(60))
    ada = as_user(on_either, "ada")
    id = reject(on_either, ada, "ace")
    (sent,) = on_either.list_submissions().submissions
    clock.now += 3600

    assert [each.id for each in on_either.regrade("cup").submissions] == [id]
    assert finish_check(on_either, id).is_entered

    (attempt,) = on_either.list_submissions().submissions
    assert (attempt.time, attempt.late, attempt.state) == (sent.time, False, "accepted")
    assert [(each.bot, each.late) for each in on_either.grades("cup").students] == [("ace", False)]
    assert on_either.list_actions().actions[-1].action == "Had 1 rejected upload checked again."
    assert on_either.regrade("cup").submissions == []


def test_it_takes_one_users_uploads_and_never_undoes_a_later_entry(local):
    create(local)
    ada, bob, cy = (as_user(local, name) for name in ("ada", "bob", "cy"))
    adas, bobs = reject(local, ada, "ace"), reject(local, bob, "bee")
    reject(local, cy, "cat")
    finish_check(local, upload(cy, "cow"))

    assert [each.id for each in local.regrade("cup", "bob").submissions] == [bobs]
    assert [each.id for each in local.regrade("cup").submissions] == [adas]


@pytest.mark.parametrize("order", [list, reversed])
def test_of_the_last_three_the_newest_that_passes_becomes_the_entry(local, order):
    create(local)
    ada = as_user(local, "ada")
    _, *kept = (reject(local, ada, "ace", f"try {n}") for n in range(4))

    assert sorted(each.id for each in local.regrade("cup").submissions) == kept
    for id in order(kept):
        finish_check(local, id, "It is broken." if id == kept[-1] else None)

    assert b"try 2" in read_stored_zip(ada.source("ace").archive, "ace").files["bot.py"].data


def test_it_says_whom_it_cannot_help_and_a_closed_tournament_refuses(local, clock):
    create(local, deadline=clock.after(60))
    ada = as_user(local, "ada")
    clock.now += 3600
    with pytest.raises(Forbidden):
        upload(ada, "late")

    report = local.regrade("cup")

    assert (report.submissions, report.must_send_again) == ([], ["ada"])
    local.close_tournament("cup")
    with pytest.raises(InputError, match="closed"):
        local.regrade("cup")
