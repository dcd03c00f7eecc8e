"""A tournament's deadline, and users' extensions of it."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlmodel import Session

from referee.common.errors import InputError, Remedy
from referee.contest.core.access import Caller
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import extensions, teams
from referee.contest.store.tables import Submission, Tournament, now

_FIRST_DEADLINE = datetime(1971, 1, 1, tzinfo=UTC)
_LAST_DEADLINE = datetime.max.replace(tzinfo=UTC)


def open_to_users(session: Session, tournament: Tournament) -> None:
    """Let a tournament that is not closed take users' uploads, and follow their teams."""
    if tournament.organisers_only:
        tournament.organisers_only = False
        teams.release(session, tournament)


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

    A hand-in is entered after the deadline as a rule, so it goes by its course system's mark, or by
    the time at which that system took it. With neither, it is on time.
    """
    if upload.marked_late:
        return "late"
    sent = upload.handed_in if upload.hand_in else upload.created
    tournament = session.get_one(Tournament, upload.tournament_id)
    if sent is None or not is_past(tournament.deadline, sent):
        return "on time"
    own = deadline_of(session, tournament, upload.user_id, graded_in)
    return "late" if is_past(own, sent) else "in extension"


def extensions_seen_by(
    session: Session, tournament: Tournament, caller: Caller
) -> dict[str, datetime]:
    """Give the extensions the caller may see, by user name, if later than everyone's deadline."""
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
            f"The deadline, {deadline:%Y-%m-%d %H:%M %Z}, has already passed.",
            Remedy.SET_PAST_DEADLINE,
            field="deadline",
        )
    return in_seconds(deadline)


def in_seconds(deadline: datetime) -> int:
    if not _FIRST_DEADLINE <= deadline <= _LAST_DEADLINE:
        raise InputError("A deadline must be from the years 1971 to 9999.")
    return int(deadline.timestamp())


def offset_of(deadline: datetime) -> int:
    """Give how many seconds east of UTC a deadline was written."""
    return int((deadline.utcoffset() or timedelta()).total_seconds())
