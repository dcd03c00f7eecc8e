"""Taking an upload in. It is stored first and checked later, perhaps on another machine."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from referee.common.errors import (
    Forbidden,
    InputError,
    NeedsConfirmation,
    NotFound,
    PlatformError,
    Rejected,
    Remedy,
    TooOften,
)
from referee.common.limits import Limits
from referee.common.text import MAX_NAME, clean_name, clean_note, duration, printable
from referee.contest.core import scoping
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import current_entry, find_user, limits_of
from referee.contest.core.operations import operation
from referee.contest.store import bots, courses, submissions, tournaments
from referee.contest.store.tables import MAX_ID, Submission, Tournament, User, now
from referee.contest.submissions import bot_names, entries, outcomes
from referee.contest.submissions.reports import MAX_HAND_IN_NUMBER, SubmissionReport, Upload
from referee.contest.tournaments.deadlines import in_seconds
from referee.contest.tournaments.languages import why_not_taken
from referee.contest.tournaments.lifecycle import open_tournament
from referee.contest.tournaments.outstanding import describe_uploads
from referee.contest.upload_state import MAY_BE_CHECKED, UploadState
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.pack import read_archive

# Of one user. Any more are answered, and left out of the record.
REFUSALS_KEPT_PER_HOUR = 60
_HOUR = 3600
_BY_ID = scoping.by_id(courses.of_submission, lambda arguments: arguments["id"])
_BY_PERMIT = scoping.by_id(
    courses.of_submission, lambda arguments: arguments["permit"].submission_id
)


@dataclass(frozen=True)
class Permit:
    """Permission to send one upload."""

    submission_id: int
    name: str
    limits: Limits


@operation("POST", "/tournaments/{tournament}/submissions", who=Role.USER, status=202)
def submit(
    arena: Arena, caller: Caller, tournament: str, upload: Upload, bundle: Bundle
) -> SubmissionReport:
    """Store a bot for its check. Poll the submission until it is not `waiting`.

    An organiser may name a user as `owner`, to enter the bot for them. For a hand-in from a course
    system, `hand_in` is the SHA-256 of its files, and the arena chooses the bot's name. Whether it
    is late goes by `marked_late` and `handed_in`.
    """
    permit = allow_upload(arena, caller, tournament, upload, None, now())
    return store(arena, caller, permit, bundle, now())


@operation(who=Role.USER, changes=True)
def allow_upload(
    arena: Arena,
    caller: Caller,
    tournament: str,
    upload: Upload,
    per_hour: int | None,
    arrived: int,
) -> Permit:
    """Refuse whatever can be refused before the upload is read. `arrived` is when it began.

    It is recorded at once, so that it counts towards the rate even if it never comes in whole.
    """
    found, submission = _new_attempt(arena, caller, tournament, upload, arrived)
    try:
        with arena.database.read() as session:
            _check_attempt(session, found, submission, upload, per_hour)
    except (InputError, Forbidden, TooOften) as error:
        _record_refusal(arena, submission, str(error))
        raise
    with arena.database.write() as session:
        session.add(submission)
        session.flush()
        if submission.handed_in:
            submissions.correct_hand_in_time(session, submission)
        if upload.owner:
            owner = session.get_one(User, submission.user_id).name
            record_action(session, caller, f"Submitted {submission.name} for {owner}.", found)
    return Permit(submission.id, submission.name, limits_of(found))


@operation("POST", "/tournaments/{tournament}/rejections", who=Role.USER, status=204)
def record_rejection(
    arena: Arena, caller: Caller, tournament: str, upload: Upload, reason: str
) -> None:
    """Record an attempt whose files were not sent, because they are no bot."""
    _, submission = _new_attempt(arena, caller, tournament, upload, now())
    # Nothing shows that a user's reason is true.
    source = "" if caller.organiser else "Nothing was sent. The sender's machine said: "
    _record_refusal(arena, submission, source + reason)


@operation(who=Role.USER, scope=_BY_PERMIT)
def abandon_upload(arena: Arena, caller: Caller, permit: Permit, reason: str) -> None:
    """Record why the upload never came in whole."""
    with arena.database.write() as session:
        _mark_received(session, permit, None, now())
        outcomes.fail(session, permit.submission_id, reason)


def queue_due(arena: Arena) -> None:
    """Queue again the uploads that were set aside until now."""
    with arena.database.read() as session:
        if not submissions.due_for_retry(session, now()):
            return
    with arena.database.write() as session:
        outcomes.queue_again(submissions.due_for_retry(session, now()))


def fail_cut_off(arena: Arena) -> None:
    """End the uploads that were still coming in when a server stopped."""

    def cut_off(session: Session) -> list[Submission]:
        return list(
            filter(submissions.is_cut_off, submissions.in_state(session, UploadState.RECEIVING))
        )

    with arena.database.read() as session:
        if not cut_off(session):
            return
    with arena.database.write() as session:
        for upload in cut_off(session):
            outcomes.fail(session, upload.id, "The upload was not received.")


@operation(who=Role.USER, scope=_BY_PERMIT)
def receive_upload(
    arena: Arena, caller: Caller, permit: Permit, archive: bytes, sent: int
) -> SubmissionReport:
    """Unpack an upload and store it. A deadline goes by `sent`, when its last byte came."""
    try:
        bundle = read_archive(archive, permit.name, permit.limits)
    except (Rejected, InputError) as error:
        return reject(arena, permit, str(error), sent)
    return store(arena, caller, permit, bundle, sent)


def reject(arena: Arena, permit: Permit, reason: str, sent: int) -> SubmissionReport:
    """Reject an upload because what came in is no bot."""
    with arena.database.write() as session:
        submission = _mark_received(session, permit, None, sent)
        return outcomes.cancel(session, submission, reason)


def store(
    arena: Arena, caller: Caller, permit: Permit, bundle: Bundle, sent: int
) -> SubmissionReport:
    """Store an upload to wait for its check, unless it is the bot's entry already."""
    archive = bundle.to_zip()
    try:
        arena.database.require_space(len(archive))
    except PlatformError:
        abandon_upload(arena, caller, permit, "The server's disk was too full to store it.")
        raise
    refusal = None
    with arena.database.write() as session:
        submission = _mark_received(session, permit, bundle.digest, sent)
        tournament = session.get_one(Tournament, submission.tournament_id)
        try:
            sender = entries.sender_of(session, submission)
            entries.admit(session, tournament, submission.name, sender, sent)
        except (InputError, Forbidden) as error:
            refusal = error
            outcomes.cancel(session, submission, str(error))
        else:
            current = current_entry(session, tournament, permit.name)
            if current and current.digest == bundle.digest:
                return outcomes.accept(session, submission, current, ratings=[])
            bots.add_archive(session, bundle.digest, archive)
            if wrong := why_not_taken(session, tournament, bundle.manifest.language_name):
                return outcomes.refuse_language(session, submission, wrong)
            report = outcomes.report(session, submission)
    # Only now, when it is committed.
    if refusal:
        raise refusal
    arena.wake_dispatcher()
    return report


