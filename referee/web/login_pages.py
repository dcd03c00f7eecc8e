"""Logging in and out. Scripts post to these with no form token, so only the origin is checked."""

import re
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from referee.common.addresses import is_exposed
from referee.common.errors import ArenaError, Forbidden, TooLarge, Unauthenticated
from referee.common.limits import KB
from referee.web.address import needs_secure_cookie
from referee.web.forms import require_same_origin
from referee.web.prefix import prefix_of
from referee.web.render import redirect, render
from referee.web.request_body import BoundedRequest, at_most
from referee.web.session import COOKIE, ServiceForVisitor
from referee.web.site import site_of

_MAX_FORM = 4 * KB
# A browser reads //host and /\host as another site.
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]{0,1000}")
_PLAIN_HTTP = (
    "This page came by plain HTTP, so others on the network could read your token. Use the site's "
    "https:// address. If it has none, its organiser must set up TLS, or set ARENA_PUBLIC_URL."
)

router = APIRouter(include_in_schema=False)


def login_page(request: Request, then: str, problem: ArenaError | None = None) -> Response:
    return render(request, "login.html", problem, then=_own(then))


@router.get("/login")
def login_form(
    request: Request, _: ServiceForVisitor, then: Annotated[str, Query(alias="next")] = "/"
) -> Response:
    return login_page(request, then)


@router.post("/login")
async def log_in(request: Request) -> Response:
    require_same_origin(request)
    try:
        body = await BoundedRequest(request, at_most(_MAX_FORM, "That form"), "form").body()
    except TooLarge:
        raise Unauthenticated("That is too long to be a token.") from None
    fields = parse_qs(body.decode(errors="replace"))
    token, then = fields.get("token", [""])[0].strip(), fields.get("next", ["/"])[0]
    is_secure = needs_secure_cookie(request)
    if is_secure and is_exposed(request.headers.get("origin", "")):
        # The browser would drop the cookie, and show no reason.
        return login_page(request, then, Forbidden(_PLAIN_HTTP))
    try:
        await run_in_threadpool(site_of(request).service.for_token, token)
    except Unauthenticated as error:
        return login_page(request, then, error)
    response = redirect(_own(then))
    response.set_cookie(COOKIE, token, path=_cookie_path(request), httponly=True, secure=is_secure)
    return response


@router.post("/logout")
def log_out(request: Request) -> Response:
    require_same_origin(request)
    response = redirect("/")
    response.delete_cookie(COOKIE, path=_cookie_path(request))
    return response


def _cookie_path(request: Request) -> str:
    """Keep the token from being sent to the other sites of a shared host."""
    return prefix_of(request) or "/"


def _own(address: str) -> str:
    return address if _OWN_ADDRESS.fullmatch(address) else "/"
