"""`arena worker`: stay joined to a hub for as long as this machine can run bots."""

import ssl
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from referee.cluster.join_file import read_join_file
from referee.cluster.membership import Destination, Membership, Refused
from referee.cluster.tls import dialling_context, knock
from referee.common import settings
from referee.common.addresses import Address
from referee.common.text import Notify, plural
from referee.play.match.pool import check_jobs
from referee.play.sandbox.providers import Providers
from referee.play.tasks.health import find_fault, try_sandbox
from referee.play.tasks.machine import Machine
from referee.play.tasks.stock import BotStock, NoCompiledEngine

# After this it exits. A new container may be the only way to reach a restarted Docker daemon.
REPAIR_SECONDS = 30
# How often it tries to join, and how often it then checks that the hub has not changed.
_RETRY_SECONDS, _POLL_SECONDS = 0.25, 1.0
_KNOCK_SECONDS = 5
# A hub takes a moment to learn of a new invitation.
_REFUSAL_SECONDS = 3


class Worker:
    def __init__(self, providers: Providers, jobs: int | None, notify: Notify) -> None:
        check_jobs(jobs)
        try_sandbox(providers)
        self._providers = providers
        self._jobs = jobs
        self._notify = notify
        self._last_complaint = ""

    def work(
        self, find: Callable[[], Destination | None], explain: Callable[[OSError], str]
    ) -> None:
        """Work for whichever hub `find` names, until SIGTERM or Ctrl-C.

        `explain` words a failure to reach the hub, or raises if it is no use to try again.
        """
        with suppress(KeyboardInterrupt):
            while True:
                if destination := find():
                    self._try(destination, lambda: find() == destination, explain)
                time.sleep(_RETRY_SECONDS)
        self._notify("Stopped. Its unfinished jobs go to other workers.")

    def _try(
        self,
        destination: Destination,
        is_wanted: Callable[[], bool],
        explain: Callable[[OSError], str],
    ) -> None:
        try:
            context = dialling_context(destination.identity, destination.hub_certificate)
            knock(destination.address, context, _KNOCK_SECONDS)
            self._serve(destination, is_wanted)
        except OSError as error:
            if (complaint := explain(error)) and complaint != self._last_complaint:
                self._last_complaint = complaint
                self._notify(complaint)

    def _serve(self, destination: Destination, is_wanted: Callable[[], bool]) -> None:
        member = Membership(destination)
        stock = BotStock(self._providers, member, member.image_group)
        with closing(Machine(stock, self._jobs, member.report, self._notify)) as machine:
            try:
                member.join(machine)
                machine.start()
                self._last_complaint = ""
                jobs = plural(machine.pool.jobs, "job")
                self._notify(
                    f"Worker {member.name} has {jobs}, for the hub at {destination.address}."
                )
                while not member.has_ended.wait(_POLL_SECONDS) and is_wanted():
                    # A container's health check looks at how old this is.
                    with suppress(OSError):
                        (settings.cache() / "worker-alive").touch()
            finally:
                member.leave()
        if isinstance(member.fault, NoCompiledEngine):
            raise member.fault
        if member.fault:
            self._notify(f"{member.fault} Waiting for it. The jobs go to other workers.")
            _wait_for_repair(stock)
        else:
            self._notify("The connection to the hub has ended.")


def describe_wait(address: Address, error: OSError) -> str:
    return f"Waiting for the hub at {address}: {error.strerror or 'It does not answer'}."


def _wait_for_repair(stock: BotStock) -> None:
    give_up = time.monotonic() + REPAIR_SECONDS
    while fault := find_fault(stock):
        if time.monotonic() > give_up:
            raise fault
        time.sleep(1)


def work_by_invitation(path: Path, providers: Providers, jobs: int | None, notify: Notify) -> None:
    """Work for the hub that a join file names."""
    file = read_join_file(path)
    address = Address.parse(file.address)
    destination = Destination(address, file.hub_certificate, file.identity, file.name)
    refused_since: float | None = None

    def explain(error: OSError) -> str:
        nonlocal refused_since
        if isinstance(error, ssl.SSLCertVerificationError):
            raise Refused(f"What answers at {address} is not the arena that made {path}.")
        if getattr(error, "reason", None) != "TLSV1_ALERT_UNKNOWN_CA":
            refused_since = None
            return describe_wait(address, error)
        refused_since = refused_since or time.monotonic()
        if time.monotonic() > refused_since + _REFUSAL_SECONDS:
            raise Refused(
                f"The hub at {address} refuses the certificate in {path}. Its invitation was "
                "revoked, or was never this arena's. Ask the organiser for a new file."
            )
        return ""

    Worker(providers, jobs, notify).work(lambda: destination, explain)
