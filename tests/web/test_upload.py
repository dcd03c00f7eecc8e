"""When an upload counts, and when it is on time."""

import socket
import time

import pytest

from referee.contest.store import submissions
from referee.contest.submissions import uploads
from tests.support.bots import greedy_copy
from tests.support.command import wait_until
from tests.support.uploads import finish_check

ZIP = greedy_copy("ace", "new").to_zip()


def begin(site, length=None):
    """Send all but the last byte."""
    link = socket.create_connection(("127.0.0.1", site.port), timeout=30)
    link.sendall(
        "POST /api/v1/tournaments/cup/submissions?name=ace HTTP/1.1\r\nHost: x\r\n"
        f"Authorization: Bearer {site.tokens['ada']}\r\n"
        f"Content-Length: {length or len(ZIP)}\r\n\r\n".encode()
        + ZIP[:-1]
    )
    return link


def finish(link):
    with link:
        link.sendall(ZIP[-1:])
        return link.recv(1000).split()[1].decode()


@pytest.fixture
def deadline_soon(local, clock, monkeypatch):
    """In 4 seconds by the clock, which the server goes by too."""
    for module in ("app", "upload"):
        monkeypatch.setattr(f"referee.web.{module}.time", clock)
    local.set_deadline("cup", clock.after(4))


def delay(step, seconds, clock, monkeypatch):
    original = getattr(uploads, step)

    def delayed(*given):
        clock.now += seconds
        return original(*given)

    monkeypatch.setattr(uploads, step, delayed)


def test_an_upload_that_breaks_off_counts_towards_the_rate(site, local):
    def count():
        with local.arena.database.read() as session:
            return len(submissions.times_since(session, 1, 0, refused=False))

    def break_one_off():
        with begin(site) as link:
            link.shutdown(socket.SHUT_WR)
            link.recv(1000)

    wait_until(lambda: break_one_off() or count() == 3)

    assert finish(begin(site)) == "429"
    assert (local.show_submission(1).state, local.status().submissions_waiting) == ("failed", 0)
    assert local.show_submission(1).reason == "The upload broke off. Send it again."


def test_a_huge_upload_is_refused_before_its_body_is_sent(site, local):
    with begin(site, length=10**10) as link:
        assert link.recv(100).startswith(b"HTTP/1.1 413")
    assert "100 MB" in local.list_submissions("cup", "ada", 1).submissions[0].reason


@pytest.mark.parametrize("step", ["allow_upload", "receive_upload"])
def test_it_is_on_time_however_long_the_server_keeps_it_waiting(
    site, local, deadline_soon, clock, monkeypatch, step
):
    delay(step, 60, clock, monkeypatch)

    assert finish(begin(site)) == "202"
    assert finish_check(local, 1).state == "accepted"


def test_it_is_late_if_its_last_byte_is_even_after_a_slow_start(
    site, local, deadline_soon, clock, monkeypatch
):
    delay("allow_upload", 1, clock, monkeypatch)
    link = begin(site)
    wait_until(lambda: local.list_submissions().submissions)
    # The server reads the clock once more, just after it has recorded the attempt.
    time.sleep(0.5)
    clock.now += 60

    assert finish(link) == "403"
    assert local.status().submissions_waiting == 0
