"""Finding the hub and its workers, from the notice that the hub keeps in the database."""

import socket
from dataclasses import dataclass

from pydantic import TypeAdapter

from referee.cluster.tls import Identity, dialling_context, knock, new_identity
from referee.common.addresses import LOOPBACK, Address
from referee.contest.core.arena import Arena
from referee.contest.dispatch.reports import WorkerReport
from referee.contest.store import cluster
from referee.contest.store.tables import Cluster, HubNotice

# The form of a notice's `workers_json`.
WORKER_LIST = TypeAdapter(list[WorkerReport])
_KNOCK_SECONDS = 3


@dataclass(frozen=True)
class FoundHub:
    notice: HubNotice
    # The arena's own. Whoever has the database may use it.
    identity: Identity
    is_on_this_machine: bool

    @property
    def address(self) -> Address:
        if self.notice.address and not self.is_on_this_machine:
            return Address.parse(self.notice.address)
        return Address(LOOPBACK, self.notice.local_port)

    @property
    def workers(self) -> list[WorkerReport]:
        return WORKER_LIST.validate_json(self.notice.workers_json)

    def is_known_dead(self, timeout: float = _KNOCK_SECONDS) -> bool:
        """Try the hub if it is on this machine. From another, a firewall would look the same."""
        if not self.is_on_this_machine:
            return False
        try:
            knock(self.address, dialling_context(self.identity, self.identity.certificate), timeout)
        except OSError:
            return True
        return False


def find_hub(arena: Arena) -> FoundHub | None:
    if not arena.database.exists():
        return None
    with arena.database.read() as session:
        notice = cluster.hub(session)
        own = notice and cluster.find(session)
    if not notice or not own:
        return None
    # SQLite has only one machine, even if that has been renamed.
    is_here = notice.hostname == socket.gethostname() or not arena.database.is_postgres
    return FoundHub(notice, _identity_of(own), is_here)


def live_hub(arena: Arena) -> FoundHub | None:
    hub = find_hub(arena)
    return None if not hub or hub.is_known_dead() else hub


def live_workers(arena: Arena) -> list[WorkerReport]:
    hub = live_hub(arena)
    return hub.workers if hub else []


def own_identity(arena: Arena) -> Identity:
    """Read the arena's identity towards workers, and make it first if there is none."""
    with arena.database.write() as session:
        if not (own := cluster.find(session)):
            made = new_identity()
            own = Cluster(certificate=made.certificate, private_key=made.key)
            session.add(own)
    return _identity_of(own)


def _identity_of(own: Cluster) -> Identity:
    return Identity(own.certificate, own.private_key)
