"""Who is looking at a page, and at which tournament."""

import hmac
from collections.abc import AsyncIterator, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.security.utils import get_authorization_scheme_param

from referee.contest.core.access import Role
from referee.contest.tournaments.reports import Outline
from referee.service.local import LocalService
from referee.web.site import site_of

COOKIE = "arena_session"


@dataclass(frozen=True)
class Visit:
    request: Request
    service: LocalService
    tournament: Outline

    @property
    def name(self) -> str:
        return self.tournament.name


def read_cookie(request: Request, wanted: str = COOKIE) -> str | None:
    """Read the first cookie of a name, which has the longest path.

    A later one, which `request.cookies` would give, is from an arena further up on the same host.
    """
    pairs = (each.strip().partition("=") for each in request.headers.get("cookie", "").split(";"))
    return next((value for name, _, value in pairs if name == wanted), None)


def csrf_token(request: Request) -> str:
    """Derive the token that forms must carry from the cookie, which another site cannot read."""
    return hmac.new((read_cookie(request) or "").encode(), b"csrf", "sha256").hexdigest()


async def _turn(request: Request) -> AsyncIterator[None]:
    async with site_of(request).page_queue.turn() if request.method == "GET" else nullcontext():
        yield


def readers_router() -> APIRouter:
    """Make a router for the pages that a whole class loads at once. They wait in a queue."""
    return APIRouter(include_in_schema=False, dependencies=[Depends(_turn, scope="function")])


def service_for_bearer(request: Request) -> LocalService:
    """Give the service to the holder of the token in a request's header, or to nobody."""
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    site = site_of(request)
    with site.limits.trying(request, token):
        return site.service.for_token(token if token and scheme.lower() == "bearer" else None)


def _service(request: Request) -> LocalService:
    service = site_of(request).service.for_session(read_cookie(request))
    request.state.caller = service.caller
    return service.allowing_lag(True)


ServiceForVisitor = Annotated[LocalService, Depends(_service)]


def enter_course(request: Request, service: ServiceForVisitor, course: str) -> LocalService:
    """Give the visitor the rights that they have in a course, for the rest of the request."""
    service = service.within(course=course)
    request.state.caller = service.caller
    return service


def visit_to(
    request: Request, service: LocalService, tournament: str, who: Role = Role.ANYONE
) -> Visit:
    """Begin a visit to a tournament, in its course. Even an error's page then has its header."""
    service.caller.require_somewhere(who)
    service = service.within(tournament=tournament)
    request.state.caller = service.caller
    request.state.tournament = outline = service.outline(tournament)
    service.caller.require(who)
    return Visit(request, service, outline)


def _visit_by(who: Role) -> Callable[..., Visit]:
    def visit(request: Request, service: ServiceForVisitor, tournament: str) -> Visit:
        return visit_to(request, service, tournament, who)

    return visit


AnyVisit = Annotated[Visit, Depends(_visit_by(Role.ANYONE))]
StaffVisit = Annotated[Visit, Depends(_visit_by(Role.STAFF))]
OrganisersVisit = Annotated[Visit, Depends(_visit_by(Role.ORGANISER))]
ServiceInCourse = Annotated[LocalService, Depends(enter_course)]
