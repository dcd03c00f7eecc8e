"""How a submission ends. Released clients know only five states, so none may be added."""

from collections.abc import Iterable, Sequence

from sqlmodel import Session

from referee.common.text import printable
from referee.contest.core.lookup import current_entry
from referee.contest.store import bots, submissions
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import WAITING, Rating, Submission, Tournament, now
from referee.contest.submissions import entries
from referee.contest.submissions.check import CheckResult
from referee.contest.submissions.reports import SubmissionReport

MAX_REASON = 2000
SKIPPED = "It was skipped, because a newer upload of the same bot passed its check."
_MIN_RETRY_SECONDS, _MAX_RETRY_SECONDS = 20, 900


def report(session: Session, submission: Submission) -> SubmissionReport:
    if submission.outcome_json:
        outcome = SubmissionReport.model_validate_json(submission.outcome_json)
        outcome.set_aside = submission.set_aside
        return outcome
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
            cancel(session, older, SKIPPED)
    return _finish(session, submission, entered)


def refuse(session: Session, submission: Submission, checked: CheckResult) -> SubmissionReport:
    details = {"reason": checked.refusal, "log": checked.log, "reproduce": checked.reproduce}
    return _finish_without_entry(session, submission, state="rejected", **details)


def fail(session: Session, submission_id: int, reason: str) -> None:
    """End an upload that did not come in whole, or whose sender stopped its check."""
    submission = session.get_one(Submission, submission_id)
    if submission.state == WAITING:
        _finish_without_entry(session, submission, state="failed", reason=reason[:MAX_REASON])


def set_aside(session: Session, submission_id: int, reason: str, *, retries: bool = False) -> None:
    """Keep an upload that the platform could not check. With `retries`, it is queued again later.

    The pause grows with the upload's age, so that a long outage does not keep the checks busy.
    """
    submission = session.get_one(Submission, submission_id)
    if submission.state == WAITING:
        pause = min(max(now() - submission.created, _MIN_RETRY_SECONDS), _MAX_RETRY_SECONDS)
        submission.set_aside, submission.retry_at = True, now() + pause if retries else None
        fail(session, submission_id, reason)


def cancel(session: Session, submission: Submission, reason: str) -> SubmissionReport:
    """Reject an upload that waits or was set aside, without checking it."""
    submission.set_aside = False
    return refuse(session, submission, CheckResult(refusal=reason))


def queue_again(found: Iterable[Submission]) -> int:
    """Let those that were set aside wait again, with the time at which they were sent.

    Returns how many that is.
    """
    aside = [submission for submission in found if submission.set_aside]
    for submission in aside:
        submission.state, submission.outcome_json = WAITING, None
        submission.set_aside, submission.retry_at = False, None
    return len(aside)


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
    session.flush()
    if submission.digest:
        bots.drop_archive_if_unused(session, submission.digest)
    return result
