"""What a monitor reads: whether the server is alive, and its figures."""

from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.contest.core.access import Role
from referee.web.session import ServiceForVisitor, service_for_bearer
from referee.web.site import site_of

router = APIRouter(include_in_schema=False)


@router.get("/healthz")
def health(request: Request) -> Response:
    site_of(request).service.arena.database.ping()
    return PlainTextResponse("ok")


@router.get("/metrics")
def metrics(request: Request, visitors: ServiceForVisitor) -> Response:
    service = service_for_bearer(request) if "authorization" in request.headers else visitors
    service.caller.require_somewhere(Role.ORGANISER)
    return Response(site_of(request).metrics.text(service.status()), media_type=CONTENT_TYPE_LATEST)


class CountingMiddleware:
    """Counts and times each request under its route's pattern, such as /t/{tournament}."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status: int = HTTPStatus.INTERNAL_SERVER_ERROR.value

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = int(message.get("status", status))
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            if scope["type"] == "http":
                route = getattr(scope.get("route"), "path", "other")
                site_of(Request(scope)).metrics.count_request(route, status, scope["arrived"])
