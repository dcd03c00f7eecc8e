"""Who may change a tournament's entries. The use cases raise these answers, and pages show them."""

from typing import Literal

from sqlmodel import Session

from referee.common.errors import ArenaError, Forbidden
from referee.contest.core.access import Caller
from referee.contest.core.lookup import why_not_open
from referee.contest.core.timestamps import format_utc
from referee.contest.store import tournaments
from referee.contest.store.tables import Tournament
from referee.contest.tournaments.deadlines import deadline_of, is_past
from referee.contest.tournaments.reports import Phase


def phase_of(tournament: Tournament, deadline: int | None, at: int) -> Phase:
    """Say how open a tournament is at some time, to a user with that deadline."""
    if tournament.closed:
        return "closed"
    if tournament.organisers_only:
        return "closed to users"
    return "past its deadline" if is_past(deadline, at) else "open"


def refusal(
    session: Session,
    tournament: Tournament,
    caller: Caller,
    change: Literal["submit", "roll back", "withdraw"],
    at: int,
) -> ArenaError | None:
    """Say why the caller may not change their entry at that time, or give None if they may."""
    if caller.organiser or tournament.closed or tournament.deleted:
        return why_not_open(tournament)
    name, deadline = tournament.name, deadline_of(session, tournament, caller.user_id)
    phase = phase_of(tournament, deadline, at)
    if phase == "closed to users":
        return Forbidden(
            f"{name} plays the entries of a closed tournament, so only an organiser can "
            "change them."
        )
    if deadline and phase == "past its deadline":
        whose = "The deadline of" if deadline == tournament.deadline else "Your extension in"
        return Forbidden(f"{whose} {name} passed at {format_utc(deadline)}.")
    if change == "submit" and tournament.practice:
        return Forbidden(
            f"{name} is a practice tournament. Its seed was chosen and could be guessed, so only "
            "organisers can submit to it."
        )
    return None if change == "withdraw" else ban(session, tournament, caller)


def ban(session: Session, tournament: Tournament, caller: Caller) -> Forbidden | None:
    """Give the refusal for a user whose bot an organiser has withdrawn, or else None."""
    if caller.organiser or not tournaments.is_banned(session, tournament, caller.user_id):
        return None
    return Forbidden(
        f"The organiser withdrew a bot of yours from {tournament.name}, so only they can enter "
        "one for you there."
    )
