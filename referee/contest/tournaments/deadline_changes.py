"""Moving a tournament's deadline, for everyone or for one user."""

from pydantic import AwareDatetime
from sqlmodel import Session

from referee.common.errors import InputError, NeedsConfirmation, Remedy
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament, find_user, require_open
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import format_utc
from referee.contest.store import extensions
from referee.contest.store.tables import Tournament, User, now
from referee.contest.tournaments.deadlines import in_seconds, is_past, offset_of, open_to_users
from referee.contest.tournaments.lifecycle import report_of
from referee.contest.tournaments.reports import TournamentReport


@operation("PUT", "/tournaments/{tournament}/deadline", who=Role.STAFF)
def set_deadline(
    arena: Arena,
    caller: Caller,
    tournament: str,
    deadline: AwareDatetime,
    user: str | None = None,
    confirm: bool = False,
) -> TournamentReport:
    """Move everyone's deadline, or give one `user` and their team an extension.

    An assistant may only give extensions.
    An extension may lie in the past, to excuse a late upload. So may everyone's deadline, to judge
    hand-ins by it, but that takes `confirm`.
    """
    with arena.database.write() as session:
        found = find_tournament(session, tournament)
        if user is None:
            caller.require(Role.ORGANISER)
            require_open(found)
            found.deadline, found.deadline_offset = in_seconds(deadline), offset_of(deadline)
            if not is_past(found.deadline, now()):
                open_to_users(session, found)
            elif not confirm:
                raise NeedsConfirmation(
                    f"{deadline:%Y-%m-%d %H:%M %Z} has already passed. Users could no longer enter "
                    f"bots in {found.name}, and all that came after that time would be late."
                )
            record_action(
                session, caller, f"Set its deadline to {format_utc(found.deadline)}.", found
            )
        else:
            extended = find_user(session, found.course_id, user)
            _extend(session, caller, found, extended, in_seconds(deadline))
    return report_of(arena, caller, found.id)


def _extend(
    session: Session, caller: Caller, tournament: Tournament, user: User, seconds: int
) -> None:
    if seconds > now():
        require_open(tournament)
        if tournament.organisers_only:
            raise InputError(
                f"{tournament.name} takes no uploads from users, so an extension would do nothing.",
                Remedy.ENTER_FOR_USER,
            )
    if not tournament.deadline:
        raise InputError(f"{tournament.name} has no deadline, so nobody needs an extension.")
    if seconds < tournament.deadline:
        raise InputError(
            f"An extension cannot end before everyone's deadline, "
            f"{format_utc(tournament.deadline)}."
        )
    extensions.grant(session, tournament, user.id, seconds)
    text = f"Gave {user.name} an extension until {format_utc(seconds)}."
    record_action(session, caller, text, tournament)
