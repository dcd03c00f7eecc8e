"""The pages. They change nothing in the arena, so a cookie is enough to say who is looking."""

import shlex
from http import HTTPStatus
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Request
from fastapi.responses import RedirectResponse, Response
from starlette.concurrency import run_in_threadpool

from referee.errors import Forbidden, Unauthenticated
from referee.limits import Limits
from referee.replay.narrate import describe_cards, describe_rules
from referee.replay.replay import parse_rules
from referee.results.replay_json import replay_json
from referee.results.reports import GameFilter
from referee.service.local import LocalService
from referee.web.render import render
from referee.web.site import site_of

_COOKIE = "arena_token"
_MAX_FORM = 1000
_PAGE = 25

router = APIRouter(include_in_schema=False)


def _service(request: Request) -> LocalService:
    site = site_of(request)
    try:
        service = site.service.for_token(request.cookies.get(_COOKIE))
    except Unauthenticated:
        service = site.service.for_token(None)
    request.state.caller = service.caller
    return service


ServiceForCaller = Annotated[LocalService, Depends(_service)]


def error_page(request: Request, status: int, message: str) -> Response:
    if status == HTTPStatus.UNAUTHORIZED:
        return render(request, "login.html", status, problem=message)
    return render(request, "error.html", status, title=HTTPStatus(status).phrase, message=message)


@router.get("/")
def tournaments(request: Request, service: ServiceForCaller) -> Response:
    return render(request, "tournaments.html", tournaments=service.tournaments().tournaments)


@router.get("/t/{tournament}")
def standings(request: Request, service: ServiceForCaller, tournament: str) -> Response:
    report = service.standings(tournament)
    met = {(meeting.bot, meeting.opponent): meeting for meeting in report.head_to_head}
    return render(
        request, "standings.html", tournament=report.tournament, standings=report, met=met
    )


@router.get("/t/{tournament}/rules")
def rules(request: Request, service: ServiceForCaller, tournament: str) -> Response:
    report = service.tournament(tournament)
    ruleset = parse_rules(report.rules)
    return render(
        request,
        "rules.html",
        tournament=report.name,
        report=report,
        sentences=describe_rules(ruleset),
        cards=describe_cards(ruleset),
        limits=Limits.from_json(report.limits).describe(),
    )


@router.get("/t/{tournament}/enter")
def enter(request: Request, service: ServiceForCaller, tournament: str) -> Response:
    report = service.tournament(tournament)
    words = {
        "package": site_of(request).install_from,
        "url": str(request.base_url).rstrip("/"),
        "name": report.name,
    }
    quoted = {key: shlex.quote(word) for key, word in words.items()}
    return render(request, "enter.html", tournament=report.name, report=report, **quoted)


@router.get("/t/{tournament}/games")
def games(
    request: Request,
    service: ServiceForCaller,
    tournament: str,
    faults: bool = False,
    after: str | None = None,
) -> Response:
    wanted = GameFilter(faults=faults, limit=_PAGE, after=after)
    found = service.games(tournament, wanted)
    return render(request, "games.html", tournament=found.tournament, games=found, wanted=wanted)


@router.get("/t/{tournament}/bots/{name}")
def bot(
    request: Request,
    service: ServiceForCaller,
    tournament: str,
    name: str,
    version: int | None = None,
    lost: bool = False,
    faults: bool = False,
    after: str | None = None,
) -> Response:
    report = service.bot(tournament, name)
    spec = name if version is None else f"{name}@{version}"
    wanted = GameFilter(spec, lost, faults, _PAGE, after)
    return render(
        request,
        "bot.html",
        tournament=report.tournament,
        bot=report,
        games=service.games(tournament, wanted),
        wanted=wanted,
        version=version,
    )


@router.get("/t/{tournament}/bots/{name}/logs")
def logs(
    request: Request,
    service: ServiceForCaller,
    tournament: str,
    name: str,
    after: int | None = None,
) -> Response:
    report = service.logs(tournament, name, 5, after)
    return render(request, "logs.html", tournament=report.tournament, logs=report)


@router.get("/games/{game}")
def replay(
    request: Request, service: ServiceForCaller, game: str, seat: int | None = None
) -> Response:
    found = service.replay(game)
    return render(
        request, "replay.html", tournament=found.tournament, replay=replay_json(found, seat)
    )


@router.get("/status")
def status(request: Request, service: ServiceForCaller) -> Response:
    return render(request, "status.html", report=service.status())


@router.get("/login")
def login_form(request: Request, service: ServiceForCaller) -> Response:
    return render(request, "login.html")


@router.post("/login")
async def log_in(request: Request) -> Response:
    _require_own_form(request)
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MAX_FORM:
            raise Unauthenticated("That is too long to be a token.")
    token = parse_qs(body.decode(errors="replace")).get("token", [""])[0].strip()
    await run_in_threadpool(site_of(request).service.for_token, token)
    response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    response.set_cookie(_COOKIE, token, httponly=True, secure=request.url.scheme == "https")
    return response


@router.post("/logout")
def log_out(request: Request) -> Response:
    _require_own_form(request)
    response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    response.delete_cookie(_COOKIE)
    return response


def _require_own_form(request: Request) -> None:
    if request.headers.get("sec-fetch-site") == "cross-site":
        raise Forbidden("That form was sent from another site.")
