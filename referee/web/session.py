"""Who is looking at a page, and at which tournament."""

import hmac
from collections.abc import AsyncIterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request

from referee.common.errors import Unauthenticated
from referee.contest.core.access import Role
from referee.contest.tournaments.reports import Outline
from referee.service.local import LocalService
from referee.web.site import site_of

COOKIE = "arena_token"


@dataclass(frozen=True)
class Visit:
    request: Request
    service: LocalService
    tournament: Outline

    @property
    def name(self) -> str:
        return self.tournament.name


def _token(request: Request) -> str | None:
    """Read the token from the first cookie of its name, which has the longest path.

    A later one, which `request.cookies` would give, is from an arena further up on the same host.
    """
    pairs = (each.strip().partition("=") for each in request.headers.get("cookie", "").split(";"))
    return next((value for name, _, value in pairs if name == COOKIE), None)


def csrf_token(request: Request) -> str:
    """Derive the token that forms must carry from the cookie, which another site cannot read."""
    return hmac.new((_token(request) or "").encode(), b"csrf", "sha256").hexdigest()


async def _turn(request: Request) -> AsyncIterator[None]:
    async with site_of(request).page_queue.turn() if request.method == "GET" else nullcontext():
        yield


def readers_router() -> APIRouter:
    """Make a router for the pages that a whole class loads at once. They wait in a queue."""
    return APIRouter(include_in_schema=False, dependencies=[Depends(_turn, scope="function")])


def _service(request: Request) -> LocalService:
    """A token that no longer works is as good as none."""
    site = site_of(request)
    try:
        service = site.service.for_token(_token(request))
    except Unauthenticated:
        service = site.service.for_token(None)
    request.state.caller = service.caller
    return service.allowing_lag(True)


ServiceForVisitor = Annotated[LocalService, Depends(_service)]


def visit_to(request: Request, service: ServiceForVisitor, tournament: str) -> Visit:
    """Begin a visit to a tournament. Any page then has its header, even an error's page."""
    request.state.tournament = outline = service.outline(tournament)
    return Visit(request, service, outline)


def _organisers_visit(request: Request, service: ServiceForVisitor, tournament: str) -> Visit:
    service.caller.require(Role.ORGANISER)
    return visit_to(request, service, tournament)


AnyVisit = Annotated[Visit, Depends(visit_to)]
OrganisersVisit = Annotated[Visit, Depends(_organisers_visit)]
