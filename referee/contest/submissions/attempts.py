"""The record of every attempt to enter a bot: whose, when, and how it ended."""

from sqlmodel import Session

from referee.common.limits import DEFAULT_RECORD_ROWS, check_limit
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_user
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import submissions, users
from referee.contest.store.tables import Submission, Tournament
from referee.contest.submissions import outcomes
from referee.contest.submissions.reports import Attempt, Attempts
from referee.contest.tournaments.deadlines import lateness
from referee.contest.tournaments.lifecycle import reading


@operation("GET", "/submissions", who=Role.USER)
def list_submissions(
    arena: Arena,
    caller: Caller,
    tournament: str | None = None,
    user: str | None = None,
    limit: int = DEFAULT_RECORD_ROWS,
    course: str | None = None,
) -> Attempts:
    """List the newest attempts: everyone's for the staff, and otherwise the caller's team's."""
    check_limit(limit)
    if user and user != caller.name:
        caller.require(Role.STAFF)
    tournament_id = None
    if tournament:
        with reading(arena, caller, tournament) as (_, chosen):
            tournament_id = chosen.id
    with arena.database.read() as session:
        user_id = find_user(session, caller.course.id, user).id if user else caller.user_id
        user_ids = users.team_ids(session, user_id) if user or not caller.is_staff else None
        found = submissions.newest(session, caller.course.id, tournament_id, user_ids, limit + 1)
        attempts = [_attempt(session, *row) for row in reversed(found[:limit])]
    return Attempts(submissions=attempts, has_earlier=len(found) > limit)


def _attempt(
    session: Session, submission: Submission, tournament: Tournament, user: str | None
) -> Attempt:
    timing = lateness(session, submission)
    report = outcomes.report(session, submission)
    return Attempt(
        **report.model_dump(exclude={"id", "tournament", "log"}),
        id=submission.id,
        tournament=tournament.name,
        time=to_datetime(submission.created),
        user=user,
        sender=submission.sender,
        by_organiser=submission.by_organiser,
        late=timing == "late",
        in_extension=timing == "in extension",
        hand_in=submission.hand_in,
        hand_in_number=submission.hand_in_number,
        handed_in=to_datetime(submission.handed_in) if submission.handed_in else None,
    )
