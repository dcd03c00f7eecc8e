"""Who may see a tournament's results, and the owners of its bots."""

from referee.common.errors import Forbidden
from referee.contest.core.access import Caller
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.reports import hidden_notice


def sees_results(caller: Caller, tournament: Tournament) -> bool:
    return caller.organiser or not tournament.hidden


def require_results(caller: Caller, tournament: Tournament) -> None:
    """Refuse a caller who may not see results. Games, logs and reviews count: they show who won."""
    if not sees_results(caller, tournament):
        raise Forbidden(hidden_notice(tournament.name))


def sees_owner(caller: Caller, tournament: Tournament, owner_id: int | None) -> bool:
    return caller.may_manage(owner_id) if tournament.hide_owners else caller.is_authenticated


def seed_seen_by(caller: Caller, tournament: Tournament) -> str | None:
    """Give a closed tournament's seed in hex, or None if the caller may not see it.

    It is hidden with the results, since with it an author could play their games at home.
    """
    return tournament.seed.hex() if tournament.closed and sees_results(caller, tournament) else None
