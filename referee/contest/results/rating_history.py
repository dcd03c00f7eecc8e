"""The history of ratings, which keeps what a replaced or withdrawn version last scored.

A fit takes seconds in a large field, so it is done in a snapshot and never under the write lock.
"""

from sqlmodel import Session

from referee.contest.core.arena import Arena
from referee.contest.results.snapshots import fit_tally
from referee.contest.store import matches, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import DONE, Rating, Tournament


def ratings_before_leaving(
    session: Session, tournament: Tournament, entry: BotVersion | None
) -> list[Rating]:
    """Give the ratings to add to the history as `entry` leaves, if it has played since its last."""
    if entry is None:
        return []
    games = matches.counts(session, tournament, entry.id)[DONE].games
    last = tournaments.last_ratings(session, tournament, [entry.id]).get(entry.id)
    return [] if games in (0, last and last.games) else _new_ratings(session, tournament)


def record_if_finished(arena: Arena, tournament_id: int) -> None:
    """Add the current ratings to the history, if no match of the tournament still waits.

    Call it after a match is committed, so that of two that end together, one sees both.
    """
    with arena.database.read() as session:
        tournament = session.get_one(Tournament, tournament_id)
        if tournament.deleted or matches.any_waiting(session, tournament):
            return
        ratings = _new_ratings(session, tournament)
    with arena.database.write(shared_lock=True) as session:
        tournaments.add_ratings(session, ratings)


def _new_ratings(session: Session, tournament: Tournament) -> list[Rating]:
    """Of each entry whose number of games has changed since it was last recorded."""
    current = fit_tally(session, tournament).standings
    last = tournaments.last_ratings(session, tournament, list(current))
    return [
        Rating(
            tournament_id=tournament.id,
            version_id=id,
            **standing.model_dump(include={"elo", "low", "high", "games"}),
        )
        for id, standing in current.items()
        if standing.elo is not None and not (id in last and last[id].games == standing.games)
    ]
