"""The hub: Dask's scheduler, inside the dispatcher's process, with an executor for each worker."""

import asyncio
import pickle
import secrets
import socket
import ssl
from collections.abc import Callable, Collection
from typing import Any
from weakref import WeakKeyDictionary

import distributed
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import Comm
from distributed.diagnostics.plugin import SchedulerPlugin

from referee.cluster import protocol
from referee.cluster.dask_setup import Contexts, WithoutHttp, event_loop, in_loop, url_of
from referee.cluster.membership import do_task
from referee.cluster.tls import Identity, dialling_context, listening_context
from referee.common.addresses import LOOPBACK, Address
from referee.common.bugs import Bug
from referee.common.errors import ArenaError, PlatformError
from referee.common.text import Notify, plural
from referee.play.match.pool import Cancelled
from referee.play.tasks.executor import Executor, WorkerLost
from referee.play.tasks.messages import Finished, HostSize, Order, Signal
from referee.play.tasks.stock import Records

# Dask looks this often for workers that have been silent this long.
SILENCE_SECONDS = 10
_EVERY_INTERFACE = ("0.0.0.0", "::")


class DaskExecutor(Executor):
    """A worker. Each task is a Dask task that only this worker may run."""

    def __init__(self, hub: "Hub", address: str, about: dict[str, Any]) -> None:
        super().__init__([HostSize(*size) for size in about["sizes"]])
        self.name: str = about["name"]
        # An invitation's name does not say which machine this is.
        process = about["process"]
        self.label: str = self.name if self.name == process else f"{self.name} ({process})"
        self._hub = hub
        self._address = address
        self._watchers: set[asyncio.Task[None]] = set()

    def signal(self, signal: Signal) -> None:
        message = {"op": protocol.SIGNAL, "signal": pickle.dumps(signal)}
        event_loop().call_soon_threadsafe(self._send, message)

    def end_all(self, reason: type[Cancelled | WorkerLost]) -> None:
        """Dask would keep its tasks waiting for this worker, so they are taken away from Dask."""
        super().end_all(reason)
        for watcher in self._watchers:
            watcher.cancel()

    def _submit(self, task: int, order: Order) -> None:
        in_loop(self._run(task, pickle.dumps(order)))

    async def _run(self, task: int, order: bytes) -> None:
        if self not in self._hub.workers:
            return
        watcher = asyncio.current_task()
        assert watcher
        self._watchers.add(watcher)
        try:
            key, only_here = f"arena-{secrets.token_hex(16)}", [self._address]
            future = self._hub.client.submit(do_task, task, order, key=key, workers=only_here)
            try:
                # A task reports its own outcome. Fetching a result would mean dialling the worker.
                if error := await future.exception():
                    raise error
            finally:
                future.release()
        except Exception as error:
            self.note(Finished(task, Bug.of(error)))
        finally:
            self._watchers.remove(watcher)

    def _send(self, message: dict[str, Any]) -> None:
        if self in self._hub.workers:
            self._hub.scheduler.worker_send(self._address, message)


