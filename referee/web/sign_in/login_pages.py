"""The page with every way to log in, logging in by a token, and logging out.

Scripts post to these with no form token, so only the origin is checked.
"""

from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from referee.common.errors import ArenaError, Forbidden, TooLarge, TooOften, Unauthenticated
from referee.web.forms import MAX_PUBLIC_FORM, require_same_origin
from referee.web.render import redirect, render
from referee.web.request_body import BoundedRequest, at_most
from referee.web.session import ServiceForVisitor
from referee.web.sign_in.cookies import NextPage, own_address, require_safe_connection, with_session
from referee.web.site import site_of

router = APIRouter(include_in_schema=False)


def login_page(request: Request, then: str, problem: ArenaError | None = None) -> Response:
    return render(request, "sign_in/login.html", problem, then=own_address(then))


@router.get("/login")
def login_form(request: Request, _: ServiceForVisitor, then: NextPage = "/") -> Response:
    return login_page(request, then)


@router.post("/login")
async def log_in(request: Request) -> Response:
    require_same_origin(request)
    try:
        body = await BoundedRequest(request, at_most(MAX_PUBLIC_FORM, "That form"), "form").body()
    except TooLarge:
        raise Unauthenticated("That is too long to be a token.") from None
    fields = parse_qs(body.decode(errors="replace"))
    token, then = fields.get("token", [""])[0].strip(), fields.get("next", ["/"])[0]
    return await run_in_threadpool(_by_token, request, token, then)


def _by_token(request: Request, token: str, then: str) -> Response:
    site = site_of(request)
    try:
        require_safe_connection(request)
        with site.limits.trying(request, token):
            secret = site.service.for_token(token).start_session("By a token")
    except (Unauthenticated, Forbidden, TooOften) as error:
        return login_page(request, then, error)
    return with_session(request, redirect(own_address(then)), secret)


@router.post("/logout")
def log_out(request: Request) -> Response:
    require_same_origin(request)
    return with_session(request, redirect("/"), "")
