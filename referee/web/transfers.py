"""The API's endpoints that are written by hand, because they take or give more than a report."""

from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse

from referee.contest.submissions.reports import OWNER_HEADER, PINS_HEADER, SubmissionReport, Upload
from referee.play.review.replay_json import replay_json
from referee.service.calls import route_of
from referee.service.interface import Service
from referee.service.local import LocalService
from referee.web.scratch import ScratchFolder
from referee.web.upload import take_upload

BINARY = {"schema": {"type": "string", "format": "binary"}}
ZIP_AS_BODY = {"requestBody": {"required": True, "content": {"application/zip": BINARY}}}


async def _service(request: Request) -> LocalService:
    service: LocalService = request.state.service
    return service


ServiceForCaller = Annotated[LocalService, Depends(_service)]


async def submit(
    request: Request,
    service: ServiceForCaller,
    tournament: str,
    upload: Annotated[Upload, Depends()],
) -> SubmissionReport:
    return await take_upload(request, service, tournament, upload)


def source(service: ServiceForCaller, bot: str, tournament: str | None = None) -> Response:
    archive, pins, owner = service.source(bot, tournament)
    headers = {PINS_HEADER: " ".join(pins), OWNER_HEADER: quote(owner or "")}
    return Response(archive, 200, headers, route_of(Service.source).media_type)


def replay(
    service: ServiceForCaller,
    game: str,
    seat: Annotated[int | None, Query(description="Gives only what this seat saw.")] = None,
) -> JSONResponse:
    return JSONResponse(replay_json(service.replay(game), seat, with_notes=True))


def backup(service: ServiceForCaller, folder: ScratchFolder) -> Response:
    (file := folder / "backup.db").touch()
    service.backup(file)
    return FileResponse(file, media_type=route_of(Service.backup).media_type)


# By the name of the operation.
ENDPOINTS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (submit, source, replay, backup)
}
