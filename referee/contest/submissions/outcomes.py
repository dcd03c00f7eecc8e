"""How a submission ends."""

import json
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from sqlmodel import Session

from referee.common.errors import Rejected
from referee.common.text import printable
from referee.contest.core.lookup import current_entry
from referee.contest.store import bots, outbox, submissions, users
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Rating, Submission, Tournament, User, now
from referee.contest.submissions import entries
from referee.contest.submissions.reports import SubmissionReport
from referee.contest.upload_state import UploadState
from referee.play.tasks.messages import CheckResult

MAX_REASON = 2000
# Of one user in one tournament.
REJECTIONS_KEPT = 3
_MIN_RETRY_SECONDS, _MAX_RETRY_SECONDS = 20, 900


def report(session: Session, submission: Submission) -> SubmissionReport:
    if submission.outcome_json:
        return SubmissionReport(**json.loads(submission.outcome_json) | {"state": submission.state})
    tournament = session.get_one(Tournament, submission.tournament_id)
    return SubmissionReport(
        id=submission.id,
        tournament=tournament.name,
        name=submission.name,
        state=UploadState(submission.state),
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
        if older.digest == submission.digest and older.state == UploadState.WAITING:
            _finish(session, older, entered.model_copy(update={"state": UploadState.UNCHANGED}))
        else:
            supersede(session, older)
    return _finish(session, submission, entered)


def refuse(session: Session, submission: Submission, checked: CheckResult) -> SubmissionReport:
    """Reject an upload that failed its check."""
    details = {"reason": checked.refusal, "log": checked.log, "reproduce": checked.reproduce}
    return _reject_and_keep(session, submission, **details)


def refuse_language(session: Session, submission: Submission, why: Rejected) -> SubmissionReport:
    """Reject an upload in a language that its tournament does not take."""
    language = why.about.get("language")
    return _reject_and_keep(session, submission, reason=str(why), missing_language=language)


def _reject_and_keep(
    session: Session, submission: Submission, **details: object
) -> SubmissionReport:
    """Keep its files for a regrade, in place of its owner's oldest, and mail them if they wish."""
    earlier = submissions.kept(session, submission.tournament_id, [submission.user_id])
    submission.is_kept = True
    drop_files(session, earlier[: 1 - REJECTIONS_KEPT])
    result = _finish_without_entry(session, submission, UploadState.REJECTED, **details)
    team = [session.get_one(User, id) for id in users.team_ids(session, submission.user_id)]
    if readers := [user for user in team if user.mails_rejections]:
        subject = f"{result.name} was not entered in {result.tournament}"
        path = f"/t/{quote(result.tournament)}/submissions/{submission.id}"
        outbox.queue(session, readers, subject, result.reason or "", path)
    return result


def drop_files(session: Session, kept: Iterable[Submission]) -> None:
    """Stop keeping the files of these rejected uploads."""
    for submission in kept:
        submission.is_kept = False
        bots.drop_archive_if_unused(session, submission.digest or "")


def supersede(session: Session, submission: Submission) -> None:
    reason = "It was skipped, because a newer upload of the same bot passed its check."
    _finish_without_entry(session, submission, UploadState.SUPERSEDED, reason=reason)


def fail(session: Session, submission_id: int, reason: str) -> None:
    """End an upload that did not come in whole, or whose sender stopped its check."""
    submission = session.get_one(Submission, submission_id)
    if submission.state in (UploadState.RECEIVING, UploadState.WAITING):
        _finish_without_entry(session, submission, UploadState.FAILED, reason=reason[:MAX_REASON])


def set_aside(session: Session, submission_id: int, reason: str, *, retries: bool = False) -> None:
    """Keep an upload that the platform could not check. With `retries`, it is queued again later.

    The pause grows with the upload's age, so that a long outage does not keep the checks busy.
    """
    submission = session.get_one(Submission, submission_id)
    if submission.state == UploadState.WAITING:
        pause = min(max(now() - submission.created, _MIN_RETRY_SECONDS), _MAX_RETRY_SECONDS)
        submission.retry_at = now() + pause if retries else None
        _finish_without_entry(
            session, submission, UploadState.SET_ASIDE, reason=reason[:MAX_REASON]
        )


def cancel(session: Session, submission: Submission, reason: str) -> SubmissionReport:
    """Reject an upload without checking it, and drop its files."""
    return _finish_without_entry(session, submission, UploadState.REJECTED, reason=reason)


def queue_again(found: Iterable[Submission]) -> int:
    """Queue the set-aside uploads again, keeping the time when they were sent. Say how many."""
    aside = [submission for submission in found if submission.state == UploadState.SET_ASIDE]
    for submission in aside:
        submission.state, submission.outcome_json = UploadState.WAITING, None
        submission.retry_at = None
    return len(aside)


def _finish_without_entry(
    session: Session, submission: Submission, state: UploadState, **details: object
) -> SubmissionReport:
    tournament = session.get_one(Tournament, submission.tournament_id)
    current = current_entry(session, tournament, submission.name)
    # Lone surrogates and NULs cannot be stored.
    reason = printable(str(details["reason"]))
    details |= {"state": state, "reason": reason, "version": current and current.number}
    return _finish(session, submission, report(session, submission).model_copy(update=details))


def _finish(session: Session, submission: Submission, result: SubmissionReport) -> SubmissionReport:
    result.id = submission.id
    submission.state, submission.outcome_json = result.state, result.model_dump_json()
    session.flush()
    if submission.digest:
        bots.drop_archive_if_unused(session, submission.digest)
    return result
