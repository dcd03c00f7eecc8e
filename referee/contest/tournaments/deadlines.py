"""A tournament's deadline, and users' extensions of it."""

import math
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlmodel import Session

from referee.common.errors import InputError, Remedy
from referee.contest.core.access import Caller
from referee.contest.core.timestamps import to_datetime
from referee.contest.store import extensions, teams
from referee.contest.store.tables import Submission, Tournament, now

_DAY = 24 * 3600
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


def lateness(session: Session, upload: Submission) -> Literal["on time", "in extension", "late"]:
    """Judge an upload by its user's deadline, and by everyone's."""
    if days_late(session, upload):
        return "late"
    sent, tournament = _time_sent(upload), session.get_one(Tournament, upload.tournament_id)
    return "in extension" if sent and is_past(tournament.deadline, sent) else "on time"


def days_late(session: Session, upload: Submission, graded_in: Tournament | None = None) -> int:
    """Count the days, each begun, by which an upload missed its user's deadline.

    A hand-in is entered after the deadline as a rule, so it goes by its course system's mark, or by
    the time at which that system took it. The mark alone counts as one day.
    """
    sent, tournament = _time_sent(upload), session.get_one(Tournament, upload.tournament_id)
    days = 0
    if sent and is_past(tournament.deadline, sent):
        own = deadline_of(session, tournament, upload.user_id, graded_in) or sent
        days = math.ceil((sent - own) / _DAY)
    return max(days, int(upload.marked_late))


def _time_sent(upload: Submission) -> int | None:
    return upload.handed_in if upload.hand_in else upload.created


def extensions_seen_by(
    session: Session, tournament: Tournament, caller: Caller
) -> dict[str, datetime]:
    """Give the extensions the caller may see, by user name, if later than everyone's deadline."""
    if not (tournament.deadline and caller.is_in_course):
        return {}
    return {
        user.name: to_datetime(deadline)
        for user, deadline in extensions.list_all(session, tournament)
        if deadline > tournament.deadline and caller.may_read(user.id)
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
