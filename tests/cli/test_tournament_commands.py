import pytest
from sqlalchemy import text

from referee.common.errors import Forbidden, Unauthenticated
from tests.support.uploads import finish_check, upload


def test_a_deadline_names_its_zone_and_is_refused_where_the_clocks_change(arena):
    create = "tournament", "create", "cup", "--deadline"
    refused = arena(*create, "2035-10-28 02:30 Europe/Berlin", status=2)
    assert "2035-10-28 02:30+02:00" in refused.stderr
    assert "2035-10-28 02:30+01:00" in refused.stderr

    assert (
        arena.json(*create, "2035-05-01 17:00 europe/berlin")["deadline"] == "2035-05-01T15:00:59Z"
    )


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
    past = arena.json("tournament", "extend", "cup", "2001-01-01 12:00 Asia/Tokyo", "--yes")
    assert (past["deadline"], past["deadline_offset"]) == ("2001-01-01T03:00:59Z", 9 * 3600)

    extended = arena.json("tournament", "extend", "cup", "2099-02-28+02:00")

    assert extended["deadline"] == "2099-02-28T21:59:59Z"
    assert finish_check(local, upload(local.for_token(token), "ace")).state == "accepted"
    arena("users", "revoke", "ada")
    with pytest.raises(Unauthenticated, match="revoked"):
        local.for_token(token)
    assert [entry.owner for entry in local.show_tournament("cup").entries] == ["ada"]


def test_a_deadline_that_has_passed_is_refused_with_the_way_to_set_it(arena):
    refusal = arena("tournament", "create", "cup", "--deadline", "2001-01-01", status=2).stderr
    assert "arena tournament extend NAME TIME" in " ".join(refusal.split())