@operation("GET", "/submissions/{id}", who=Role.READER, scope=_BY_ID)
def show_submission(arena: Arena, caller: Caller, id: int) -> SubmissionReport:
    """Say how an attempt has ended, or that it still waits."""
    with arena.database.read() as session:
        submission = _find(session, id)
        caller.require_reader(f"Submission {id}", submission.user_id)
        return outcomes.report(session, submission)


@operation("POST", "/submissions/{id}/reject", who=Role.ORGANISER, scope=_BY_ID)
def reject_upload(arena: Arena, caller: Caller, id: int, confirm: bool = False) -> SubmissionReport:
    """Reject an upload that cannot be checked, so that it holds up no close or copy."""
    with arena.database.write() if confirm else arena.database.read() as session:
        submission = _find(session, id)
        if submission.state not in MAY_BE_CHECKED:
            raise InputError(f"Submission {id} is not waiting for a check.")
        (upload,) = describe_uploads(session, [submission])
        if not confirm:
            raise NeedsConfirmation(f"This rejects the upload of {upload}, and deletes its files.")
        tournament = session.get_one(Tournament, submission.tournament_id)
        record_action(session, caller, f"Rejected the upload of {upload}.", tournament)
        return outcomes.cancel(session, submission, "An organiser rejected it, unchecked.")


