"""The record of what organisers and assistants did."""

from sqlmodel import Session

from referee.common.limits import DEFAULT_RECORD_ROWS, check_limit
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.contest.core.operations import operation
from referee.contest.core.reports import ActionReport, Actions
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import actions
from referee.contest.store.tables import Tournament


def record_action(
    session: Session, caller: Caller, text: str, tournament: Tournament | None = None
) -> None:
    """Record what one of the staff did, in the change's own transaction. Students are ignored."""
    if caller.is_staff:
        actions.add(session, caller.course.id, caller.name, text, tournament)


@operation("GET", "/actions", who=Role.STAFF)
def list_actions(
    arena: Arena,
    caller: Caller,
    tournament: str | None = None,
    limit: int = DEFAULT_RECORD_ROWS,
    course: str | None = None,
) -> Actions:
    """List the newest things that a course's organisers and assistants did."""
    check_limit(limit)
    with arena.database.read() as session:
        chosen = find_tournament(session, tournament) if tournament else None
        found = actions.newest(session, caller.course.id, chosen, limit + 1)
    reports = [
        ActionReport(
            time=to_datetime(action.created),
            organiser=action.organiser,
            tournament=name,
            action=action.text,
        )
        for action, name in reversed(found[:limit])
    ]
    return Actions(actions=reports, has_earlier=len(found) > limit)
