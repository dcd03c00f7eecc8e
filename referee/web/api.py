"""The JSON API. It takes a token only in a header, so no other site can act for a visitor."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request
from fastapi.responses import JSONResponse, Response, StreamingResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from referee.common.limits import DEFAULT_RECORD_ROWS, DEFAULT_REVIEW_GAMES
from referee.contest.dispatch.reports import Status
from referee.contest.people.reports import Identity
from referee.contest.results.reports import BotReport, GameFilter, Games, Logs, Standings
from referee.contest.submissions.reports import (
    OWNER_HEADER,
    PINS_HEADER,
    Attempts,
    SubmissionReport,
    Upload,
)
from referee.contest.tournaments.reports import Progress, TournamentReport, Tournaments
from referee.play.review.replay_json import replay_json
from referee.play.review.reports import StoredReview
from referee.service.local import LocalService
from referee.web.site import site_of
from referee.web.upload import take_upload

PREFIX = "/api/v1"
BINARY = {"schema": {"type": "string", "format": "binary"}}


class Error(BaseModel):
    error: str


def _service(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> LocalService:
    return site_of(request).service.for_token(bearer.credentials if bearer else None)


ServiceForCaller = Annotated[LocalService, Depends(_service)]


def new_router(route_class: type[APIRoute] = APIRoute) -> APIRouter:
    return APIRouter(
        prefix=PREFIX,
        responses={"4XX": {"model": Error}, "5XX": {"model": Error}},
        generate_unique_id_function=lambda route: route.name,
        route_class=route_class,
    )


router = new_router()


@router.get("/me")
def me(service: ServiceForCaller) -> Identity:
    """Whose token this is."""
    return service.identity()


@router.get("/status")
def status(service: ServiceForCaller) -> Status:
    return service.status()


@router.get("/tournaments")
def list_tournaments(service: ServiceForCaller) -> Tournaments:
    return service.tournaments()


@router.get("/tournaments/{tournament}")
def show_tournament(service: ServiceForCaller, tournament: str) -> TournamentReport:
    return service.tournament(tournament)


@router.get("/tournaments/{tournament}/standings")
def standings(service: ServiceForCaller, tournament: str) -> Standings:
    return service.standings(tournament)


@router.get("/tournaments/{tournament}/progress")
def progress(service: ServiceForCaller, tournament: str, bot: str | None = None) -> Progress:
    """Of the whole round robin, or of one bot's matches."""
    return service.progress(tournament, bot)


@router.get("/tournaments/{tournament}/games")
def list_games(
    service: ServiceForCaller, tournament: str, wanted: Annotated[GameFilter, Depends()]
) -> Games:
    """`costliest` needs a token."""
    return service.games(tournament, wanted)


@router.get(
    "/tournaments/{tournament}/export",
    response_class=Response,
    responses={200: {"content": {"application/x-ndjson": BINARY}}},
)
def export(service: ServiceForCaller, tournament: str) -> Response:
    """The tournament and then each replay, one JSON object a line. Needs a token."""
    return StreamingResponse(service.export(tournament), media_type="application/x-ndjson")


@router.get(
    "/tournaments/{tournament}/decisions",
    response_class=Response,
    responses={200: {"content": {"text/csv": BINARY}}},
)
def decisions(service: ServiceForCaller, tournament: str, bot: str | None = None) -> Response:
    """One row for each decision, with the notes of the caller's own bots. Needs a token."""
    return StreamingResponse(service.decisions(tournament, bot), media_type="text/csv")


@router.post(
    "/tournaments/{tournament}/submissions",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"application/zip": BINARY}}},
)
async def submit(
    request: Request,
    service: ServiceForCaller,
    tournament: str,
    upload: Annotated[Upload, Depends()],
) -> SubmissionReport:
    """The body is a zip of the bot's folder. Poll the submission until it is not `waiting`.

    An organiser may name a user as `owner`, to enter the bot for them. For a hand-in from a course
    system, `hand_in` is the SHA-256 of its files, and the arena chooses the bot's name.
    """
    return await take_upload(request, service, tournament, upload)


@router.get("/submissions")
def list_submissions(
    service: ServiceForCaller,
    tournament: str | None = None,
    user: str | None = None,
    limit: int = DEFAULT_RECORD_ROWS,
) -> Attempts:
    """The newest attempts: everyone's for an organiser, and otherwise the caller's team's."""
    return service.attempts(tournament, user, limit)


@router.get("/submissions/{id}")
def show_submission(service: ServiceForCaller, id: int) -> SubmissionReport:
    """For its sender, their team and organisers."""
    return service.submission(id)


@router.get("/tournaments/{tournament}/bots/{bot}")
def show_bot(service: ServiceForCaller, tournament: str, bot: str) -> BotReport:
    return service.bot(tournament, bot)


@router.delete("/tournaments/{tournament}/bots/{bot}", status_code=204)
def withdraw(service: ServiceForCaller, tournament: str, bot: str) -> None:
    """For its owner and organisers."""
    service.withdraw(tournament, bot)


@router.post("/tournaments/{tournament}/bots/{bot}/rollback")
def roll_back(service: ServiceForCaller, tournament: str, bot: str) -> SubmissionReport:
    """Enter NAME@VERSION again, or the version before. For its owner and organisers."""
    return service.roll_back(tournament, bot)


@router.get("/tournaments/{tournament}/bots/{bot}/logs")
def logs(
    service: ServiceForCaller, tournament: str, bot: str, limit: int = 10, after: int | None = None
) -> Logs:
    """Of NAME or NAME@VERSION. For its owner and organisers."""
    return service.logs(tournament, bot, limit, after)


@router.get("/tournaments/{tournament}/bots/{bot}/review")
def review(
    service: ServiceForCaller, tournament: str, bot: str, games: int = DEFAULT_REVIEW_GAMES
) -> StoredReview:
    """What the moves of NAME or NAME@VERSION cost in its games. For its owner and organisers."""
    return service.review(tournament, bot, games)


@router.get(
    "/bots/{bot}/source",
    response_class=Response,
    responses={200: {"content": {"application/zip": BINARY}}},
)
def source(service: ServiceForCaller, bot: str) -> Response:
    """Of NAME@VERSION, or the latest of NAME. For its owner and organisers."""
    archive, pins, owner = service.source(bot)
    headers = {PINS_HEADER: " ".join(pins), OWNER_HEADER: quote(owner or "")}
    return Response(archive, 200, headers, "application/zip")


@router.get("/games/{game}", response_model=dict[str, Any])
def replay(service: ServiceForCaller, game: str, seat: int | None = None) -> Response:
    """With `seat`, only what that seat saw. It has the `notes` of the caller's own bots."""
    return JSONResponse(replay_json(service.replay(game), seat, with_notes=True))
