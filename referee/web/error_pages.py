"""The page for a request that was refused."""

import re
from http import HTTPStatus
from urllib.parse import quote

from fastapi import Request, Response

from referee.common.errors import ArenaError
from referee.web.address import is_own_host
from referee.web.prefix import path_in_site, prefix_of
from referee.web.render import render
from referee.web.sign_in.login_pages import login_page


def error_page(request: Request, error: ArenaError) -> Response:
    status, back = error.http_status, _page_before(request)
    if status == HTTPStatus.UNAUTHORIZED:
        here = quote(path_in_site(request)) if request.method == "GET" else back
        return login_page(request, here or "/", error)
    if status == HTTPStatus.CONFLICT and (form := getattr(request.state, "form", None)):
        return render(request, "confirm.html", error, form=form, back=back)
    title = HTTPStatus(status).phrase if request.method == "GET" else "That did not work"
    return render(request, "error.html", error, title=title, back=back)


def _page_before(request: Request) -> str | None:
    """Return the path, within the site, of the page that led here, if it is one of the site's."""
    pattern = rf"https?://([^/]+){re.escape(prefix_of(request))}/+([^?#\\]*)"
    found = re.match(pattern, request.headers.get("referer", ""))
    return f"/{found[2]}" if found and is_own_host(request, found[1]) else None