class _Scheduler(WithoutHttp, distributed.Scheduler):
    """It knows whose each connection is, so that those of a revoked certificate can be cut."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._trusted: set[bytes] = set()
        self._peers: WeakKeyDictionary[Comm, bytes] = WeakKeyDictionary()

    def handle_comm(self, comm: Any) -> Any:
        if not comm.closed():
            self._peers[comm] = comm.stream.socket.getpeercert(binary_form=True)
            if self._peers[comm] not in self._trusted:
                comm.abort()
        return super().handle_comm(comm)

    def trust_only(self, certificates: Collection[str]) -> None:
        self._trusted = set(map(ssl.PEM_cert_to_DER_cert, certificates))
        for comm, certificate in list(self._peers.items()):
            if certificate not in self._trusted:
                comm.abort()


class Hub(SchedulerPlugin):
    """It listens on a port of loopback, and at `address` too if one is given."""

    def __init__(
        self,
        identity: Identity,
        records: Records,
        image_group: str,
        notify: Notify,
        on_change: Callable[[], None],
    ) -> None:
        # Any thread may read this. `on_change` is called when it has changed.
        self.workers: tuple[DaskExecutor, ...] = ()
        self._identity = identity
        self._records = records
        self._image_group = image_group
        self._notify = notify
        self._on_change = on_change
        self._by_address: dict[str, DaskExecutor] = {}
        self._invited: frozenset[str] = frozenset()
        self._context = listening_context(identity, [identity.certificate])
        in_loop(self._start()).result()
        self.local_port: int = self.scheduler.port

    def listen_at(self, address: Address) -> Address:
        """Take workers from other machines too. Returns the address that they should dial."""
        host = socket.gethostname() if address.host in _EVERY_INTERFACE else address.host
        # Without a host of its own to name, Dask would aim a socket at a public one to find it.
        options = self.scheduler.security.get_listen_args("scheduler") | {"default_host": host}
        try:
            in_loop(self.scheduler.listen(url_of(address), **options)).result()
        except (OSError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "That is no host's name"
            raise PlatformError(
                f"Cannot listen on {address}: {reason}.", field="cluster_address"
            ) from None
        _, port = get_address_host_port(self.scheduler.listeners[-1].listen_address)
        return Address(host, port)

    def trust(self, invited: frozenset[str]) -> None:
        """Let in these certificates besides the arena's own, and cut off any other."""
        if invited != self._invited:
            trusted = [self._identity.certificate, *invited]
            event_loop().call_soon_threadsafe(self.scheduler.trust_only, trusted)
            self._context = listening_context(self._identity, trusted)
            self._invited = invited

    def shut_down(self) -> None:
        in_loop(self._stop()).result()

    # Dask calls these three.

    def add_worker(self, scheduler: distributed.Scheduler, worker: str) -> None:
        about = scheduler.workers[worker].extra.get(protocol.ABOUT, {})
        if about.get("versions") != protocol.versions():
            scheduler.close_worker(worker)
            return
        executor = self._by_address[worker] = DaskExecutor(self, worker, about)
        self._notify(f"Worker {executor.label} has joined, with {plural(executor.jobs, 'job')}.")
        self._publish()

    def remove_worker(self, scheduler: distributed.Scheduler, worker: str, **_: Any) -> None:
        self._remove(worker, WorkerLost, "was lost")

    def log_event(self, topic: str, msg: Any) -> None:
        if topic == protocol.LEAVING:
            self._remove(msg["worker"], Cancelled, "has left")
        elif topic == protocol.REPORT and (executor := self._by_address.get(msg["worker"])):
            executor.note(pickle.loads(msg["report"]))

    async def _start(self) -> None:
        own = self._identity
        doorway = listening_context(own, [own.certificate])
        # A context cannot forget a certificate, so each handshake is passed to the newest one.
        doorway.sni_callback = lambda link, *_: setattr(link, "context", self._context)
        security = Contexts(doorway, dialling_context(own, own.certificate))
        self.scheduler: Any = _Scheduler(
            host=LOOPBACK,
            protocol="tls",
            security=security,
            worker_ttl=SILENCE_SECONDS,
            plugins=[self],
            extensions={},
        )
        self.scheduler.handlers |= {protocol.GREET: self._greet, protocol.ASK: self._answer}
        self.scheduler.trust_only([own.certificate])
        await self.scheduler
        self.client = await distributed.Client(
            self.scheduler.address, security=security, asynchronous=True, set_as_default=False
        )

    async def _stop(self) -> None:
        executors, self._by_address = self._by_address.values(), {}
        self._publish()
        for executor in executors:
            executor.end_all(Cancelled)
        await self.client.close()
        # A frozen worker would not answer a goodbye.
        self.scheduler.trust_only([])
        await self.scheduler.close()

    def _greet(self, process: str, versions: str) -> dict[str, str]:
        """Answer a worker's first call, which holds no pickle."""
        if versions != protocol.versions():
            self._notify(f"Refused the worker {process}, which has {versions}.")
        return {"versions": protocol.versions(), "image_group": self._image_group}

    async def _answer(self, question: bytes) -> bytes:
        """Answer one of the questions of `Records`. The answer may be an error."""

        def answer() -> object:
            try:
                return pickle.loads(question)(self._records)
            except ArenaError as error:
                return error
            except Exception as error:
                return Bug.of(error)

        return pickle.dumps(await asyncio.to_thread(answer))

    def _remove(self, address: str, reason: type[Cancelled | WorkerLost], what: str) -> None:
        if executor := self._by_address.pop(address, None):
            self._publish()
            executor.end_all(reason)
            self._notify(f"Worker {executor.label} {what}. Its unfinished jobs go to others.")

    def _publish(self) -> None:
        self.workers = tuple(self._by_address.values())
        self._on_change()
