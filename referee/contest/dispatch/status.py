"""Workers, the queue, and the jobs that were set aside."""

from sqlmodel import Session

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.dispatch.hub_notice import live_hub
from referee.contest.dispatch.reports import (
    MAX_FAILED,
    FailedMatch,
    FailedSubmission,
    Status,
    WorkerReport,
)
from referee.contest.results.stored_games import lineup_of
from referee.contest.store import courses, matches, submissions, tournaments
from referee.contest.submissions import outcomes
from referee.contest.tournaments import planning
from referee.contest.upload_state import UploadState


@operation("GET", "/status", who=Role.ANYONE, scope=whole_arena)
def status(arena: Arena, caller: Caller) -> Status:
    """Show the workers, the queue, and the jobs that were set aside."""
    hub = live_hub(arena)
    with arena.database.read() as session:
        all_tournaments = tournaments.list_all(session)
        own_courses = {c.id for c in courses.list_all(session) if caller.within(c).organiser}
        own = {each.id for each in all_tournaments if each.course_id in own_courses}
        progress = [planning.progress(session, tournament) for tournament in all_tournaments]
        failed = [
            FailedMatch(
                tournament=tournament.name,
                match=match.id,
                bots=[bot.name for bot in lineup_of(session, match)],
                error=match.error if tournament.id in own else None,
            )
            for tournament in all_tournaments
            for match in matches.failed(session, tournament, MAX_FAILED)
        ]
        return Status(
            database="postgresql" if arena.database.is_postgres else "sqlite",
            needs_workers=not hub.notice.runs_bots if hub else arena.database.is_postgres,
            # A worker is named after its machine, which is not for everyone to know.
            workers=[
                WorkerReport(name=worker.name if own_courses else f"worker {n}", jobs=worker.jobs)
                for n, worker in enumerate(hub.workers if hub else (), start=1)
            ],
            submissions_waiting=len(submissions.waiting(session)),
            matches_waiting=sum(each.waiting for each in progress),
            matches_failed=sum(each.matches_failed for each in progress),
            failed=failed,
            failed_submissions=_failed_submissions(session, own),
        )


def _failed_submissions(session: Session, tournament_ids: set[int]) -> list[FailedSubmission]:
    aside = submissions.in_state(session, UploadState.SET_ASIDE) if tournament_ids else []
    shown = [each for each in aside if each.tournament_id in tournament_ids][-MAX_FAILED:]
    reports = (outcomes.report(session, each) for each in shown)
    return [
        FailedSubmission(
            tournament=each.tournament,
            submission=each.id or 0,
            bot=each.name,
            error=each.reason or "",
        )
        for each in reports
    ]
