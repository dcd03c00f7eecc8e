"""Taking an upload in. It is stored first and checked later, perhaps on another machine."""

from dataclasses import dataclass

from sqlmodel import Session

from referee.bundle.bundle import Bundle
from referee.bundle.pack import read_zip
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.core.lookup import current_entry, find_user, limits_of
from referee.errors import Forbidden, InputError, NotFound, Rejected, TooOften
from referee.limits import Limits
from referee.store import bots, submissions
from referee.store.tables import MAX_ID, WAITING, Submission, Tournament, now
from referee.submissions import entries, outcomes
from referee.submissions.check import CheckResult
from referee.submissions.reports import SubmissionReport
from referee.text import clean_name, clean_note, duration
from referee.tournament.lifecycle import open_tournament

_HOUR = 3600


@dataclass(frozen=True)
class Permit:
    """Permission to send one upload."""

    submission_id: int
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
    owner: str | None,
    per_hour: int | None,
    arrived: int,
    note: str | None = None,
) -> Permit:
    """Refuse whatever can be refused before the upload is read. `arrived` is when it began.

    It is recorded at once, so that it counts towards the rate even if it never comes in whole.
    """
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
        entries.admit(session, tournament, name, sender, arrived)
    submission = Submission(
        tournament_id=tournament.id,
        user_id=sender.user_id,
        by_organiser=sender.organiser,
        name=clean_name(name, "bot"),
        created=arrived,
        note=None if note is None else clean_note(note),
    )
    with arena.database.write() as session:
        session.add(submission)
        session.flush()
        outcomes.fail(session, submission.id, "The upload was not received.", keep=False)
    return Permit(submission.id, tournament, name, sender)


def receive(arena: Arena, permit: Permit, archive: bytes, sent: int) -> SubmissionReport:
    """`sent` is when its last byte arrived, which is what a deadline goes by."""
    try:
        bundle = read_zip(archive, permit.name, permit.limits)
    except (Rejected, InputError) as error:
        with arena.database.write() as session:
            submission = _mark_received(session, permit, None, sent)
            return outcomes.refuse(session, submission, CheckResult(refusal=str(error)))
    return store(arena, permit, bundle, sent)


def store(arena: Arena, permit: Permit, bundle: Bundle, sent: int) -> SubmissionReport:
    """The upload then waits for its check, unless it is the bot's entry already."""
    archive = bundle.to_zip()
    arena.database.require_space(len(archive))
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, permit.tournament.id)
        entries.admit(session, tournament, permit.name, permit.sender, sent)
        submission = _mark_received(session, permit, bundle.digest, sent)
        current = current_entry(session, tournament, permit.name)
        if current and current.digest == bundle.digest:
            return outcomes.accept(session, submission, current, ratings=[])
        bots.add_archive(session, bundle.digest, archive)
        return outcomes.report(session, submission)


def outcome(arena: Arena, caller: Caller, submission_id: int) -> SubmissionReport:
    caller.require_authenticated()
    with arena.database.read() as session:
        submission = session.get(Submission, submission_id) if 0 < submission_id <= MAX_ID else None
        if not submission:
            raise NotFound(f"There is no submission {submission_id}.")
        caller.require_owner(f"Submission {submission_id}", submission.user_id)
        return outcomes.report(session, submission)


def _require_secret_seed(tournament: Tournament) -> None:
    if tournament.practice:
        raise Forbidden(
            f"{tournament.name} is a practice tournament. Its seed was chosen and could be "
            "guessed, so only organisers can submit to it."
        )


def _require_within_rate(session: Session, caller: Caller, per_hour: int | None) -> None:
    times = submissions.times_since(session, caller.user_id, now() - _HOUR)
    if per_hour and len(times) >= per_hour:
        wait = duration(times[-per_hour] + _HOUR - now())
        raise TooOften(f"You may submit {per_hour} times an hour. Try again in {wait}.")


def _mark_received(session: Session, permit: Permit, digest: str | None, sent: int) -> Submission:
    submission = session.get_one(Submission, permit.submission_id)
    submission.state, submission.outcome_json = WAITING, None
    submission.digest, submission.created = digest, sent
    session.flush()
    return submission
