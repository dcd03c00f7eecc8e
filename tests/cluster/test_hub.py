"""A real hub in this process: whom it lets in, and what it keeps."""

import socket
import ssl
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from referee.cluster.dask_setup import event_loop
from referee.cluster.hub import Hub
from referee.cluster.membership import Destination, Membership
from referee.cluster.tls import dialling_context, knock, new_identity
from referee.common.addresses import LOOPBACK, Address
from referee.common.bugs import Bug
from referee.common.errors import PlatformError
from referee.play.match.pool import Cancelled
from referee.play.tasks.executor import WorkerLost
from referee.play.tasks.messages import CancelTask, Finished, HostSize
from tests.support.command import wait_until

OWN, INVITED, STRANGER = (new_identity() for _ in range(3))


class Records:
    def archive(self, digest):
        if digest == "gone":
            raise PlatformError("It is missing.")
        return digest.encode() * 10**6


@pytest.fixture
def hub():
    hub = Hub(OWN, Records(), "group", print, lambda: None)
    hub.trust(frozenset([INVITED.certificate]))
    hub.address = Address(LOOPBACK, hub.local_port)
    yield hub
    hub.shut_down()


@pytest.fixture
def member(hub):
    """Its machine holds each task until that is cancelled."""
    member = Membership(Destination(hub.address, OWN.certificate, INVITED, "lab"))
    member.begun, cancelled = threading.Event(), threading.Event()

    def do(task, order):
        member.begun.set()
        cancelled.wait(30)
        member.report(Finished(task, Cancelled()))

    def signal(signal):
        if isinstance(signal, CancelTask):
            cancelled.set()

    member.join(SimpleNamespace(sizes=[HostSize(1, 1)], do=do, signal=signal))
    yield member
    cancelled.set()
    member.leave()


def outcome_of(running):
    wait_until(lambda: running.take() or running.is_over, seconds=15)
    return running.outcome()


def test_only_its_own_and_the_invited_certificates_are_let_in(hub):
    for known in (OWN, INVITED):
        knock(hub.address, dialling_context(known, OWN.certificate), 5)
    with pytest.raises(ssl.SSLError, match="UNKNOWN_CA"):
        knock(hub.address, dialling_context(STRANGER, OWN.certificate), 5)


def test_a_hub_that_listens_everywhere_has_its_workers_dial_the_hosts_name(hub, monkeypatch):
    listen = hub.scheduler.listen

    def listen_on_loopback(url, **options):
        return listen(url.replace("0.0.0.0", LOOPBACK), **options)

    monkeypatch.setattr(hub.scheduler, "listen", listen_on_loopback)

    host, port = hub.listen_at(Address("0.0.0.0", 0))

    assert host == socket.gethostname()
    knock(Address(LOOPBACK, port), dialling_context(INVITED, OWN.certificate), 5)


def test_a_caller_with_no_certificate_or_no_tls_is_told_nothing(hub):
    context = ssl.create_default_context(cadata=OWN.certificate)
    context.check_hostname = False
    context.verify_flags = ssl.VERIFY_DEFAULT
    with pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"):
        knock(hub.address, context, 5)
    answer = b""
    with socket.create_connection(hub.address, 5) as plain, suppress(ConnectionResetError):
        plain.sendall(b"GET / HTTP/1.0\r\n\r\n")
        answer = plain.recv(100)
    assert answer == b""


def test_an_invited_certificate_cannot_pass_for_the_hubs(hub):
    impostor = Hub(INVITED, Records(), "group", print, lambda: None)
    try:
        with pytest.raises(ssl.SSLCertVerificationError):
            knock(Address(LOOPBACK, impostor.local_port), dialling_context(OWN, OWN.certificate), 5)
    finally:
        impostor.shut_down()


def test_a_revoked_certificate_is_cut_off_and_cannot_resume_its_session(hub, member):
    context = dialling_context(INVITED, OWN.certificate)
    with context.wrap_socket(socket.create_connection(hub.address, 5)) as earlier:
        earlier.recv(1)
        session = earlier.session

    hub.trust(frozenset())

    assert member.has_ended.wait(10)
    wait_until(lambda: not hub.workers)
    link = socket.create_connection(hub.address, 5)
    with context.wrap_socket(link, session=session) as later, pytest.raises(ssl.SSLError):
        later.recv(1)


def test_closing_a_running_task_stops_it_on_the_worker(hub, member):
    running = hub.workers[0].start("an order")
    assert member.begun.wait(10)
    running.close()
    with pytest.raises(Cancelled):
        outcome_of(running)
    wait_until(lambda: not hub.scheduler.tasks)


@pytest.mark.parametrize(("says_goodbye", "ending"), [(True, Cancelled), (False, WorkerLost)])
def test_the_tasks_of_a_worker_that_has_gone_end_and_do_not_stay_with_dask(
    hub, member, says_goodbye, ending
):
    running = hub.workers[0].start("an order")
    assert member.begun.wait(10)
    if says_goodbye:
        member.leave()
    else:
        event_loop().call_soon_threadsafe(member._worker.batched_stream.abort)
    with pytest.raises(ending):
        outcome_of(running)
    wait_until(lambda: not hub.scheduler.tasks)


def test_a_worker_gets_a_bots_files_from_the_hub_or_the_reason_why_not(member):
    assert member.archive("0123456789" * 3) == b"0123456789" * 3 * 10**6
    with pytest.raises(PlatformError, match="It is missing"):
        member.archive("gone")


def test_a_task_that_fails_inside_dask_ends_as_a_bug(hub, member):
    member._worker.machine.do = None
    with pytest.raises(Bug, match="TypeError"):
        outcome_of(hub.workers[0].start("an order"))
