"""The record of what organisers did."""

from sqlmodel import Session

from referee.common.limits import DEFAULT_RECORD_ROWS, check_limit
from referee.common.text import printable
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.contest.core.operations import operation
from referee.contest.core.reports import ActionReport, Actions
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import actions
from referee.contest.store.tables import Action, Tournament


def record_action(
    session: Session, caller: Caller, text: str, tournament: Tournament | None = None
) -> None:
    """Record what an organiser did, in the change's own transaction. Other users are ignored."""
    if caller.organiser:
        tournament_id = tournament.id if tournament else None
        session.add(
            Action(organiser=caller.name, tournament_id=tournament_id, text=printable(text))
        )


@operation("GET", "/actions", who=Role.ORGANISER)
def list_actions(
    arena: Arena, caller: Caller, tournament: str | None = None, limit: int = DEFAULT_RECORD_ROWS
) -> Actions:
    """List the newest things that organisers did."""
    check_limit(limit)
    with arena.database.read() as session:
        chosen = find_tournament(session, tournament) if tournament else None
        found = actions.newest(session, chosen, limit + 1)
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
