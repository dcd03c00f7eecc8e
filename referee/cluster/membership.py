"""A worker's time with one hub: Dask's worker, and the machine that does its tasks."""

import asyncio
import ipaddress
import os
import pickle
import secrets
import socket
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import distributed

from referee.cluster import protocol
from referee.cluster.dask_setup import Contexts, WithoutHttp, in_loop, url_of
from referee.cluster.tls import Identity, dialling_context, listening_context
from referee.common.addresses import LOOPBACK, Address
from referee.common.errors import MachineFault, PlatformError
from referee.play.match.pool import Cancelled
from referee.play.tasks.machine import Machine
from referee.play.tasks.messages import Finished, Report

_CONNECT_SECONDS, _CLOSE_SECONDS = 10, 3
# Dask's scheduler keeps a count of each worker's threads. Our tasks take none of them for long.
_THREADS = 4


@dataclass(frozen=True)
class Destination:
    """A hub, and who a worker is to it."""

    address: Address
    hub_certificate: str
    identity: Identity
    # The name of the worker's invitation, if it has one.
    name: str | None = None


class Refused(PlatformError):
    """A hub's refusal of this worker, which trying again will not change."""


def process_name() -> str:
    return f"{socket.gethostname()}-{os.getpid()}"


class _Worker(WithoutHttp, distributed.Worker):
    machine: Machine


def do_task(task: int, order: bytes) -> None:
    """The function of every Dask task. The dispatcher decides how many run at once."""
    distributed.secede()
    worker = distributed.get_worker()
    assert isinstance(worker, _Worker)
    worker.machine.do(task, pickle.loads(order))


class Membership:
    """It has the methods of `Records`, and asks the hub for their answers.

    The constructor and `join` raise `OSError` if the hub does not answer.
    """

    def __init__(self, destination: Destination) -> None:
        self.name = destination.name or process_name()
        self.has_ended = threading.Event()
        # Why this machine cannot go on, if that is what ended it.
        self.fault: MachineFault | None = None
        self._url = url_of(destination.address)
        own, hub = destination.identity, destination.hub_certificate
        self._security = Contexts(listening_context(own, [hub]), dialling_context(own, hub))
        self._worker: _Worker | None = None
        answer = in_loop(asyncio.wait_for(self._greet(), _CONNECT_SECONDS)).result()
        if answer["versions"] != protocol.versions():
            raise Refused(
                f"The hub at {destination.address} has {answer['versions']}, and this worker has "
                f"{protocol.versions()}. Install the same versions on both."
            )
        self.image_group: str = answer["image_group"]

    def join(self, machine: Machine) -> None:
        try:
            in_loop(self._register(machine)).result()
        except RuntimeError as error:
            # Dask wraps whatever stopped its worker from starting.
            raise (error.__cause__ or error) from None

    def leave(self) -> None:
        """Say goodbye, so that the hub does not suspect this worker's jobs of killing it."""
        self.has_ended.set()
        with suppress(OSError):
            in_loop(asyncio.wait_for(self._close(), 2 * _CLOSE_SECONDS)).result()

    def report(self, report: Report) -> None:
        if isinstance(report, Finished) and isinstance(report.outcome, MachineFault):
            self.fault = report.outcome
            self.has_ended.set()
        elif self._worker:
            self._worker.log_event(protocol.REPORT, {"report": pickle.dumps(report)})

    def archive(self, digest: str) -> bytes:
        return bytes(self._ask(methodcaller("archive", digest)))

    def unused_digests(self, digests: set[str]) -> set[str]:
        return set(self._ask(methodcaller("unused_digests", digests)))

    def settle_engine_form(self, tournament_id: int, offered: str) -> str | None:
        form: str | None = self._ask(methodcaller("settle_engine_form", tournament_id, offered))
        return form

    def _ask(self, question: Callable[[Any], Any]) -> Any:
        assert self._worker
        call = getattr(self._worker.scheduler, protocol.ASK)
        asking = in_loop(call(question=pickle.dumps(question)))
        while not wait([asking], timeout=0.1).done:
            if self.has_ended.is_set():
                asking.cancel()
                raise Cancelled
        if asking.exception():
            raise Cancelled
        if isinstance(answer := pickle.loads(asking.result()), Exception):
            raise answer
        return answer

    async def _greet(self) -> Any:
        options = self._security.get_connection_args("worker")
        async with distributed.rpc(self._url, connection_args=options) as hub:
            greet = getattr(hub, protocol.GREET)
            return await greet(process=process_name(), versions=protocol.versions())

    async def _register(self, machine: Machine) -> None:
        about = {
            "versions": protocol.versions(),
            "name": self.name,
            "process": process_name(),
            "sizes": list(map(tuple, machine.sizes)),
        }
        label = _unique_address()
        self._worker = worker = _Worker(
            self._url,
            host=LOOPBACK,
            protocol="tls",
            name=label,
            contact_address=label,
            security=self._security,
            nthreads=_THREADS,
            memory_limit=0,
            death_timeout=_CONNECT_SECONDS,
            extensions={},
            startup_information={protocol.ABOUT: lambda _: about},
        )
        worker.machine = machine
        worker.stream_handlers[protocol.SIGNAL] = lambda signal: machine.signal(
            pickle.loads(signal)
        )
        await worker
        self._ending = asyncio.ensure_future(distributed.Worker.finished(worker))
        self._ending.add_done_callback(lambda _: self.has_ended.set())

    async def _close(self) -> None:
        if self._worker:
            self._worker.log_event(protocol.LEAVING, {})
            await self._worker.close(timeout=_CLOSE_SECONDS, executor_wait=False)


def _unique_address() -> str:
    """Make up an address, by which Dask tells workers apart. Nothing ever dials it.

    Each worker listens only on its own loopback, so two of them could have the same real one.
    """
    host = ipaddress.ip_address(LOOPBACK) + secrets.randbelow(2**23)
    return url_of(Address(str(host), 1 + secrets.randbelow(65535)))
