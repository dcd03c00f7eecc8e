"""Storing a match's result, and reading it back."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Select, exists, update
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from referee.replay.record import DamagedReplay
from referee.store.matches import lineup_ids
from referee.store.tables import DONE, Log, Match, MatchParticipant, Record, Tournament, now


@dataclass(frozen=True)
class ParticipantResult:
    """One bot's wins, faults and log in one match."""

    wins: int
    fault_counts: Mapping[str, int] = field(default_factory=dict)
    text: str = ""
    faults: Sequence[Mapping[str, Any]] = ()


@dataclass(slots=True)
class PlayedMatch:
    """A finished match. `wins` and `faults` go by position in the lineup."""

    id: int
    lineup: tuple[int, ...]
    first: int
    games: int
    wins: list[int]
    faults: dict[int, dict[str, int]]


def commit(
    session: Session, match_id: int, participants: Sequence[ParticipantResult], record: bytes
) -> bool:
    """Store the result, unless the match has one already or is no longer wanted."""
    connection = session.connection()
    unplayed = update(Match).where(col(Match.id) == match_id, col(Match.state) != DONE)
    if not connection.execute(unplayed.values(state=DONE, error=None, finished=now())).rowcount:
        return False
    session.add(Record(match_id=match_id, games=record))
    for position, result in enumerate(participants):
        faults = json.dumps(result.fault_counts) if result.fault_counts else None
        part = update(MatchParticipant).where(
            col(MatchParticipant.match_id) == match_id, col(MatchParticipant.position) == position
        )
        connection.execute(part.values(wins=result.wins, faults_json=faults))
        if result.text or result.faults:
            data = json.dumps({"text": result.text, "faults": result.faults}).encode()
            session.add(Log(match_id=match_id, position=position, data=zlib.compress(data)))
    return True


def played(session: Session, tournament: Tournament, past: bool = False) -> list[PlayedMatch]:
    """The matches that count, and with `past` also those of replaced entries, by id."""
    match = map(col, (Match.id, Match.lineup, Match.first, Match.games))
    query = select_columns(
        *match,
        *map(col, (MatchParticipant.position, MatchParticipant.wins, MatchParticipant.faults_json)),
    )
    query = _done(query.join_from(Match, MatchParticipant), tournament, past)
    found: dict[int, PlayedMatch] = {}
    rows: Sequence[Any] = session.connection().execute(query).all()
    for id, text, first, games, position, wins, faults in rows:
        if id not in found:
            lineup = lineup_ids(text)
            found[id] = PlayedMatch(id, lineup, first, games, [0] * len(lineup), {})
        found[id].wins[position] = wins
        if faults:
            found[id].faults[position] = json.loads(faults)
    return [found[id] for id in sorted(found)]


def search(
    session: Session,
    tournament: Tournament,
    version_id: int | None,
    lost: bool,
    faults: bool,
    up_to: int | None,
) -> list[int]:
    """The matches that may hold such games, newest first."""
    query = _done(select_columns(col(Match.id)), tournament, past=version_id is not None)
    faulty = col(MatchParticipant.faults_json).is_not(None)
    if version_id is not None:
        query = query.join_from(Match, MatchParticipant).where(
            col(MatchParticipant.version_id) == version_id
        )
        query = query.where(col(MatchParticipant.wins) < Match.games) if lost else query
        query = query.where(faulty) if faults else query
    elif faults:
        query = query.where(exists().where(col(MatchParticipant.match_id) == Match.id, faulty))
    if up_to is not None:
        query = query.where(col(Match.id) <= up_to)
    return sorted(session.connection().execute(query).scalars(), reverse=True)


def record(session: Session, match_id: int) -> bytes:
    found = session.exec(select(Record.games).where(Record.match_id == match_id)).first()
    if found is None:
        raise DamagedReplay("The stored games are missing.")
    return found


def logged(session: Session, tournament: Tournament, version_id: int) -> Sequence[MatchParticipant]:
    """The version's rows in the matches where it has a log, newest first."""
    same = (col(Log.match_id) == MatchParticipant.match_id) & (
        col(Log.position) == MatchParticipant.position
    )
    query = (
        select(MatchParticipant)
        .join(Match)
        .join(Log, same)
        .order_by(col(MatchParticipant.match_id).desc())
    )
    query = query.where(
        MatchParticipant.version_id == version_id, Match.tournament_id == tournament.id
    )
    return session.exec(query).all()


def participant_result(session: Session, part: MatchParticipant) -> ParticipantResult:
    log = json.loads(zlib.decompress(session.get_one(Log, (part.match_id, part.position)).data))
    return ParticipantResult(
        part.wins, json.loads(part.faults_json or "{}"), log["text"], log["faults"]
    )


def _done(
    query: Select[*tuple[Any, ...]], tournament: Tournament, past: bool
) -> Select[*tuple[Any, ...]]:
    query = query.where(col(Match.tournament_id) == tournament.id, col(Match.state) == DONE)
    return query if past else query.where(col(Match.active).is_(True))
