"""Where each user stands in a tournament, apart from their rating."""

from collections.abc import Mapping, Sequence

from sqlmodel import Session

from referee.accounts.reports import UserReport
from referee.accounts.users import user_reports
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.course.reports import Member, Status
from referee.store import submissions, tournaments
from referee.store.tables import Tournament
from referee.tournament.deadlines import extensions_seen_by
from referee.tournament.lifecycle import reading


def class_list(arena: Arena, caller: Caller, name: str) -> list[Member]:
    caller.require_organiser()
    with reading(arena, caller, name) as (session, tournament):
        users = user_reports(session, [tournament])
        states = attempt_states(session, tournament, users)
        granted = extensions_seen_by(session, tournament, caller)
        barred = [bot for bot in tournaments.owned_bots(session, tournament, None) if bot.barred]
    group = {id: user.team or id for id, user in users.items()}
    bans = {group[bot.owner_id]: bot.name for bot in barred if bot.owner_id in group}
    by_time = sorted((granted[u.name], id) for id, u in users.items() if u.name in granted)
    extensions = {group[id]: time for time, id in by_time}
    return [
        Member(
            user,
            status=status_of(user, states[id]),
            attempts=len(states[id]),
            extension=extensions.get(group[id]),
            banned_bot=bans.get(group[id]),
        )
        for id, user in users.items()
    ]


def attempt_states(
    session: Session, tournament: Tournament, users: Mapping[int, UserReport]
) -> dict[int, list[str]]:
    """By user: how each of their team's attempts ended, here or where this was copied from."""
    shared: dict[str | int, list[str]] = {user.team or id: [] for id, user in users.items()}
    for id, state in submissions.states(session, tournaments.lineage(session, tournament)):
        if id is not None and id in users:
            shared[users[id].team or id].append(state)
    return {id: shared[user.team or id] for id, user in users.items()}


def status_of(user: UserReport, states: Sequence[str]) -> Status:
    if user.bots:
        return "entered"
    if not states:
        return "never tried"
    if "waiting" in states:
        return "waiting"
    return "rejected" if set(states) == {"rejected"} else "not entered"
