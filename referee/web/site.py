"""What every request shares."""

import asyncio
from dataclasses import dataclass, field

from fastapi import Request

from referee.common.limits import DEFAULT_SUBMISSIONS_PER_HOUR
from referee.service.local import LocalService
from referee.web.mailer import Mailer
from referee.web.metrics import Metrics
from referee.web.openid import University
from referee.web.page_queue import PageQueue
from referee.web.slow_reports import SlowReports
from referee.web.throttle import SignInLimits


@dataclass
class Site:
    # That of whoever started the server. A request gets its own, for its sender.
    service: LocalService
    submissions_per_hour: int = DEFAULT_SUBMISSIONS_PER_HOUR
    # What authors are told to install. By default, the wheel that the site serves.
    install_from: str | None = None
    # ARENA_PUBLIC_URL. Without it, the address is taken from each request.
    public_url: str | None = None
    # These two are None unless the operator has set them up.
    mailer: Mailer | None = None
    university: University | None = None
    limits: SignInLimits = field(default_factory=SignInLimits)
    metrics: Metrics = field(default_factory=Metrics)
    page_queue: PageQueue = field(default_factory=PageQueue)
    slow_reports: SlowReports = field(default_factory=SlowReports)
    # The users who are sending an upload now.
    uploading: set[int | None] = field(default_factory=set)
    # An upload waits on disk, and only this many are unpacked in memory at once.
    unpacking: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
