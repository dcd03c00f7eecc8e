"""The page for a request that was refused."""

from http import HTTPStatus
from urllib.parse import quote, urlsplit

from fastapi import Request, Response

from referee.common.errors import ArenaError
from referee.web.login_pages import login_page
from referee.web.render import render


def error_page(request: Request, error: ArenaError) -> Response:
    status, back = error.http_status, _page_before(request)
    if status == HTTPStatus.UNAUTHORIZED:
        here = quote(request.scope["path"]) if request.method == "GET" else back
        return login_page(request, here or "/", error)
    if status == HTTPStatus.CONFLICT and (form := getattr(request.state, "form", None)):
        return render(request, "confirm.html", error, form=form, back=back)
    title = HTTPStatus(status).phrase if request.method == "GET" else "That did not work"
    return render(request, "error.html", error, title=title, back=back)


def _page_before(request: Request) -> str | None:
    referrer, site = request.headers.get("referer", ""), str(request.base_url)
    return "/" + urlsplit(referrer).path.lstrip("/\\") if referrer.startswith(site) else None
