"""What every request shares."""

import asyncio
from dataclasses import dataclass, field

from fastapi import Request

from referee.core.access import Caller
from referee.core.arena import Arena
from referee.results.standings import Snapshots
from referee.service.local import LocalService


@dataclass
class Site:
    arena: Arena
    submissions_per_hour: int = 20
    install_from: str = "arena99"
    snapshots: Snapshots = field(default_factory=Snapshots)
    # The users who are sending an upload now.
    uploading: set[int | None] = field(default_factory=set)
    # An upload waits on disk, and only this many are unpacked in memory at once.
    unpacking: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))

    def service(self, caller: Caller) -> LocalService:
        return LocalService(self.arena, caller, self.snapshots)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
