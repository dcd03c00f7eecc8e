"""Submissions that are stored first and checked later, perhaps on another machine."""

from sqlmodel import Session

from referee.bundle.pack import read_zip
from referee.core.access import LOCAL_ORGANISER, Caller
from referee.core.arena import Arena
from referee.core.lookup import current_entry, find_tournament, limits_of
from referee.core.retrying import with_retries
from referee.errors import Forbidden, InputError, NotFound, Rejected, TooOften
from referee.match.pool import MatchPool
from referee.store import bots, queue, submissions
from referee.store.tables import MAX_ID, WAITING, Submission, Tournament, User, now
from referee.submissions import entries
from referee.submissions.entries import Upload
from referee.submissions.reports import SubmissionReport
from referee.text import clean_name, duration, printable
from referee.tournament import planning

_HOUR = 3600


def allow(
    arena: Arena, tournament_name: str, name: str, caller: Caller, per_hour: int
) -> Tournament:
    """Refuse whatever can be refused before the upload is read."""
    caller.require_authenticated()
    with arena.database.read() as session:
        tournament = find_tournament(session, tournament_name)
        if tournament.practice:
            raise Forbidden(
                f"{tournament.name} is a practice tournament. Its seed was chosen and could be "
                "guessed, so it takes no remote submissions."
            )
        entries.admit(session, tournament, name, caller, now())
        times = submissions.times_since(session, caller.user_id, now() - _HOUR)
    if len(times) >= per_hour:
        wait = duration(times[-per_hour] + _HOUR - now())
        raise TooOften(f"You may submit {per_hour} times an hour. Try again in {wait}.")
    return tournament


def receive(
    arena: Arena, tournament: Tournament, name: str, data: bytes, caller: Caller
) -> SubmissionReport:
    """An archive that cannot be read is recorded too, so that it counts towards the rate."""
    try:
        bundle = read_zip(data, name, limits_of(tournament))
    except (Rejected, InputError) as error:
        with arena.database.write() as session:
            submission = _add(session, tournament.id, name, caller, None)
            return _finish(
                session, submission, _refusal(session, submission, "rejected", str(error))
            )
    return store(arena, Upload(tournament.id, name, bundle, caller))


def store(arena: Arena, upload: Upload) -> SubmissionReport:
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, upload.tournament_id)
        entries.admit(session, tournament, upload.name, upload.caller, upload.sent)
        bots.add_archive(session, upload.bundle)
        submission = _add(session, tournament.id, upload.name, upload.caller, upload.bundle.digest)
        submission.created = upload.sent
        if arena.database.is_postgres:
            queue.add_check(session, submission)
        return _report(session, submission)


def outcome(session: Session, submission_id: int, caller: Caller) -> SubmissionReport:
    caller.require_authenticated()
    if not (submission := session.get(Submission, min(abs(submission_id), MAX_ID))):
        raise NotFound(f"There is no submission {submission_id}.")
    caller.require_owner(f"Submission {submission_id}", submission.user_id)
    return _report(session, submission)


def process_submission(arena: Arena, pool: MatchPool, submission_id: int) -> None:
    """Check the submission and enter it if it passes: once, however often this runs."""
    with arena.database.read() as session:
        submission = session.get_one(Submission, submission_id)
        if submission.state != WAITING or submission.digest is None:
            return
        user = session.get_one(User, submission.user_id) if submission.user_id else None
    caller = Caller(user.id, user.name, user.organiser) if user else LOCAL_ORGANISER
    bundle = arena.bundle(submission.digest, submission.name)
    upload = Upload(submission.tournament_id, submission.name, bundle, caller, submission.created)
    try:
        checked = with_retries(arena, pool, lambda: entries.check_upload(arena, pool, upload))
        with arena.database.write() as session:
            if (submission := session.get_one(Submission, submission_id)).state == WAITING:
                _finish(session, submission, entries.record_check(session, upload, checked))
    except (InputError, Forbidden) as error:
        give_up(arena, submission_id, str(error), "rejected")
    if arena.database.is_postgres:
        planning.plan(arena, upload.tournament_id)


def give_up(arena: Arena, submission_id: int, reason: str, state: str = "failed") -> None:
    with arena.database.write() as session:
        if (submission := session.get_one(Submission, submission_id)).state == WAITING:
            _finish(session, submission, _refusal(session, submission, state, reason))


def _add(
    session: Session, tournament_id: int, name: str, caller: Caller, digest: str | None
) -> Submission:
    name = clean_name(name, "bot")
    submission = Submission(
        tournament_id=tournament_id, user_id=caller.user_id, name=name, digest=digest
    )
    session.add(submission)
    session.flush()
    return submission


def _refusal(session: Session, submission: Submission, state: str, reason: str) -> SubmissionReport:
    tournament = session.get_one(Tournament, submission.tournament_id)
    current = current_entry(session, tournament, submission.name)
    changes = {
        "state": state,
        "reason": printable(reason),
        "version": current and current.number,
    }
    return _report(session, submission).model_copy(update=changes)


def _finish(session: Session, submission: Submission, report: SubmissionReport) -> SubmissionReport:
    report.id = submission.id
    submission.state, submission.outcome_json = report.state, report.model_dump_json()
    session.flush()
    if submission.digest:
        bots.drop_archive_if_unused(session, submission.digest)
    return report


def _report(session: Session, submission: Submission) -> SubmissionReport:
    if submission.outcome_json:
        return SubmissionReport.model_validate_json(submission.outcome_json)
    tournament = session.get_one(Tournament, submission.tournament_id)
    return SubmissionReport(
        id=submission.id, tournament=tournament.name, name=submission.name, state="waiting"
    )
