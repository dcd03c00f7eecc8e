"""Putting users in a team, and taking them out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlmodel import Session

from referee.common.errors import InputError
from referee.common.text import clean_name, name_key, some_people
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament, find_user
from referee.contest.core.operations import operation
from referee.contest.people.reports import Team
from referee.contest.store import teams, tournaments
from referee.contest.store import users as stored_users
from referee.contest.store.tables import User

MAX_NAMED_MEMBERS = 100


@operation("POST", "/teams/{team}", who=Role.ORGANISER)
def change_team(
    arena: Arena,
    caller: Caller,
    team: str,
    users: Sequence[str],
    leave: bool = False,
    tournament: str | None = None,
    course: str | None = None,
) -> Team:
    """Put users in a team, or with `leave` take them out. Each takes their own bots along.

    A closed tournament keeps its teams, unless it is the `tournament` that is named.
    """
    team = clean_name(team, "team")
    if not 1 <= len(users) <= MAX_NAMED_MEMBERS:
        raise InputError(f"Name from 1 to {MAX_NAMED_MEMBERS} users.")
    with arena.database.read() as session:
        ids = dict.fromkeys(find_user(session, caller.course.id, name).id for name in users)
    with arena.database.write() as session:
        chosen = find_tournament(session, tournament) if tournament else None
        corrected = chosen if chosen and chosen.has_fixed_teams else None
        fixed = teams.of(session, corrected) if corrected else teams.Teams({}, {})
        known = [*stored_users.team_names(session, caller.course.id), *fixed.names.values()]
        team = {name_key(each): each for each in known}.get(name_key(team), team)
        named = [session.get_one(User, id) for id in ids]
        for user in named:
            if leave and team not in (user.team, fixed.name_of(user.id)):
                raise InputError(f"{user.name} is not in {team}.")
            user.team = _team_after(user.team, team, leave)
        who = some_people([user.name for user in named])
        text = f"Took {who} out of {team}." if leave else f"Put {who} in the team {team}."
        record_action(session, caller, text)
        if corrected:
            after = {id: _team_after(fixed.name_of(id), team, leave) for id in ids}
            fixed = replace(fixed, names=_updated(fixed.names, after))
            teams.fix(session, corrected, fixed)
            record_action(session, caller, f"Corrected its teams. {text}", corrected)
        members = [
            user.name
            for user in stored_users.list_all(session, caller.course.id)
            if (fixed.name_of(user.id) if corrected else user.team) == team
        ]
        return Team(team=team, members=members, unchanged_in=_differing(session, named))


def _team_after(current: str | None, team: str, leave: bool) -> str | None:
    if leave:
        return None if current == team else current
    return team


def _updated(names: Mapping[int, str], changes: Mapping[int, str | None]) -> dict[int, str]:
    return {id: team for id, team in {**names, **changes}.items() if team}


def _differing(session: Session, named: Sequence[User]) -> list[str]:
    """The tournaments that have any of these users in another team than their own."""
    fixed = {
        each.name: teams.of(session, each)
        for each in tournaments.list_all(session, named[0].course_id)
    }
    return [
        name
        for name, its_teams in fixed.items()
        if any(its_teams.name_of(user.id) != user.team for user in named)
    ]
