"""The site's address as its visitors see it, which may be that of a proxy with TLS."""

import re

from fastapi import Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.common.addresses import is_exposed
from referee.web.site import site_of

_SIGNS_OF_TLS = {
    "x-forwarded-proto": re.compile(r"https\b", re.IGNORECASE),
    "forwarded": re.compile(r'[^,]*\bproto="?https\b', re.IGNORECASE),
    "origin": re.compile(r"https:"),
}


class NoteTls:
    """Middleware that believes any sender who says that the request came by HTTPS.

    Someone who lies about that only makes their own cookie stricter.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if any(sign.match(headers.get(name, "")) for name, sign in _SIGNS_OF_TLS.items()):
                scope = {**scope, "scheme": "https"}
        await self._app(scope, receive, send)


def site_address(request: Request) -> str:
    return site_of(request).public_url or str(request.base_url).rstrip("/")


def is_plain_by_choice(request: Request) -> bool:
    """Whether the operator has said that the site is on plain HTTP to other machines."""
    return is_exposed(site_of(request).public_url or "")


def needs_secure_cookie(request: Request) -> bool:
    """Whether the cookie must be Secure. Only local HTTP, or the operator's choice, is exempt."""
    address = site_address(request)
    if request.url.scheme == "https" or address.startswith("https:"):
        return True
    return is_exposed(address) and not is_plain_by_choice(request)
