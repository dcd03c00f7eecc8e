"""Logging in with the university's account: the way there, and the way back."""

import secrets
from urllib.parse import quote, unquote

from fastapi import APIRouter, Request, Response

from referee.common.errors import Forbidden, NotFound, TooOften
from referee.contest.sign_in.reports import LINK_MINUTES
from referee.web.address import site_address
from referee.web.openid import University, Unreachable
from referee.web.render import redirect
from referee.web.session import read_cookie
from referee.web.sign_in.cookies import (
    NextPage,
    invitation_in,
    own_address,
    set_cookie,
    with_session,
)
from referee.web.sign_in.login_pages import login_page
from referee.web.site import site_of
from referee.web.throttle import network_of

# It holds the attempt's secret, and the page to go on to.
_ATTEMPT_COOKIE = "arena_attempt"
CALLBACK = "/login/callback"

router = APIRouter(include_in_schema=False)


@router.get("/login/university")
def set_out(request: Request, then: NextPage = "/") -> Response:
    secret = secrets.token_hex()
    try:
        address = _university(request).address_to_ask_at(secret, site_address(request) + CALLBACK)
    except (Forbidden, Unreachable) as error:
        return login_page(request, then, error)
    response, attempt = redirect(address), f"{secret}:{quote(own_address(then), safe='')}"
    set_cookie(request, response, _ATTEMPT_COOKIE, attempt, 60 * LINK_MINUTES)
    return response


@router.get(CALLBACK)
def come_back(request: Request) -> Response:
    site, university = site_of(request), _university(request)
    secret, _, quoted = (read_cookie(request, _ATTEMPT_COOKIE) or "").partition(":")
    then = own_address(unquote(quoted))
    try:
        site.limits.starts.count(network_of(request))
        proof = university.proof_from(
            request.query_params, secret, site_address(request) + CALLBACK
        )
        session = site.service.sign_in(proof, "By the university's account", invitation_in(then))
        response: Response = with_session(request, redirect(then), session)
    except (Forbidden, TooOften, Unreachable) as error:
        response = login_page(request, then, error)
    set_cookie(request, response, _ATTEMPT_COOKIE, "", 0)
    return response


def _university(request: Request) -> University:
    if not (university := site_of(request).university):
        raise NotFound("This server takes no university's accounts. Log in another way.")
    return university
