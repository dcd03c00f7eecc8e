"""The cache of ratings, which keeps pages from waiting for a fit."""

import threading

from referee.contest.results import snapshots
from tests.support.command import wait_until
from tests.support.games import create, enter, play_waiting


def test_in_a_large_field_a_page_waits_for_no_fit_and_soon_catches_up(local, monkeypatch):
    create(local, "a", "b")
    play_waiting(local)
    monkeypatch.setattr(snapshots, "_QUICK_FIT_MATCHES", -1)
    pages, take, may_fit = local.allowing_lag(True), snapshots.Snapshot.take, threading.Event()

    with local.ratings_kept_fresh():
        monkeypatch.setattr(
            snapshots.Snapshot, "take", lambda *given: may_fit.wait(30) and take(*given)
        )
        enter(local, "c")
        assert len(pages.standings("cup").bots) == 2
        assert not pages.standings("cup").progress.finished
        assert [version.active for version in pages.show_bot("cup", "c").versions] == [True]
        may_fit.set()
        wait_until(lambda: len(pages.standings("cup").bots) == 3)
        enter(local, "d")
        assert len(local.standings("cup").bots) == 4
