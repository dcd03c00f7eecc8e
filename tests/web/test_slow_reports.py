import threading

import pytest

from referee.web import slow_reports
from referee.web.slow_reports import SlowReports
from tests.support.command import wait_until


def test_a_report_is_made_once_and_again_only_when_it_is_old_and_out_of_date(monkeypatch):
    reports, may_finish, made = SlowReports(), threading.Event(), []

    def get(stamp):
        return reports.get("kind", "subject", stamp, lambda: make(stamp))

    def make(stamp):
        made.append(stamp)
        return may_finish.wait(30) and stamp

    assert (get("first"), get("second")) == (None, None)
    may_finish.set()
    assert wait_until(lambda: get("second")) == "first"
    monkeypatch.setattr(slow_reports, "_SHOWN_FOR_SECONDS", 0)
    assert get("first") == "first"
    wait_until(lambda: get("second") == "second")
    assert made == ["first", "second"]


def test_a_failure_reaches_the_reader():
    reports = SlowReports()
    with pytest.raises(ZeroDivisionError):
        wait_until(lambda: reports.get("kind", "subject", 0, lambda: 1 / 0))
