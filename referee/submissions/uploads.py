"""Submissions that are stored first and checked later, perhaps on another machine."""

from dataclasses import dataclass

from sqlmodel import Session

from referee.bundle.bundle import Bundle
from referee.bundle.pack import read_zip
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.core.lookup import current_entry, find_user, limits_of
from referee.core.retrying import with_retries
from referee.errors import Forbidden, InputError, NotFound, Rejected, TooOften
from referee.limits import Limits
from referee.match.pool import MatchPool
from referee.results.rating_history import ratings_before_leaving
from referee.store import bots, queue, submissions
from referee.store.tables import MAX_ID, WAITING, Submission, Tournament, now
from referee.submissions import entries
from referee.submissions.entries import Upload
from referee.submissions.reports import SubmissionReport
from referee.text import clean_name, duration, printable
from referee.tournament import planning
from referee.tournament.lifecycle import open_tournament

DEFAULT_PER_HOUR = 20
_HOUR = 3600


@dataclass(frozen=True)
class Permit:
    """Leave to send one upload."""

    tournament: Tournament
    name: str
    # Has the id of the bot's owner, and the rights of whoever sends it.
    sender: Caller

    @property
    def limits(self) -> Limits:
        return limits_of(self.tournament)


def allow(
    arena: Arena,
    caller: Caller,
    tournament_name: str,
    name: str,
    owner: str | None = None,
    per_hour: int = DEFAULT_PER_HOUR,
) -> Permit:
    """Refuse whatever can be refused before the upload is read."""
    caller.require_authenticated()
    if owner:
        caller.require_organiser()
    tournament = open_tournament(arena, caller, tournament_name)
    with arena.database.read() as session:
        owner_id = find_user(session, owner).id if owner else caller.user_id
        sender = Caller(owner_id, organiser=caller.organiser)
        if not caller.organiser:
            _require_secret_seed(tournament)
            _require_within_rate(session, caller, per_hour)
        entries.admit(session, tournament, name, sender, now())
    return Permit(tournament, name, sender)


def _require_secret_seed(tournament: Tournament) -> None:
    if tournament.practice:
        raise Forbidden(
            f"{tournament.name} is a practice tournament. Its seed was chosen and could be "
            "guessed, so only organisers can submit to it."
        )


def _require_within_rate(session: Session, caller: Caller, per_hour: int) -> None:
    times = submissions.times_since(session, caller.user_id, now() - _HOUR)
    if len(times) >= per_hour:
        wait = duration(times[-per_hour] + _HOUR - now())
        raise TooOften(f"You may submit {per_hour} times an hour. Try again in {wait}.")


def receive(arena: Arena, permit: Permit, data: bytes) -> SubmissionReport:
    """An archive that cannot be read is recorded too, so that it counts towards the rate."""
    tournament, name, caller = permit.tournament, permit.name, permit.sender
    try:
        bundle = read_zip(data, name, limits_of(tournament))
    except (Rejected, InputError) as error:
        with arena.database.write() as session:
            submission = _add(session, tournament.id, name, caller, None)
            return _finish(
                session, submission, _refusal(session, submission, "rejected", str(error))
            )
    return store(arena, permit, bundle)


def store(arena: Arena, permit: Permit, bundle: Bundle) -> SubmissionReport:
    upload = Upload(permit.tournament.id, permit.name, bundle, permit.sender)
    archive = bundle.to_zip()
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, upload.tournament_id)
        entries.admit(session, tournament, upload.name, upload.caller, upload.sent)
        bots.add_archive(session, bundle.digest, archive)
        submission = _add(session, tournament.id, upload.name, upload.caller, upload.bundle.digest)
        submission.created = upload.sent
        if arena.database.is_postgres:
            queue.add_check(session, submission)
        return _report(session, submission)


def outcome(arena: Arena, caller: Caller, submission_id: int) -> SubmissionReport:
    caller.require_authenticated()
    with arena.database.read() as session:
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
    caller = Caller(submission.user_id, organiser=submission.by_organiser)
    bundle = arena.bundle(submission.digest, submission.name)
    upload = Upload(submission.tournament_id, submission.name, bundle, caller, submission.created)
    try:
        checked = with_retries(arena, pool, lambda: entries.check_upload(arena, pool, upload))
        with arena.database.read() as session:
            tournament = session.get_one(Tournament, upload.tournament_id)
            leaving = None if checked.refusal else current_entry(session, tournament, upload.name)
            ratings = ratings_before_leaving(session, tournament, leaving)
        with arena.database.write() as session:
            if (submission := session.get_one(Submission, submission_id)).state == WAITING:
                _finish(
                    session, submission, entries.record_check(session, upload, checked, ratings)
                )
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
        tournament_id=tournament_id,
        user_id=caller.user_id,
        by_organiser=caller.organiser,
        name=name,
        digest=digest,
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
