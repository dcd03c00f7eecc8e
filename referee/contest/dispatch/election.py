"""Which one process is the hub, that the workers connect to and get their tasks from.

It is the server, if there is one. Otherwise `arena run` or one of the workers stands in. The hub
keeps a notice in the database, and steps down when another process has replaced that.
"""

from __future__ import annotations

import secrets
import socket
import threading
from collections import Counter
from contextlib import suppress
from enum import IntEnum, auto
from typing import TYPE_CHECKING

from referee.common.addresses import Address
from referee.common.errors import PlatformError
from referee.common.extras import require_extra
from referee.contest.core.arena import Arena
from referee.contest.dispatch.hub_notice import WORKER_LIST, FoundHub, find_hub, own_identity
from referee.contest.dispatch.reports import WorkerReport
from referee.contest.store import cluster
from referee.contest.store.tables import HubNotice

if TYPE_CHECKING:
    from referee.cluster.hub import Hub

# How often the hub looks at the database, and how often each of the others does.
_HUB_POLL_SECONDS, _STANDBY_POLL_SECONDS = 0.25, 1.0
# A hub that does not answer for this long is frozen.
_KNOCK_SECONDS = 15
_JOIN_SECONDS = 5.0


class Rank(IntEnum):
    """Who gives way to whom, from the lowest up."""

    WORKER = auto()
    RUN = auto()
    SERVER = auto()
    # A server or a run that takes workers from other machines.
    HAS_ADDRESS = auto()


class Election:
    """A thread that makes this process the hub whenever it should be, until it is closed."""

    def __init__(
        self, arena: Arena, rank: Rank, address: Address | None, *, runs_bots: bool
    ) -> None:
        require_extra("cluster")
        self._arena = arena
        self._rank = rank
        self._address = address
        self._runs_bots = runs_bots
        self._hub: Hub | None = None
        self._token = ""
        self._bug: Exception | None = None
        self._is_closed = False
        self._woken = threading.Event()
        found = find_hub(arena)
        self._identity = found.identity if found else own_identity(arena)
        self._first_token = found and found.notice.token
        # A server cannot tell whether a notice from another machine is out of date.
        if rank >= Rank.SERVER or self._may_replace(found):
            self._take_over(found, insist=rank >= Rank.SERVER)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def hub(self) -> Hub | None:
        """Give the hub, if this process is it. Raise whatever ended the thread."""
        if self._bug:
            raise self._bug
        return self._hub

    def close(self) -> None:
        self._is_closed = True
        self._woken.set()
        self._thread.join(_JOIN_SECONDS)

    def _run(self) -> None:
        try:
            while not self._is_closed:
                self._woken.clear()
                # The dispatcher reports an outage. The workers stay connected through it.
                with suppress(PlatformError, OSError):
                    self._step()
                self._woken.wait(_HUB_POLL_SECONDS if self._hub else _STANDBY_POLL_SECONDS)
            self._resign()
        except Exception as error:
            self._bug = error

    def _step(self) -> None:
        if self._hub:
            self._carry_on(self._hub)
            return
        found = find_hub(self._arena)
        if self._may_replace(found) and not self._is_closed:
            self._take_over(found, insist=False)

    def _may_replace(self, found: FoundHub | None) -> bool:
        if not found:
            return True
        if found.notice.rank < self._rank:
            if self._rank >= Rank.SERVER:
                return True
            # A run leaves alone the worker that was the hub already, and so its games in play.
            if found.is_on_this_machine and found.notice.token != self._first_token:
                return True
        return found.is_known_dead(_KNOCK_SECONDS)

    def _take_over(self, found: FoundHub | None, *, insist: bool) -> None:
        """Start a hub. Unless it may `insist`, give up if another process was quicker."""
        from referee.cluster.hub import Hub

        arena, token = self._arena, secrets.token_hex(16)
        hub = Hub(self._identity, arena, arena.stock.image_group, arena.notify, self._woken.set)
        try:
            with arena.database.read() as session:
                hub.trust(cluster.invited_certificates(session))
            address = self._address and str(hub.listen_at(self._address))
            notice = HubNotice(
                token=token,
                rank=self._rank,
                hostname=socket.gethostname(),
                local_port=hub.local_port,
                address=address,
                runs_bots=self._runs_bots,
            )
            if self._post(notice, found, insist=insist):
                self._hub, self._token = hub, token
                if address:
                    arena.notify(f"Taking workers at {address}.")
        finally:
            if not self._hub:
                hub.shut_down()

    def _post(self, notice: HubNotice, found: FoundHub | None, *, insist: bool) -> bool:
        with self._arena.database.write() as session:
            current = cluster.hub(session)
            if not insist and (current and current.token) != (found and found.notice.token):
                return False
            cluster.replace_hub(session, notice)
            if notice.address and (own := cluster.find(session)):
                own.address = notice.address
        return True

    def _carry_on(self, hub: Hub) -> None:
        """Keep the hub and its notice up to date, or step down if the notice has been replaced."""
        with self._arena.database.read() as session:
            notice, invited = cluster.hub(session), cluster.invited_certificates(session)
        if not notice or notice.token != self._token:
            self._step_down()
            return
        hub.trust(invited)
        if (listed := _workers_json(hub)) != notice.workers_json:
            with self._arena.database.write(shared_lock=True) as session:
                cluster.set_workers(session, self._token, listed)

    def _resign(self) -> None:
        # The notice goes first, since the process may end before the hub has shut down.
        if self._hub:
            with suppress(PlatformError), self._arena.database.write() as session:
                cluster.remove_hub(session, self._token)
            self._step_down()

    def _step_down(self) -> None:
        hub, self._hub = self._hub, None
        if hub:
            hub.shut_down()


def _workers_json(hub: Hub) -> str:
    workers = hub.workers
    # Several workers may have joined with one file.
    sharing = Counter(each.name for each in workers)
    reports = [
        WorkerReport(name=each.label if sharing[each.name] > 1 else each.name, jobs=each.jobs)
        for each in workers
    ]
    return WORKER_LIST.dump_json(sorted(reports, key=lambda each: each.name)).decode()
