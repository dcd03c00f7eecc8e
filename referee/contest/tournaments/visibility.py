"""Who may see a tournament's results, its seed, and the owners of its bots."""

from sqlmodel import Session

from referee.common.errors import Forbidden
from referee.contest.core.access import Caller
from referee.contest.membership import CourseRef
from referee.contest.store import courses
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.reports import hidden_notice


def courses_seen_by(session: Session, caller: Caller) -> list[CourseRef]:
    """List the courses to show a caller unasked: their own, or all if they are in none."""
    return [each.course for each in caller.memberships] or courses.list_all(session)


def sees_results(caller: Caller, tournament: Tournament) -> bool:
    return caller.is_staff or not tournament.hidden


def require_results(caller: Caller, tournament: Tournament) -> None:
    """Refuse a caller who may not see results. Games, logs and reviews count: they show who won."""
    if not sees_results(caller, tournament):
        raise Forbidden(hidden_notice(tournament.name))


def sees_owner(caller: Caller, tournament: Tournament, owner_id: int | None) -> bool:
    return caller.may_read(owner_id) if tournament.hide_owners else caller.is_in_course


def seed_seen_by(caller: Caller, tournament: Tournament) -> str | None:
    """Give a closed tournament's seed in hex, or None if the caller may not see it.

    While the results are hidden only organisers do, since with it an author could play their games
    at home.
    """
    is_shown = tournament.closed and (caller.organiser or not tournament.hidden)
    return tournament.seed.hex() if is_shown else None
