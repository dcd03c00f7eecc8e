"""Where each user stands in a tournament, apart from their rating."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.grades.reports import Member, Status
from referee.contest.people.reports import UserReport
from referee.contest.people.users import user_reports
from referee.contest.store import submissions, teams, tournaments
from referee.contest.store.tables import Tournament
from referee.contest.store.teams import Group, Teams
from referee.contest.tournaments.deadlines import extensions_seen_by
from referee.contest.tournaments.lifecycle import reading
from referee.contest.upload_state import MAY_BE_CHECKED


@operation(who=Role.STAFF)
def class_list(arena: Arena, caller: Caller, tournament: str) -> list[Member]:
    """Say where each user stands in a tournament, apart from their rating."""
    with reading(arena, caller, tournament) as (session, found):
        users = user_reports(session, found.course_id, [found])
        its_teams = teams.of(session, found)
        states = attempt_states(session, found, its_teams)
        granted = extensions_seen_by(session, found, caller)
        barred = [bot for bot in tournaments.owned_bots(session, found, None) if bot.barred]
    group = its_teams.group_of
    bans = {group(bot.owner_id): bot.name for bot in barred}
    by_time = sorted((granted[u.name], id) for id, u in users.items() if u.name in granted)
    extensions = {group(id): time for time, id in by_time}
    return [
        Member(
            user,
            team=its_teams.name_of(id),
            status=status_of(user, states[group(id)]),
            attempts=len(states[group(id)]),
            extension=extensions.get(group(id)),
            banned_bot=bans.get(group(id)),
        )
        for id, user in users.items()
    ]


def attempt_states(
    session: Session, tournament: Tournament, its_teams: Teams
) -> defaultdict[Group, list[str]]:
    """List each team's or lone user's attempt states, here or where this was copied from."""
    lineage, states = tournaments.lineage(session, tournament), defaultdict[Group, list[str]](list)
    for user_id, state in submissions.states(session, lineage, tournament.last_submission_id):
        states[its_teams.group_of(user_id)].append(state)
    return states


def status_of(user: UserReport, states: Sequence[str]) -> Status:
    if user.bots:
        return "entered"
    if not states:
        return "never tried"
    if any(state in MAY_BE_CHECKED for state in states):
        return "waiting"
    return "rejected" if set(states) == {"rejected"} else "not entered"
