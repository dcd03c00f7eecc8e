"""The routes of the JSON API that manage tournaments, read their records, and make backups."""

from typing import Annotated

from fastapi import Depends, Response
from fastapi.responses import FileResponse
from pydantic import AwareDatetime, Field

from referee.common.limits import DEFAULT_RECORD_ROWS, MB
from referee.common.settings import DEFAULT_FINAL
from referee.contest.core.reports import Actions
from referee.contest.dispatch.reports import Retried
from referee.contest.grades.reports import Grades
from referee.contest.integrity.reports import Integrity
from referee.contest.submissions.reports import SubmissionReport, Upload
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from referee.contest.tournaments.reports import DeletedTournament, Progress, TournamentReport
from referee.web.api import BINARY, ServiceForCaller
from referee.web.json_body import Body, Confirm, bounded_router
from referee.web.scratch import ScratchFolder

_SQLITE_FILE = "application/vnd.sqlite3"


class NewDeadline(Body):
    deadline: AwareDatetime
    user: str | None = Field(default=None, description="Makes it an extension, for this user only.")


class Reopening(Body):
    deadline: AwareDatetime | None = None


class Rejection(Body):
    reason: str


class NewFinal(Body):
    name: str = DEFAULT_FINAL
    precision: float | None = Field(default=None, description="In Elo. For a new final, 10.")


class NewRun(Body):
    games: int | None = Field(default=None, description="Raises the games per lineup to this.")


class NewPrecision(Body):
    elo: float = Field(description="Each 95% interval is to be within plus or minus this.")
    cap: int | None = Field(default=None, description="The most games a lineup.")


router = bounded_router(max_size=8 * MB)


@router.post("/tournaments", status_code=201)
def create_tournament(service: ServiceForCaller, options: TournamentOptions) -> TournamentReport:
    return service.create_tournament(options)


@router.put("/tournaments/{tournament}/deadline")
def set_deadline(service: ServiceForCaller, tournament: str, body: NewDeadline) -> TournamentReport:
    return service.set_deadline(tournament, body.deadline, body.user)


@router.patch("/tournaments/{tournament}")
def edit_tournament(
    service: ServiceForCaller, tournament: str, changes: TournamentChanges, confirm: Confirm = False
) -> TournamentReport:
    """A change to how games are played starts it again, on a fresh seed."""
    return service.edit_tournament(tournament, changes, confirm)


@router.delete("/tournaments/{tournament}")
def delete_tournament(
    service: ServiceForCaller, tournament: str, confirm: Confirm = False
) -> DeletedTournament:
    return service.delete_tournament(tournament, confirm)


@router.post("/tournaments/{tournament}/reopen")
def reopen_tournament(
    service: ServiceForCaller,
    tournament: str,
    body: Reopening | None = None,
    confirm: Confirm = False,
) -> TournamentReport:
    """It starts again, on a fresh seed."""
    return service.reopen_tournament(tournament, body.deadline if body else None, confirm)


@router.post("/tournaments/{tournament}/close")
def close_tournament(service: ServiceForCaller, tournament: str) -> TournamentReport:
    """Freeze the entries, and reveal the seed."""
    return service.close_tournament(tournament)


@router.post("/tournaments/{tournament}/final")
def start_final(
    service: ServiceForCaller,
    tournament: str,
    body: NewFinal | None = None,
    confirm: Confirm = False,
) -> TournamentReport:
    """Close it, and play its entries in a hidden, closed copy. Poll that copy's progress."""
    body = body or NewFinal()
    return service.start_final(tournament, body.name, body.precision, confirm)


@router.post("/submissions/{id}/reject")
def reject_upload(service: ServiceForCaller, id: int, confirm: Confirm = False) -> SubmissionReport:
    """Give up an upload that cannot be checked."""
    return service.reject_upload(id, confirm)


@router.post("/tournaments/{tournament}/reveal")
def reveal_tournament(service: ServiceForCaller, tournament: str) -> TournamentReport:
    """Show a hidden tournament's results to everyone."""
    return service.reveal_tournament(tournament)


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


@router.post("/tournaments/{tournament}/rejections", status_code=204)
def record_rejection(
    service: ServiceForCaller,
    tournament: str,
    upload: Annotated[Upload, Depends()],
    body: Rejection,
) -> None:
    """For any user: record an attempt whose files were not sent, because they are no bot."""
    service.record_rejection(tournament, upload, body.reason)


@router.get("/tournaments/{tournament}/grades")
def grades(service: ServiceForCaller, tournament: str) -> Grades:
    return service.grades(tournament)


@router.get("/tournaments/{tournament}/integrity")
def integrity(service: ServiceForCaller, tournament: str) -> Integrity:
    """It can take a minute."""
    return service.integrity(tournament)


@router.get("/actions")
def list_actions(
    service: ServiceForCaller, tournament: str | None = None, limit: int = DEFAULT_RECORD_ROWS
) -> Actions:
    """The newest things that organisers did."""
    return service.actions(tournament, limit)


@router.get(
    "/backup", response_class=Response, responses={200: {"content": {_SQLITE_FILE: BINARY}}}
)
def backup(service: ServiceForCaller, folder: ScratchFolder) -> Response:
    """The whole arena as one SQLite file, with the secret seeds and everyone's code."""
    (file := folder / "backup.db").touch()
    service.back_up(file)
    return FileResponse(file, media_type=_SQLITE_FILE)
