"""When an upload counts, and when it is on time."""

import socket
import time
from datetime import UTC, datetime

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


def deadline_soon(local):
    deadline = int(time.time()) + 4
    local.set_deadline("cup", datetime.fromtimestamp(deadline, UTC))
    return lambda: wait_until(lambda: time.time() > deadline + 1.2)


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


@pytest.mark.parametrize("step", ["allow", "receive"])
def test_it_is_on_time_however_long_the_server_keeps_it_waiting(site, local, monkeypatch, step):
    wait_past_it, original = deadline_soon(local), getattr(uploads, step)
    monkeypatch.setattr(uploads, step, lambda *given: wait_past_it() and original(*given))

    assert finish(begin(site)) == "202"
    assert finish_check(local, 1).state == "accepted"


def test_it_is_late_if_its_last_byte_is_even_after_a_slow_start(site, local, monkeypatch):
    allow = uploads.allow
    monkeypatch.setattr(uploads, "allow", lambda *given: time.sleep(1) or allow(*given))
    wait_past_it, link = deadline_soon(local), begin(site)
    wait_past_it()

    assert finish(link) == "403"
    assert local.status().submissions_waiting == 0
