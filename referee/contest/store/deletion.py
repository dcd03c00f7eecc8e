"""Deleting a tournament, and handing what it has over to one that replaces it.

Its row stays, so that a job in flight finds it and its id is never used again.
"""

from collections.abc import Sequence

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from referee.contest.store.tables import (
    DONE,
    Action,
    Entry,
    Extension,
    FixedTeam,
    Log,
    Match,
    MatchNotes,
    Rating,
    Record,
    ReleasedMark,
    StoredLuckModel,
    Submission,
    Tournament,
)


def games_stored(session: Session, tournament: Tournament) -> int:
    """Count a tournament's stored games, with those of replaced and withdrawn entries."""
    query = select(func.sum(Match.games)).where(Match.tournament_id == tournament.id)
    return session.exec(query.where(Match.state == DONE)).one() or 0


def mark_deleted(session: Session, tournament: Tournament) -> None:
    tournament.deleted, tournament.precision = True, None
    # No name has a key in capitals, so the name is free again.
    tournament.name, tournament.key = f"{tournament.name} (deleted)", f"DELETED {tournament.id}"
    tournament.scheduled_revision = tournament.revision = tournament.revision + 1
    session.flush()


def hand_over(session: Session, old: Tournament, new: Tournament) -> None:
    """Move entries (past and banned too), teams, extensions, uploads and the record to `new`."""
    connection = session.connection()
    new.revision += 1
    for table in (Entry, FixedTeam, Extension, Submission, Action):
        moved = update(table).where(col(table.tournament_id) == old.id).values(tournament_id=new.id)
        connection.execute(moved.values(revision=new.revision) if table is Entry else moved)
    copies = update(Tournament).where(col(Tournament.source_id) == old.id)
    connection.execute(copies.values(source_id=new.id))


def delete_all_but_matches(session: Session, tournament: Tournament) -> None:
    for table in (Entry, FixedTeam, Rating, ReleasedMark, StoredLuckModel):
        session.execute(delete(table).where(col(table.tournament_id) == tournament.id))


def delete_some_matches(session: Session, most: int) -> int:
    """Delete up to `most` matches of deleted tournaments, with their games. Say how many."""
    deleted = select(Tournament.id).where(Tournament.deleted)
    query = select(Match.id).where(col(Match.tournament_id).in_(deleted))
    ids = session.exec(query.limit(most)).all()
    delete_matches(session, ids)
    return len(ids)


def delete_matches(session: Session, ids: Sequence[int]) -> None:
    """Delete these matches, with their games, logs and notes."""
    for table in (MatchNotes, Log, Record):
        session.execute(delete(table).where(col(table.match_id).in_(ids)))
    session.execute(delete(Match).where(col(Match.id).in_(ids)))
