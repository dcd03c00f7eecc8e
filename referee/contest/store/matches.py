"""Queries on the schedule: which matches there are, and the state of each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, insert, update
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import Select, SelectOfScalar

from referee.common.text import printable
from referee.contest.store.tables import (
    DONE,
    FAILED,
    WAITING,
    Entry,
    Match,
    MatchParticipant,
    Tournament,
)

_MAX_ERROR = 2000


class MatchPlan(NamedTuple):
    """A range of games for one lineup of version ids."""

    lineup: tuple[int, ...]
    first: int
    games: int


@dataclass(frozen=True)
class Count:
    matches: int = 0
    games: int = 0


def lineup_ids(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split()))


def active(
    session: Session,
    tournament: Tournament,
    state: str | None = None,
    involving: Collection[int] | None = None,
    after: int | None = None,
) -> dict[int, MatchPlan]:
    """Load the matches that count, by id, in the order in which they were scheduled.

    `involving` keeps those with any of these version ids, and `after` those with a greater id.
    """
    query = select(Match.id, Match.lineup, Match.first, Match.games).order_by(col(Match.id))
    is_narrow = involving is not None or after is not None
    query = query.where(
        in_tournament(tournament.id, use_index=not is_narrow), col(Match.active).is_(True)
    )
    if state:
        query = query.where(Match.state == state)
    if involving is not None:
        query = query.where(_with_any(involving))
    if after is not None:
        query = query.where(Match.id > after)
    return _plans(session, query)


def newest_id(session: Session) -> int:
    """Give the greatest match id, or 0. Any match that is added later has a greater one."""
    return session.exec(select(func.max(Match.id))).one() or 0


def any_after(session: Session, tournament: Tournament, match_id: int) -> bool:
    query = select(Match.id).where(
        Match.id > match_id, in_tournament(tournament.id, use_index=False)
    )
    return session.exec(query.limit(1)).first() is not None


def add(session: Session, tournament: Tournament, plans: Sequence[MatchPlan]) -> None:
    if not plans:
        return
    connection = session.connection()
    before = newest_id(session)
    common = {"tournament_id": tournament.id, "state": WAITING, "active": True}
    rows = [common | plan._asdict() | {"lineup": " ".join(map(str, plan.lineup))} for plan in plans]
    connection.execute(insert(Match), rows)
    participants = [
        {"match_id": id, "position": position, "version_id": version, "wins": 0}
        for id, lineup in session.exec(select(Match.id, Match.lineup).where(Match.id > before))
        for position, version in enumerate(lineup_ids(lineup))
    ]
    connection.execute(insert(MatchParticipant), participants)


def refresh_active(session: Session, tournament: Tournament, version_id: int) -> None:
    """Update the matches of a version just entered or withdrawn, and delete unwanted ones."""
    its_own, here = _with_any([version_id]), in_tournament(tournament.id, use_index=False)
    entered = select(Entry.version_id).where(Entry.tournament_id == tournament.id, Entry.active)
    outsider = exists().where(
        col(MatchParticipant.match_id) == Match.id, col(MatchParticipant.version_id).not_in(entered)
    )
    connection = session.connection()
    connection.execute(update(Match).where(its_own, here).values(active=~outsider))
    connection.execute(
        delete(Match).where(its_own, here, ~col(Match.active), col(Match.state) != DONE)
    )


def any_surplus(session: Session, tournament: Tournament) -> bool:
    """Say whether an unplayed match goes past the games per lineup."""
    return session.exec(_surplus(tournament).limit(1)).first() is not None


def delete_surplus(session: Session, tournament: Tournament, most: int) -> int:
    some = col(Match.id).in_(_surplus(tournament).limit(most))
    unplayed = delete(Match).where(some, col(Match.state) != DONE)
    return session.connection().execute(unplayed).rowcount


def _surplus(tournament: Tournament) -> SelectOfScalar[int]:
    return select(Match.id).where(
        Match.tournament_id == tournament.id,
        col(Match.active).is_(True),
        col(Match.state).in_([WAITING, FAILED]),
        Match.first + Match.games - 1 > tournament.games_per_lineup,
    )


def counts(session: Session, tournament: Tournament, version_id: int | None) -> dict[str, Count]:
    """Total the matches that count and their games, by state: all of them, or one version's."""
    query = select(Match.state, func.count(), func.sum(Match.games)).group_by(col(Match.state))
    query = query.where(
        in_tournament(tournament.id, use_index=version_id is None), col(Match.active).is_(True)
    )
    if version_id is not None:
        query = query.where(_with_any([version_id]))
    found = {state: Count(matches, games) for state, matches, games in session.exec(query)}
    return dict.fromkeys((WAITING, DONE, FAILED), Count()) | found


def any_waiting(session: Session, tournament: Tournament) -> bool:
    query = select(Match.id).where(Match.tournament_id == tournament.id, Match.state == WAITING)
    return session.exec(query.where(col(Match.active).is_(True)).limit(1)).first() is not None


def entries_that_played(session: Session, tournament: Tournament) -> Sequence[int]:
    """List the version ids of the entries that have a result which counts."""
    its_result = exists().where(
        col(MatchParticipant.version_id) == Entry.version_id,
        col(MatchParticipant.match_id) == Match.id,
        in_tournament(tournament.id, use_index=False),
        col(Match.active).is_(True),
        col(Match.state) == DONE,
    )
    entered = select(Entry.version_id).where(Entry.tournament_id == tournament.id, Entry.active)
    return session.exec(entered.where(its_result)).all()


def waiting_among(session: Session, ids: Collection[int]) -> dict[int, MatchPlan]:
    query = select(Match.id, Match.lineup, Match.first, Match.games)
    query = query.where(col(Match.id).in_(ids), col(Match.state) == WAITING)
    return _plans(session, query)


def _plans(session: Session, query: Select[int, str, int, int]) -> dict[int, MatchPlan]:
    rows = session.connection().execute(query)
    return {id: MatchPlan(lineup_ids(lineup), first, games) for id, lineup, first, games in rows}


def failed(session: Session, tournament: Tournament, most: int) -> Sequence[Match]:
    query = select(Match).where(Match.tournament_id == tournament.id, Match.state == FAILED)
    query = query.where(col(Match.active).is_(True)).order_by(col(Match.id))
    return session.exec(query.limit(most)).all()


def set_aside(session: Session, ids: Collection[int], error: str) -> None:
    unplayed = update(Match).where(col(Match.id).in_(ids), col(Match.state) == WAITING)
    session.connection().execute(unplayed.values(state=FAILED, error=printable(error)[:_MAX_ERROR]))


def retry_failed(session: Session, tournament: Tournament) -> int:
    aside = update(Match).where(
        in_tournament(tournament.id, use_index=True),
        col(Match.active).is_(True),
        col(Match.state) == FAILED,
    )
    return session.connection().execute(aside.values(state=WAITING, error=None)).rowcount


def in_tournament(tournament_id: int, use_index: bool) -> ColumnElement[bool]:
    """Build the SQL condition that a match is in the tournament.

    Adding 0 keeps the database off the tournament's index, when another is more selective.
    """
    column = col(Match.tournament_id)
    return (column if use_index else column + 0) == tournament_id


def _with_any(version_ids: Collection[int]) -> ColumnElement[bool]:
    theirs = select(MatchParticipant.match_id)
    return col(Match.id).in_(theirs.where(col(MatchParticipant.version_id).in_(version_ids)))
