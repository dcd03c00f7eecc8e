"""Giving a browser its session, and sending it on to the page that it wanted."""

import re
from typing import Annotated, TypeVar

from fastapi import Query, Request, Response

from referee.common.addresses import is_exposed
from referee.common.errors import Forbidden
from referee.contest.sign_in.reports import SESSION_SECONDS
from referee.web.address import needs_secure_cookie
from referee.web.prefix import prefix_of
from referee.web.session import COOKIE, read_cookie
from referee.web.site import site_of

AnyResponse = TypeVar("AnyResponse", bound=Response)
# The page to go on to, once logged in.
NextPage = Annotated[str, Query(alias="next")]

# A browser reads //host and /\host as another site.
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]{0,1000}")


def own_address(address: str) -> str:
    """Give back an address within the site. Any other becomes that of the front page."""
    return address if _OWN_ADDRESS.fullmatch(address) else "/"


def invitation_in(address: str) -> str | None:
    """Give the secret of the invitation whose page this is, if it is one."""
    return address.removeprefix("/join/") if address.startswith("/join/") else None


def require_safe_connection(request: Request) -> None:
    """Refuse a form from a page whose browser would drop the cookie, and show no reason."""
    if needs_secure_cookie(request) and is_exposed(request.headers.get("origin", "")):
        raise Forbidden(
            "This page came by plain HTTP, so others on the network could log in as you. Use the "
            "site's https:// address. If it has none, its organiser must set up TLS, or set "
            "ARENA_PUBLIC_URL."
        )


def with_session(request: Request, response: AnyResponse, secret: str) -> AnyResponse:
    """End the browser's last session, and give it this one. An empty secret gives it none."""
    site_of(request).service.for_session(read_cookie(request)).end_session()
    set_cookie(request, response, COOKIE, secret, SESSION_SECONDS if secret else 0)
    return response


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    # The path keeps it from being sent to the other sites of a shared host.
    path, is_secure = prefix_of(request) or "/", needs_secure_cookie(request)
    response.set_cookie(name, value, seconds, path=path, httponly=True, secure=is_secure)
