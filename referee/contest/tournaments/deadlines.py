"""A tournament's deadline, and users' extensions of it."""

from datetime import UTC, datetime
from typing import Literal

from sqlmodel import Session

from referee.common.errors import InputError, Remedy
from referee.contest.core.access import Caller
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament, find_user, require_open
from referee.contest.core.timestamps import format_utc, to_datetime
from referee.contest.store import extensions, teams
from referee.contest.store.tables import Submission, Tournament, now

_LAST_DEADLINE = datetime.max.replace(tzinfo=UTC)


def set_deadline(arena: Arena, caller: Caller, name: str, deadline: datetime) -> int:
    """Move everyone's deadline, and record who did it. Returns the tournament's id."""
    caller.require_organiser()
    with arena.database.write() as session:
        tournament = find_tournament(session, name)
        require_open(tournament)
        tournament.deadline = in_future(deadline)
        open_to_users(session, tournament)
        text = f"Set its deadline to {format_utc(tournament.deadline)}."
        record_action(session, caller, text, tournament)
    return tournament.id


def open_to_users(session: Session, tournament: Tournament) -> None:
    """Let a tournament that is not closed take users' uploads, and follow their teams."""
    if tournament.organisers_only:
        tournament.organisers_only = False
        teams.release(session, tournament)


def extend(arena: Arena, caller: Caller, name: str, deadline: datetime, user_name: str) -> int:
    """Give one user a later deadline. It may lie in the past, to excuse a late upload.

    Returns the tournament's id.
    """
    caller.require_organiser()
    seconds = _in_seconds(deadline)
    with arena.database.write() as session:
        tournament, user = find_tournament(session, name), find_user(session, user_name)
        if seconds > now():
            require_open(tournament)
            if tournament.organisers_only:
                raise InputError(
                    f"{tournament.name} takes no uploads from users, so an extension would do "
                    "nothing.",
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
    return tournament.id


def is_past(deadline: int | None, at: int) -> bool:
    """Say whether a time is too late for a deadline. The deadline's own second is in time."""
    return deadline is not None and at > deadline


def deadline_of(
    session: Session,
    tournament: Tournament,
    user_id: int | None,
    graded_in: Tournament | None = None,
) -> int | None:
    """Find a user's own deadline: everyone's, or the latest extension in their team.

    `graded_in` is a copy of the tournament. Its teams then count, and its extensions too.
    """
    if not (tournament.deadline and user_id):
        return tournament.deadline
    graded_in = graded_in or tournament
    member_ids = teams.member_ids(session, graded_in, user_id)
    extension = extensions.latest(session, {tournament.id, graded_in.id}, member_ids)
    return max(tournament.deadline, extension or 0)


def lateness(
    session: Session, upload: Submission, graded_in: Tournament | None = None
) -> Literal["on time", "in extension", "late"]:
    """Judge an upload by its user's deadline.

    A hand-in is entered after the deadline as a rule, so only its course system's mark counts.
    """
    if upload.hand_in or upload.marked_late:
        return "late" if upload.marked_late else "on time"
    tournament = session.get_one(Tournament, upload.tournament_id)
    if not is_past(tournament.deadline, upload.created):
        return "on time"
    own = deadline_of(session, tournament, upload.user_id, graded_in)
    return "late" if is_past(own, upload.created) else "in extension"


def extensions_seen_by(
    session: Session, tournament: Tournament, caller: Caller
) -> dict[str, datetime]:
    """By the user's name. One that everyone's deadline has caught up with is left out."""
    if not (tournament.deadline and caller.is_authenticated):
        return {}
    return {
        user.name: to_datetime(deadline)
        for user, deadline in extensions.list_all(session, tournament)
        if deadline > tournament.deadline and caller.may_manage(user.id)
    }


def in_future(deadline: datetime) -> int:
    if deadline.timestamp() <= now():
        raise InputError(
            f"The deadline, {deadline:%Y-%m-%d %H:%M %Z}, has already passed.", field="deadline"
        )
    return _in_seconds(deadline)


def _in_seconds(deadline: datetime) -> int:
    if deadline > _LAST_DEADLINE:
        raise InputError("A deadline must be before the end of the year 9999.")
    return int(deadline.timestamp())
