"""Check a stored upload, and enter it if it passes: once, however often this runs."""

from referee.common.errors import Forbidden, InputError
from referee.common.ticks import Tick
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import current_entry
from referee.contest.results.rating_history import ratings_before_leaving
from referee.contest.store import bots, submissions, tournaments
from referee.contest.store.tables import Submission, Tournament, User
from referee.contest.submissions import entries, outcomes
from referee.contest.submissions.check import CheckResult, Play, check_upload
from referee.contest.upload_state import UploadState
from referee.play.bundle.bundle import Bundle


def process_submission(arena: Arena, submission_id: int, play: Play, tick: Tick) -> None:
    with arena.database.read() as session:
        submission = session.get_one(Submission, submission_id)
        tournament = session.get_one(Tournament, submission.tournament_id)
        owner = session.get_one(User, submission.user_id).name if submission.user_id else None
    if submission.state != UploadState.WAITING:
        return
    bundle = arena.bundle(submission.digest or "", submission.name)
    arena.notify(f"Checking {submission.name} in the sandbox.")
    checked = check_upload(arena, tournament, bundle, owner, play, tick)
    record_check(arena, submission, bundle, checked)


def record_check(
    arena: Arena, submission: Submission, bundle: Bundle, checked: CheckResult
) -> None:
    with arena.database.read() as session:
        tournament = session.get_one(Tournament, submission.tournament_id)
        replaced = None if checked.refusal else current_entry(session, tournament, submission.name)
        ratings = ratings_before_leaving(session, tournament, replaced)
    with arena.database.write() as session:
        submission = session.get_one(Submission, submission.id)
        if submission.state != UploadState.WAITING:
            return
        if submissions.is_overtaken(session, submission):
            outcomes.supersede(session, submission)
            return
        try:
            bot, giving_way = entries.readmit(session, submission)
        except (InputError, Forbidden) as error:
            checked = CheckResult(refusal=str(error))
        if checked.refusal is None:
            if giving_way:
                tournament = session.get_one(Tournament, submission.tournament_id)
                tournaments.withdraw(session, tournament, giving_way.bot_id, bar=False)
            version = bots.add_version(session, bot, bundle, checked.pins, submission.created)
            outcomes.accept(session, submission, version, ratings, checked.warnings)
        else:
            outcomes.refuse(session, submission, checked)
