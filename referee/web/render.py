"""Responses: pages from templates, redirects and downloads."""

import threading
from datetime import UTC, datetime
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arena_sdk import Card
from referee.common.errors import ArenaError
from referee.common.limits import MAX_LIMIT
from referee.common.text import (
    MAX_ANNOUNCEMENT,
    MAX_NAME,
    MAX_NOTE,
    MAX_TITLE,
    duration,
    plural,
    printable,
    some_names,
)
from referee.contest.core.access import ANONYMOUS
from referee.contest.results.reports import Meeting, Standings
from referee.contest.tournaments.reports import hidden_notice
from referee.play.replay.narrate import show_cards
from referee.web.markdown import description_html
from referee.web.prefix import path_in_site, with_prefixed_links
from referee.web.remedies import links_out
from referee.web.scale import Scale
from referee.web.session import csrf_token
from referee.web.site import site_of

_SHADES = 4
_SHARE_PER_SHADE = 0.04


def link(tournament: str, /, *parts: object, **query: object) -> str:
    path = "/t/" + "/".join(quote(str(part), safe="") for part in (tournament, *parts))
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def course_link(course: str, /, *parts: str) -> str:
    return "/".join(["/c", quote(course, safe=""), *parts])


def _shade(meeting: Meeting) -> str:
    """In 99 a few percent is a clear lead, so the steps are small."""
    steps = min(round(abs(meeting.share - 0.5) / _SHARE_PER_SHADE), _SHADES)
    return f"{'up' if meeting.share > 0.5 else 'down'}{steps}"


def _time_left(deadline: datetime) -> str:
    return f"in {duration(max((deadline - datetime.now(UTC)).total_seconds(), 0))}"


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(link=link, plural=plural, scale_of=Scale.of, some_names=some_names)
_templates.globals.update(MAX_NAME=MAX_NAME, MAX_NOTE=MAX_NOTE, MAX_TITLE=MAX_TITLE)
_templates.globals.update(MAX_LIMIT=MAX_LIMIT, hidden_notice=hidden_notice)
_templates.globals.update(MAX_ANNOUNCEMENT=MAX_ANNOUNCEMENT, course_link=course_link)
_templates.filters.update(
    card=lambda card: show_cards([Card.parse(card)]),
    markdown=description_html,
    number="{:,.10g}".format,
    percent="{:.1%}".format,
    points=lambda chance: f"{100 * chance:.1f}",
    printable=printable,
    shade=_shade,
    thousands="{:,}".format,
    time_left=_time_left,
)
_rendering_tables = threading.Lock()


def load_templates() -> None:
    """Compile them all now, so that no visitor waits for it."""
    for name in _templates.list_templates():
        _templates.get_template(name)


def render(
    request: Request, template: str, problem: ArenaError | None = None, /, **values: Any
) -> HTMLResponse:
    """Make a page. With a `problem`, it has that error's status, and marks its field."""
    visitor = getattr(request.state, "caller", ANONYMOUS)
    site, tournament = site_of(request), getattr(request.state, "tournament", None)
    common = {
        "request": request,
        "path_in_site": path_in_site(request),
        "visitor": visitor,
        "has_mail": bool(site.mailer),
        "has_university": bool(site.university),
        "tournament": tournament,
        "page": template,
        "csrf": csrf_token(request),
        "problem": problem,
        "links_out": links_out(problem, visitor, tournament and tournament.name) if problem else {},
    }
    page = with_prefixed_links(_templates.get_template(template).render(common | values), request)
    return HTMLResponse(page, problem.http_status if problem else HTTPStatus.OK)


def standings_tables(standings: Standings) -> Markup:
    """Render the standings' tables. That is most of the site's work, so equal ones are shared."""
    data = standings.model_dump_json()
    with _rendering_tables:
        return _standings_tables(data)


@lru_cache(maxsize=16)
def _standings_tables(data: str) -> Markup:
    standings = Standings.model_validate_json(data)
    met = {(meeting.bot, meeting.opponent): meeting for meeting in standings.head_to_head}
    template = _templates.get_template("standings_tables.html")
    return Markup(template.render(standings=standings, met=met))


def redirect(address: str) -> RedirectResponse:
    return RedirectResponse(address, HTTPStatus.SEE_OTHER)


def never_stored(response: HTMLResponse) -> HTMLResponse:
    """Keep a page that shows a secret out of the browser's cache and history."""
    response.headers["Cache-Control"] = "no-store"
    return response


def attachment(filename: str) -> dict[str, str]:
    """The headers of a download."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}
