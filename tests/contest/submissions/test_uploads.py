"""Several uploads of one bot, on both databases."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from referee.common.errors import Forbidden
from referee.contest.store.submissions import due_for_retry
from referee.contest.submissions import outcomes
from referee.contest.submissions.reports import Upload
from referee.contest.submissions.uploads import fail_cut_off
from tests.support.games import create
from tests.support.uploads import as_user, finish_check, set_aside, upload


@pytest.fixture
def ada(on_either):
    create(on_either, bots_per_user=2)
    return as_user(on_either, "ada")


def states(service, *ids):
    return [service.show_submission(id).state for id in ids]


def archives(service):
    with service.arena.database.read() as session:
        return session.execute(text("SELECT count(*) FROM archives")).scalar()


def test_a_newer_upload_that_passes_skips_the_same_bots_older_ones_only(ada):
    old, twin = upload(ada, "ace", "old"), upload(ada, "ace", "new")
    other, new = upload(ada, "other", "old"), upload(ada, "ACE", "new")

    finish_check(ada, new)

    assert states(ada, old, twin, other, new) == ["superseded", "unchanged", "waiting", "accepted"]
    assert "newer upload" in ada.show_submission(old).reason
    assert finish_check(ada, old).version == finish_check(ada, other).version == 1


def test_a_newer_upload_that_fails_leaves_the_older_one_to_be_checked(ada):
    old, new = upload(ada, "ace", "old"), upload(ada, "ace", "new")
    assert finish_check(ada, new, refusal="It crashed.").state == "rejected"
    assert finish_check(ada, old).state == "accepted"


def test_sending_the_present_entry_again_needs_no_check_and_skips_what_waits(ada):
    finish_check(ada, upload(ada, "ace", "good"))
    regretted, again = upload(ada, "ace", "bad"), upload(ada, "ace", "good")
    assert (states(ada, regretted, again), archives(ada)) == (["superseded", "unchanged"], 1)


def test_every_upload_that_was_set_aside_is_kept_and_retried(ada, on_either):
    first, second = upload(ada, "ace", "first"), upload(ada, "ace", "second")
    set_aside(ada, first)
    set_aside(ada, second)

    assert {each.submission for each in on_either.status().failed_submissions} == {first, second}
    assert (ada.status().failed_submissions, archives(ada)) == ([], 2)
    assert on_either.retry("cup").retried == 2
    assert (finish_check(ada, second).state, states(ada, first)) == ("accepted", ["superseded"])


def test_a_retry_never_replaces_a_newer_entry(ada, on_either):
    set_aside(ada, upload(ada, "ace", "old"))
    finish_check(ada, upload(ada, "ace", "new"))
    assert (on_either.retry("cup").retried, archives(ada)) == (0, 1)


def test_after_the_deadline_only_a_retry_or_an_organiser_enters_a_bot(ada, on_either, monkeypatch):
    deadline = datetime.now(UTC) + timedelta(hours=1)
    on_either.set_deadline("cup", deadline)
    on_time = upload(ada, "ace", "on time")
    set_aside(ada, on_time)
    monkeypatch.setattr(time, "time", lambda: deadline.timestamp() + 60)

    on_either.retry("cup")
    boss = on_either.for_token(on_either.add_user("boss", organiser=True).token)
    for_ada = upload(boss, "late", "late", owner="ada")

    assert [finish_check(ada, id).state for id in (on_time, for_ada)] == ["accepted", "accepted"]
    with pytest.raises(Forbidden, match="deadline"):
        upload(ada, "ace", "too late")


@pytest.mark.parametrize(("age", "pause"), [(0, 20), (100, 100), (86_400, 900)])
def test_the_pause_after_an_index_failure_grows_from_20_s_to_15_minutes(local, clock, age, pause):
    create(local)
    id = upload(as_user(local, "ada"), "ace")
    clock.now += age
    with local.arena.database.write() as session:
        outcomes.set_aside(session, id, "The index is down.", retries=True)
        assert not due_for_retry(session, clock.now + pause - 1)
        assert [each.id for each in due_for_retry(session, clock.now + pause)] == [id]


def test_an_upload_is_receiving_until_it_is_whole_and_fails_if_a_crash_cut_it_off(ada, clock):
    def begin():
        return ada.allow_upload("cup", Upload("ace"), None, clock.now).submission_id

    cut_off = begin()
    clock.now += 301
    coming = begin()
    assert states(ada, cut_off, coming) == ["receiving", "receiving"]

    fail_cut_off(ada.arena)

    assert states(ada, cut_off, coming) == ["failed", "receiving"]
