"""The application: its routes, its headers, and how a failure becomes a response."""

import logging
import time

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena_sdk import RulesError
from referee.common.bugs import describe_bug
from referee.common.errors import ArenaError, InputError, PlatformError, Unauthenticated
from referee.common.release import VERSION, VERSION_HEADER
from referee.common.text import printable
from referee.contest.core.route import API_PREFIX
from referee.web import (
    announcement_forms,
    api,
    bot_pages,
    console_pages,
    course_pages,
    entry_pages,
    final_pages,
    guide_pages,
    language_forms,
    marks_pages,
    monitoring,
    pages,
    presenter,
    roster_forms,
    tournament_forms,
    user_forms,
    worker_forms,
)
from referee.web.address import came_by_tls
from referee.web.error_pages import error_page
from referee.web.prefix import PrefixMiddleware, path_in_site
from referee.web.sign_in import account_pages, join_pages, link_pages, login_pages, university_pages
from referee.web.site import Site
from referee.web.standalone import STATIC

ROUTERS = [
    module.router
    for module in (
        course_pages, pages, bot_pages, entry_pages, guide_pages, presenter,
        login_pages, link_pages, university_pages, join_pages, account_pages,
        console_pages, roster_forms, user_forms, tournament_forms, final_pages, worker_forms,
        language_forms, marks_pages, announcement_forms,
        monitoring, api,
    )
]  # fmt: skip
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    VERSION_HEADER: VERSION,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # What a page holds depends on who asks, so no proxy may keep it.
    "Cache-Control": "private, no-cache",
}


class _Middleware:
    """Notes when and how a request came in, and adds our headers to its answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            # The time is taken before the request waits for a thread, since deadlines go by it.
            scheme = "https" if came_by_tls(scope) else scope["scheme"]
            scope = {**scope, "arrived": time.time(), "scheme": scheme}
        await self._app(scope, receive, send_with_headers)


def create_app(site: Site) -> FastAPI:
    # FastAPI's own documentation pages load scripts from another host.
    app = FastAPI(
        title="Arena 99",
        version=VERSION,
        openapi_url=f"{API_PREFIX}/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(monitoring.CountingMiddleware)
    app.add_middleware(PrefixMiddleware)
    app.add_middleware(_Middleware)
    for kind in (ArenaError, RulesError, HTTPException, RequestValidationError, OSError, Exception):
        app.add_exception_handler(kind, _refuse)
    return app


def _refuse(request: Request, raised: Exception) -> Response:
    error = _for_visitors(raised)
    if not path_in_site(request).startswith("/api/"):
        return error_page(request, error)
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else None
    return JSONResponse(
        error.to_json() | {"error": printable(str(error))}, error.http_status, headers
    )


def _for_visitors(error: Exception) -> ArenaError:
    """Turn any exception into an error that is safe to show."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return InputError(f"{first['loc'][-1]}: {first['msg']}.")
    if isinstance(error, RulesError):
        return InputError(str(error))
    if isinstance(error, HTTPException):
        refusal = ArenaError(f"{error.detail}.")
        refusal.http_status = error.status_code
        return refusal
    if isinstance(error, PlatformError | OSError):
        # The cause names the server's own files and hosts.
        logging.getLogger(__name__).error("%s", error)
        return PlatformError("The server has trouble with its storage. Try again soon.")
    if isinstance(error, ArenaError):
        return error
    return ArenaError(f"{describe_bug(error)} Tell the organiser.")
