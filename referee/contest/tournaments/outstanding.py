"""On-time uploads that have not become entries yet. Closing or copying must not drop them."""

from collections.abc import Iterable

from sqlmodel import Session

from referee.common.errors import InputError, Remedy
from referee.common.text import plural, some_people
from referee.contest.core.timestamps import format_utc
from referee.contest.store import extensions, submissions
from referee.contest.store.tables import Submission, Tournament, User, now
from referee.contest.tournaments.deadlines import is_past
from referee.contest.upload_state import MAY_BE_CHECKED, UploadState


def unchecked_uploads(session: Session, tournament: Tournament) -> list[Submission]:
    """List the uploads that wait for their check, were set aside, or are coming in now."""
    found = submissions.in_state(
        session, UploadState.RECEIVING, *MAY_BE_CHECKED, tournament=tournament
    )
    return [upload for upload in found if not submissions.is_cut_off(upload)]


def describe_uploads(session: Session, uploads: Iterable[Submission]) -> list[str]:
    """Describe each upload, as "Ada (submission 12, set aside)". With no user, name its bot."""
    described = []
    for upload in uploads:
        who = session.get_one(User, upload.user_id).name if upload.user_id else upload.name
        described.append(f"{who} (submission {upload.id}, {upload.state.replace('_', ' ')})")
    return described


def require_uploads_checked(session: Session, tournament: Tournament) -> None:
    if not (uploads := unchecked_uploads(session, tournament)):
        return
    remedies = [Remedy.REOPEN if tournament.closed else Remedy.CHECK_UPLOADS]
    if any(upload.state == UploadState.SET_ASIDE for upload in uploads):
        remedies += [Remedy.SEE_STATUS, Remedy.REJECT_UPLOAD]
    raise InputError(
        f"{tournament.name} has {plural(len(uploads), 'submission')} still to check, which would "
        f"not count: {some_people(describe_uploads(session, uploads), 200)}.",
        *remedies,
        tournament=tournament.name,
    )


def require_extensions_over(session: Session, tournament: Tournament) -> None:
    if tournament.has_fixed_teams or not tournament.deadline:
        return
    running = [
        f"{user.name} (until {format_utc(end)})"
        for user, end in extensions.list_all(session, tournament)
        if end > max(tournament.deadline, now())
    ]
    if running:
        raise InputError(
            f"That would cut off {plural(len(running), 'extension')} in {tournament.name}: "
            f"{some_people(running, 200)}. Wait until then, or end them sooner.",
            Remedy.SHORTEN_EXTENSION,
            tournament=tournament.name,
        )


def require_ready_to_copy(session: Session, source: Tournament) -> None:
    """Refuse to copy a tournament with unchecked uploads or, past its deadline, live extensions.

    Before the deadline a copy is only a snapshot, and takes over the extensions unused.
    """
    require_uploads_checked(session, source)
    if is_past(source.deadline, now()):
        require_extensions_over(session, source)