def _find(session: Session, submission_id: int) -> Submission:
    submission = session.get(Submission, submission_id) if 0 < submission_id <= MAX_ID else None
    if not submission:
        raise NotFound(f"There is no submission {submission_id}.")
    return submission


def _new_attempt(
    arena: Arena, caller: Caller, tournament_name: str, upload: Upload, arrived: int
) -> tuple[Tournament, Submission]:
    """Make the row for an attempt, without storing it."""
    if any(
        (upload.owner, upload.hand_in, upload.marked_late, upload.hand_in_number, upload.handed_in)
    ):
        caller.require(Role.ORGANISER)
    if upload.hand_in is not None and not re.fullmatch("[0-9a-f]{64}", upload.hand_in):
        raise InputError("A hand-in is known by its SHA-256, in hex.")
    if upload.handed_in and not 1970 < upload.handed_in.year < 9999:
        raise InputError("A hand-in's time must be from the years 1971 to 9998.")
    if not 0 <= (upload.hand_in_number or 0) <= MAX_HAND_IN_NUMBER:
        raise InputError(f"A hand-in's number must be from 0 to {MAX_HAND_IN_NUMBER:,}.")
    tournament = open_tournament(arena, caller, tournament_name)
    with arena.database.read() as session:
        owner = find_user(session, tournament.course_id, upload.owner) if upload.owner else None
    return tournament, Submission(
        tournament_id=tournament.id,
        user_id=owner.id if owner else caller.user_id,
        sender=caller.name,
        by_organiser=caller.organiser,
        name=printable(upload.name[:MAX_NAME]),
        created=arrived,
        hand_in=upload.hand_in,
        marked_late=upload.marked_late,
        hand_in_number=upload.hand_in_number,
        handed_in=in_seconds(upload.handed_in) if upload.handed_in else None,
    )


def _check_attempt(
    session: Session,
    tournament: Tournament,
    submission: Submission,
    upload: Upload,
    per_hour: int | None,
) -> None:
    """Raises the reason to refuse it, or else gives it its name and its note."""
    sender = entries.on_behalf_of(
        session, tournament.course_id, submission.user_id, by_organiser=submission.by_organiser
    )
    name = upload.name
    if not sender.organiser:
        require_within_rate(session, sender, per_hour)
    if upload.hand_in:
        if tournaments.is_banned(session, tournament, sender.user_id):
            raise Forbidden(
                "They are banned here, until an organiser enters a bot for them.",
                Remedy.ENTER_FOR_USER,
            )
        name = bot_names.choose_name(session, tournament, sender, wish=name)
    entries.admit(session, tournament, name, sender, submission.created)
    submission.name = clean_name(name, "bot")
    submission.note = None if upload.note is None else clean_note(upload.note)


def _record_refusal(arena: Arena, submission: Submission, reason: str) -> None:
    with arena.database.read() as session:
        recent = submissions.times_since(session, submission.user_id, now() - _HOUR, refused=True)
    if submission.by_organiser or len(recent) < REFUSALS_KEPT_PER_HOUR:
        with arena.database.write() as session:
            submission.refused = True
            session.add(submission)
            session.flush()
            outcomes.cancel(session, submission, reason[: outcomes.MAX_REASON])


def require_within_rate(session: Session, caller: Caller, per_hour: int | None) -> None:
    times = submissions.times_since(session, caller.user_id, now() - _HOUR, refused=False)
    if per_hour and len(times) >= per_hour:
        wait = duration(times[-per_hour] + _HOUR - now())
        raise TooOften(f"You may submit {per_hour} times an hour. Try again in {wait}.")


def _mark_received(session: Session, permit: Permit, digest: str | None, sent: int) -> Submission:
    submission = session.get_one(Submission, permit.submission_id)
    submission.state, submission.outcome_json = UploadState.WAITING, None
    submission.digest, submission.created = digest, sent
    session.flush()
    return submission
