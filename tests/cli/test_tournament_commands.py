from datetime import datetime

import pytest
from sqlalchemy import text

from referee.cli.tournament_flags import read_deadline
from referee.common.errors import Forbidden, InputError, Unauthenticated
from tests.support.uploads import finish_check, upload


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-07-01+02:00", "2027-07-01 23:59:59+02:00"),
        ("2027-07-01 +0200", "2027-07-01 23:59:59+02:00"),
        ("2027-07-01-05:00", "2027-07-01 23:59:59-05:00"),
        ("20270701+02", "2027-07-01 23:59:59+02:00"),
        ("2027-07-01Z", "2027-07-01 23:59:59+00:00"),
        ("2027-07-01 utc", "2027-07-01 23:59:59+00:00"),
        ("2027-07-01", "2027-07-01 23:59:59"),
        ("2027-07-01 02:00", "2027-07-01 02:00"),
        ("2027-07-01-17:00", "2027-07-01 17:00"),
        ("2027-07-01T17:00+02:00", "2027-07-01 17:00+02:00"),
        ("2027-07-01 17:00 GMT", "2027-07-01 17:00+00:00"),
    ],
)
def test_a_day_with_no_time_ends_at_midnight_in_its_zone(typed, meant):
    assert read_deadline(typed) == datetime.fromisoformat(meant).astimezone()


@pytest.mark.parametrize("typed", ["", "2027-02-30+02:00", "2027-07-01+2", "tomorrow"])
def test_an_unreadable_deadline_is_refused(typed):
    with pytest.raises(InputError, match="Cannot read the deadline"):
        read_deadline(typed)


def test_a_copy_keeps_every_setting_that_is_not_given(arena):
    options = ["--bots-per-user", 3, "--seats", 4, "--games", 7, "--rules", "family", "--cpus", 2]
    original = arena.json("tournament", "create", "cup", *options)

    copy = arena.json("tournament", "create", "final", "--from", "cup")
    changed = arena.json("tournament", "create", "other", "--from", "cup", "--bots-per-user", 1)

    assert {key for key in copy if copy[key] != original[key]} == {"name", "seed_hash"}
    assert changed["bots_per_user"] == 1


def test_extend_lets_a_user_in_after_the_first_deadline_and_revoke_shuts_them_out(arena, local):
    arena("tournament", "create", "cup", "--deadline", "2099-01-31+02:00")
    token = local.add_user("ada").token
    with local.arena.database.write() as session:
        session.execute(text("UPDATE tournaments SET deadline = 1"))
    with pytest.raises(Forbidden, match="deadline"):
        upload(local.for_token(token), "ace")
    assert "already passed" in arena("tournament", "extend", "cup", "2001-01-01", status=2).stderr

    extended = arena.json("tournament", "extend", "cup", "2099-02-28+02:00")

    assert extended["deadline"] == "2099-02-28T21:59:59Z"
    assert finish_check(local, upload(local.for_token(token), "ace")).state == "accepted"
    arena("users", "revoke", "ada")
    with pytest.raises(Unauthenticated, match="revoked"):
        local.for_token(token)
    assert [entry.owner for entry in local.show_tournament("cup").entries] == ["ada"]
