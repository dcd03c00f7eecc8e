"""Queries on the schedule: which matches there are, and the state of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import delete, exists, func, insert, update
from sqlmodel import Session, col, select

from referee.store.tables import DONE, FAILED, WAITING, Entry, Match, MatchParticipant, Tournament
from referee.text import printable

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
    session: Session, tournament: Tournament, state: str | None = None
) -> dict[int, MatchPlan]:
    """The matches that count, by id, in the order in which they were scheduled."""
    query = select(Match.id, Match.lineup, Match.first, Match.games).order_by(col(Match.id))
    query = query.where(Match.tournament_id == tournament.id, col(Match.active).is_(True))
    rows = session.connection().execute(query.where(Match.state == state) if state else query)
    return {id: MatchPlan(lineup_ids(lineup), first, games) for id, lineup, first, games in rows}


def add(session: Session, tournament: Tournament, slots: Sequence[MatchPlan]) -> None:
    if not slots:
        return
    connection = session.connection()
    before = session.exec(select(func.max(Match.id))).one() or 0
    common = {"tournament_id": tournament.id, "state": WAITING, "active": True}
    rows = [common | slot._asdict() | {"lineup": " ".join(map(str, slot.lineup))} for slot in slots]
    connection.execute(insert(Match), rows)
    parts = [
        {"match_id": id, "position": position, "version_id": version, "wins": 0}
        for id, lineup in session.exec(select(Match.id, Match.lineup).where(Match.id > before))
        for position, version in enumerate(lineup_ids(lineup))
    ]
    connection.execute(insert(MatchParticipant), parts)


def refresh_active(session: Session, tournament: Tournament, version_id: int) -> None:
    """After a version is entered or withdrawn: update its matches, and delete unwanted ones."""
    its_own = col(Match.id).in_(
        select(MatchParticipant.match_id).where(MatchParticipant.version_id == version_id)
    )
    # Adding 0 makes the query planner use the version's index, and not the tournament's.
    here = col(Match.tournament_id) + 0 == tournament.id
    entered = select(Entry.version_id).where(Entry.tournament_id == tournament.id, Entry.active)
    outsider = exists().where(
        col(MatchParticipant.match_id) == Match.id, col(MatchParticipant.version_id).not_in(entered)
    )
    connection = session.connection()
    connection.execute(update(Match).where(its_own, here).values(active=~outsider))
    connection.execute(
        delete(Match).where(its_own, here, ~col(Match.active), col(Match.state) != DONE)
    )


def counts(session: Session, tournament: Tournament, version_id: int | None) -> dict[str, Count]:
    """Of the matches that count, or of one version's, by state."""
    query = select(Match.state, func.count(), func.sum(Match.games)).group_by(col(Match.state))
    query = query.where(Match.tournament_id == tournament.id, col(Match.active).is_(True))
    if version_id is not None:
        query = query.join(MatchParticipant).where(MatchParticipant.version_id == version_id)
    found = {state: Count(matches, games) for state, matches, games in session.exec(query)}
    return dict.fromkeys((WAITING, DONE, FAILED), Count()) | found


def any_waiting(session: Session, tournament: Tournament) -> bool:
    query = select(Match.id).where(Match.tournament_id == tournament.id, Match.state == WAITING)
    return session.exec(query.where(col(Match.active).is_(True)).limit(1)).first() is not None


def still_waiting(session: Session, ids: Sequence[int]) -> Sequence[int]:
    query = select(Match.id).where(col(Match.id).in_(ids), Match.state == WAITING)
    return session.exec(query.order_by(col(Match.id))).all()


def failed(session: Session, tournament: Tournament, most: int) -> Sequence[Match]:
    query = select(Match).where(Match.tournament_id == tournament.id, Match.state == FAILED)
    query = query.where(col(Match.active).is_(True)).order_by(col(Match.id))
    return session.exec(query.limit(most)).all()


def set_aside(session: Session, match_id: int, error: str) -> None:
    unplayed = update(Match).where(col(Match.id) == match_id, col(Match.state) == WAITING)
    session.connection().execute(unplayed.values(state=FAILED, error=printable(error)[:_MAX_ERROR]))


def retry_failed(session: Session, tournament: Tournament) -> int:
    aside = update(Match).where(
        col(Match.tournament_id) == tournament.id, col(Match.state) == FAILED
    )
    return session.connection().execute(aside.values(state=WAITING, error=None)).rowcount
