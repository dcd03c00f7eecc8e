"""Serving the site under a path, such as the /arena of https://cs.example.edu/arena.

Routes, templates and redirects all write addresses as if the site were at the root of its host,
such as /guide. The prefix is added here, on the way out, so that none of them can forget it.
"""

import re
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.web.site import site_of

# In a page's text every quotation mark is escaped, so only real attributes match.
_BEFORE_OWN_ADDRESS = re.compile(r"""(\s(?:href|src|action|formaction)=")(?=/(?!/))""")


def prefix_of(request: Request) -> str:
    """Return the path of ARENA_PUBLIC_URL, which is empty for a site at the root of its host."""
    return urlsplit(site_of(request).public_url or "").path


def path_in_site(request: Request) -> str:
    """Return the request's path without the prefix, whether or not a proxy has stripped it."""
    path, prefix = str(request.scope["path"]), prefix_of(request)
    if f"{path}/".startswith(f"{prefix}/"):
        return path.removeprefix(prefix) or "/"
    return path


def with_prefixed_links(html: str, request: Request) -> str:
    """Put the prefix before each address in a page that starts with one slash."""
    prefix = prefix_of(request)
    return _BEFORE_OWN_ADDRESS.sub(rf"\g<1>{prefix}", html) if prefix else html


class PrefixMiddleware:
    """Tells the router where the site's own paths start, and keeps redirects under the prefix."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        prefix = prefix_of(request)

        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if location := headers.get("location"):
                    headers["location"] = _public_location(location, request)
            await send(message)

        scope = {**scope, "root_path": prefix, "path": prefix + path_in_site(request)}
        await self._app(scope, receive, send_with_prefix)


def _public_location(location: str, request: Request) -> str:
    if location.startswith("/"):
        return prefix_of(request) + location
    # The router's own redirect, which drops a final slash, has the prefix. But it names the host
    # that the request came to, which behind a proxy may be an inner one.
    origin = f"{request.url.scheme}://{request.url.netloc}"
    return location.removeprefix(origin) if location.startswith(f"{origin}/") else location
