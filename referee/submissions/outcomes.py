"""How a submission ends. Released clients know only five states, so none may be added."""

from collections.abc import Sequence

from sqlmodel import Session

from referee.core.lookup import current_entry
from referee.store import bots, submissions
from referee.store.bots import BotVersion
from referee.store.tables import WAITING, Rating, Submission, Tournament
from referee.submissions import entries
from referee.submissions.check import CheckResult
from referee.submissions.reports import SubmissionReport
from referee.text import printable

MAX_REASON = 2000


def report(session: Session, submission: Submission) -> SubmissionReport:
    if submission.outcome_json:
        return SubmissionReport.model_validate_json(submission.outcome_json)
    tournament = session.get_one(Tournament, submission.tournament_id)
    return SubmissionReport(
        id=submission.id, tournament=tournament.name, name=submission.name, state="waiting"
    )


def accept(
    session: Session,
    submission: Submission,
    version: BotVersion,
    ratings: Sequence[Rating],
    warnings: Sequence[str] = (),
) -> SubmissionReport:
    """Enter the version, and skip the bot's older uploads, which could otherwise replace it."""
    tournament = session.get_one(Tournament, submission.tournament_id)
    entered = entries.enter(session, tournament, version, ratings, submission.id)
    entered.warnings, entered.note = list(map(printable, warnings)), submission.note
    if submission.note is not None:
        bots.set_note(session, version.id, submission.note)
    for older in submissions.unfinished_before(session, submission):
        if older.digest == submission.digest and not older.set_aside:
            _finish(session, older, entered.model_copy(update={"state": "unchanged"}))
        else:
            skipped = "It was skipped, because a newer upload of the same bot passed its check."
            cancel(session, older, skipped)
    return _finish(session, submission, entered)


def refuse(session: Session, submission: Submission, checked: CheckResult) -> SubmissionReport:
    details = {"reason": checked.refusal, "log": checked.log, "reproduce": checked.reproduce}
    return _finish_without_entry(session, submission, state="rejected", **details)


def fail(session: Session, submission_id: int, reason: str, keep: bool) -> None:
    """It could not be checked. With `keep` it is set aside, in place of the bot's last such one."""
    submission = session.get_one(Submission, submission_id)
    if submission.state != WAITING:
        return
    for older in submissions.unfinished_before(session, submission):
        if keep and older.set_aside:
            _forget(session, older)
    submission.set_aside = keep
    _finish_without_entry(session, submission, state="failed", reason=reason[:MAX_REASON])


def cancel(session: Session, submission: Submission, reason: str) -> None:
    """For one that waits or was set aside. It will never be checked."""
    if submission.set_aside:
        _forget(session, submission)
    else:
        refuse(session, submission, CheckResult(refusal=reason))


def retry_set_aside(session: Session, tournament: Tournament) -> int:
    """They keep the time at which they were sent. Returns how many wait again."""
    found = [each for each in submissions.set_aside(session) if each.tournament_id == tournament.id]
    for submission in found:
        submission.state, submission.outcome_json, submission.set_aside = WAITING, None, False
    return len(found)


def _finish_without_entry(
    session: Session, submission: Submission, **details: object
) -> SubmissionReport:
    tournament = session.get_one(Tournament, submission.tournament_id)
    current = current_entry(session, tournament, submission.name)
    # Lone surrogates and NULs cannot be stored.
    details |= {"reason": printable(str(details["reason"])), "version": current and current.number}
    return _finish(session, submission, report(session, submission).model_copy(update=details))


def _finish(session: Session, submission: Submission, result: SubmissionReport) -> SubmissionReport:
    result.id = submission.id
    submission.state, submission.outcome_json = result.state, result.model_dump_json()
    _drop_archive_if_unused(session, submission)
    return result


def _forget(session: Session, submission: Submission) -> None:
    """It stays failed, and can no longer be retried."""
    submission.set_aside = False
    _drop_archive_if_unused(session, submission)


def _drop_archive_if_unused(session: Session, submission: Submission) -> None:
    session.flush()
    if submission.digest:
        bots.drop_archive_if_unused(session, submission.digest)
