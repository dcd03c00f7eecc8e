"""Playing to a precision: whenever a round ends or the entries change, size the next round."""

import time
from collections.abc import Callable

from sqlmodel import Session

from referee.common.text import plural
from referee.contest.core.arena import Arena
from referee.contest.results.precision import forecast_of
from referee.contest.results.snapshots import fit_tally
from referee.contest.store import matches, tournaments
from referee.contest.store.tables import Tournament
from referee.contest.tournaments import planning

# The games per lineup are lowered only to less than this share, since that plans them all again.
_WORTH_LOWERING = 0.7


def needs_plan(session: Session, tournament: Tournament) -> bool:
    round_has_ended = planning.is_settling(tournament) and not matches.any_waiting(
        session, tournament
    )
    return round_has_ended or not planning.is_planned(tournament)


def plan(arena: Arena, tournament_id: int, sleep: Callable[[float], None] = time.sleep) -> None:
    """Store the matches that are due. It is safe to stop at any moment, or to run twice."""
    while size_next_round(arena, tournament_id):
        planning.plan(arena, tournament_id, sleep)


def size_next_round(arena: Arena, tournament_id: int) -> bool:
    """Set the games per lineup, or note that no round is left. Say whether a plan was needed."""
    with arena.database.read() as session:
        snapshot = session.get_one(Tournament, tournament_id)
        if not (is_needed := needs_plan(session, snapshot)) or not planning.is_settling(snapshot):
            return is_needed
        games = _games_per_lineup(session, snapshot)
    with arena.database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        if tournament.revision != snapshot.revision:
            return True
        if games != tournament.games_per_lineup:
            tournaments.set_games(session, tournament, games)
        elif planning.is_planned(snapshot):
            tournament.settled_revision = tournament.revision
    if games > snapshot.games_per_lineup and planning.is_planned(snapshot):
        arena.notify(f"{snapshot.name} goes on to {plural(games, 'game')} a lineup.")
    return True


def _games_per_lineup(session: Session, tournament: Tournament) -> int:
    current = tournament.games_per_lineup
    if not (forecast := forecast_of(tournament, fit_tally(session, tournament))):
        return current
    games = forecast.next_round()
    if games > current:
        return current if matches.any_waiting(session, tournament) else games
    return games if games < _WORTH_LOWERING * current else min(current, forecast.cap)
