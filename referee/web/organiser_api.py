"""The routes of the JSON API that manage tournaments and users, and make backups."""

from collections.abc import Callable, Coroutine, Iterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from starlette.requests import ClientDisconnect
from starlette.types import Message

from referee import cache
from referee.accounts.reports import Token, Users
from referee.accounts.roster import MAX_ROWS
from referee.dispatch.reports import Retried
from referee.errors import InputError, TooLarge
from referee.limits import MB
from referee.tournament.options import TournamentOptions
from referee.tournament.reports import Progress, TournamentReport
from referee.web.api import BINARY, ServiceForCaller, new_router

MAX_BODY = 8 * MB
_SQLITE_FILE = "application/vnd.sqlite3"


class _BoundedRoute(APIRoute):
    """FastAPI reads a whole JSON body into memory before it looks at the token."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_bounded(request: Request) -> Response:
            body = await _read_body(request)

            async def receive() -> Message:
                return {"type": "http.request", "body": body}

            return await handle(Request(request.scope, receive))

        return handle_bounded


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise TooLarge(f"A request's JSON may have at most {MAX_BODY // MB} MB.")
    except ClientDisconnect:
        raise InputError("The request broke off. Send it again.") from None
    return bytes(body)


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewDeadline(_Body):
    deadline: AwareDatetime


class NewRun(_Body):
    games: int | None = Field(default=None, description="Raises the games per lineup to this.")


class NewPrecision(_Body):
    elo: float = Field(description="Each 95% interval is to be within plus or minus this.")
    cap: int | None = Field(default=None, description="The most games a lineup.")


class NewUser(_Body):
    name: str
    organiser: bool = False


class NewUsers(_Body):
    token_hashes: dict[str, Annotated[str, Field(pattern="^[0-9a-f]{64}$")]] = Field(
        max_length=MAX_ROWS, description="By name, the SHA-256 of each user's token, in hex."
    )


router = new_router(_BoundedRoute)


@router.post("/tournaments", status_code=201)
def create_tournament(service: ServiceForCaller, options: TournamentOptions) -> TournamentReport:
    return service.create_tournament(options)


@router.put("/tournaments/{tournament}/deadline")
def set_deadline(service: ServiceForCaller, tournament: str, body: NewDeadline) -> TournamentReport:
    return service.set_deadline(tournament, body.deadline)


@router.post("/tournaments/{tournament}/close")
def close_tournament(service: ServiceForCaller, tournament: str) -> TournamentReport:
    """Freeze the entries for good, and reveal the seed."""
    return service.close_tournament(tournament)


@router.put("/tournaments/{tournament}/precision")
def set_precision(
    service: ServiceForCaller, tournament: str, body: NewPrecision
) -> TournamentReport:
    """Play in rounds from now on. It has ended when the progress is no longer `settling`."""
    return service.set_precision(tournament, body.elo, body.cap)


@router.post("/tournaments/{tournament}/run", status_code=202)
def run(service: ServiceForCaller, tournament: str, body: NewRun | None = None) -> Progress:
    """Queue all the matches that the tournament lacks. Poll its progress to follow them."""
    return service.queue_run(tournament, body.games if body else None)


@router.post("/tournaments/{tournament}/retry")
def retry(service: ServiceForCaller, tournament: str) -> Retried:
    """Queue again the matches and submissions that were set aside."""
    return Retried(retried=service.retry(tournament))


@router.get("/users")
def list_users(service: ServiceForCaller, tournament: str | None = None) -> Users:
    """Each with their bots in `tournament`, or in any."""
    return service.users(tournament)


@router.post("/users", status_code=201)
def add_user(service: ServiceForCaller, body: NewUser) -> Token:
    return service.add_user(body.name, body.organiser)


@router.post("/users/import", status_code=204)
def import_users(service: ServiceForCaller, body: NewUsers) -> None:
    """Add all of these users or none. The client makes the tokens, so that none can be lost."""
    service.add_users(body.token_hashes)


@router.post("/users/{user}/token")
def reissue_token(service: ServiceForCaller, user: str) -> Token:
    """The old token stops working."""
    return service.reissue_token(user)


@router.delete("/users/{user}/token", status_code=204)
def revoke_token(service: ServiceForCaller, user: str) -> None:
    service.revoke_token(user)


def _scratch_file() -> Iterator[Path]:
    """Beside the database, since /tmp may be too small. It lasts until the response is sent."""
    with cache.scratch() as folder:
        (file := folder / "backup.db").touch()
        yield file


@router.get(
    "/backup", response_class=Response, responses={200: {"content": {_SQLITE_FILE: BINARY}}}
)
def backup(service: ServiceForCaller, file: Annotated[Path, Depends(_scratch_file)]) -> Response:
    """The whole arena as one SQLite file, with the secret seeds and everyone's code."""
    service.back_up(file)
    return FileResponse(file, media_type=_SQLITE_FILE)
