"""Removing a user."""

from sqlmodel import Session

from referee.common.errors import InputError, NeedsConfirmation
from referee.common.text import some_names
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena, clean_up_after
from referee.contest.core.lookup import find_user
from referee.contest.core.operations import operation
from referee.contest.people.reports import RemovedUser
from referee.contest.people.users import require_another_organiser
from referee.contest.store import bots, submissions, tournaments, users
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Tournament, User
from referee.contest.submissions import outcomes


@operation("DELETE", "/users/{user}", who=Role.ORGANISER)
def remove_user(
    arena: Arena, caller: Caller, user: str, confirm: bool = False, course: str | None = None
) -> RemovedUser:
    """Remove a user. Their bots and uploads go to their team, or leave open tournaments."""
    with arena.database.write() if confirm else arena.database.read() as session:
        found = find_user(session, caller.course.id, user)
        require_removable(session, caller, found)
        heir = heir_of(session, found)
        leaving = [] if heir else _open_entries(session, found)
        report = RemovedUser(
            name=found.name,
            withdrawn=sorted({entry.name for _, entry in leaving}),
            passed_on=[bot.name for bot in bots.owned_by(session, [found.id]) if heir],
        )
        if not confirm:
            raise NeedsConfirmation(_what_is_lost(report))
        record_action(session, caller, f"Removed the user {found.name}.")
        remove(session, found)
    clean_up_after(arena, caller)
    return report


def require_removable(session: Session, caller: Caller, user: User) -> None:
    if user.id == caller.user_id:
        raise InputError("You cannot remove yourself. Another organiser can.")
    require_another_organiser(session, caller, user)


def heir_of(session: Session, user: User) -> int | None:
    """Give the id of the team-mate who takes over a user's bots, if they have one."""
    return min(users.team_ids(session, user.id) - {user.id}, default=None)


def remove(session: Session, user: User) -> None:
    if heir := heir_of(session, user):
        for bot in bots.owned_by(session, [user.id]):
            bot.owner_id = user.id if bot.erased else heir
    else:
        for tournament, entry in _open_entries(session, user):
            tournaments.withdraw(session, tournament, entry.bot_id, bar=False)
    for submission in submissions.unfinished(session):
        if submission.user_id == user.id and heir:
            submission.user_id = heir
        elif submission.user_id == user.id:
            outcomes.cancel(session, submission, "Its owner was removed.")
    for tournament in tournaments.list_all(session, user.course_id):
        outcomes.drop_files(session, submissions.kept(session, tournament.id, [user.id]))
    users.remove(user)


def _open_entries(session: Session, user: User) -> list[tuple[Tournament, BotVersion]]:
    return [
        (tournament, entry)
        for tournament in tournaments.list_all(session, user.course_id)
        if not tournament.has_fixed_teams
        for entry in tournaments.entries(session, tournament)
        if entry.owner_id == user.id
    ]


def _what_is_lost(report: RemovedUser) -> str:
    text = f"This removes {report.name} for good, with their token and their row of the roster."
    if report.withdrawn:
        text += f" It withdraws {some_names(report.withdrawn)} from every open tournament."
    if report.passed_on:
        text += f" Their team keeps {some_names(report.passed_on)}."
    return text
