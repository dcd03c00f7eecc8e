"""The site's address as its visitors see it, which may be that of a proxy with TLS."""

import re
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import Headers
from starlette.types import Scope

from referee.common.addresses import is_exposed
from referee.web.site import site_of

_SIGNS_OF_TLS = {
    "x-forwarded-proto": re.compile(r"https\b", re.IGNORECASE),
    "forwarded": re.compile(r'[^,]*\bproto="?https\b', re.IGNORECASE),
    "origin": re.compile(r"https:"),
}


def came_by_tls(scope: Scope) -> bool:
    """Believe any sender who says so. Someone who lies only makes their own cookie stricter."""
    headers = Headers(scope=scope)
    return any(sign.match(headers.get(name, "")) for name, sign in _SIGNS_OF_TLS.items())


def site_address(request: Request) -> str:
    return site_of(request).public_url or str(request.base_url).rstrip("/")


def is_own_host(request: Request, host: str) -> bool:
    """Say whether a host, with its port, is the site's. A proxy may not pass on the public one."""
    return host in (request.url.netloc, urlsplit(site_address(request)).netloc.lower())


def is_plain_by_choice(request: Request) -> bool:
    """Whether the operator has said that the site is on plain HTTP to other machines."""
    return is_exposed(site_of(request).public_url or "")


def needs_secure_cookie(request: Request) -> bool:
    """Whether the cookie must be Secure. Only local HTTP, or the operator's choice, is exempt."""
    address = site_address(request)
    if request.url.scheme == "https" or address.startswith("https:"):
        return True
    return is_exposed(address) and not is_plain_by_choice(request)
