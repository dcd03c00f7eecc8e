"""Storing a match's result, and reading it back."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sqlalchemy import (
    ColumnElement,
    Select,
    String,
    bindparam,
    cast,
    delete,
    exists,
    func,
    insert,
    update,
)
from sqlalchemy import select as select_columns
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from referee.contest.store import notes
from referee.contest.store.matches import in_tournament, lineup_ids
from referee.contest.store.tables import DONE, Log, Match, MatchParticipant, Record, Tournament, now
from referee.play.replay.record import DamagedReplay

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Matches, for each version in each tournament.
LOGS_KEPT = 20


@dataclass(frozen=True)
class ParticipantResult:
    """One bot's wins, faults and log in one match."""

    wins: int
    fault_counts: Mapping[str, int] = field(default_factory=dict)
    text: str = ""
    faults: Sequence[Mapping[str, Any]] = ()


class FinishedMatch(NamedTuple):
    """A match's result, in the form in which it is stored."""

    # By position in the lineup.
    participants: Sequence[ParticipantResult]
    record: bytes
    luck_sums: bytes | None = None
    # By position, from `notes.pack`.
    notes: Sequence[bytes] = ()


@dataclass(frozen=True)
class MatchSearch:
    version_id: int | None = None
    # These two are about that version, if there is one.
    lost: bool = False
    faults: bool = False
    # Version ids, of which one must be at the table.
    opponents: Sequence[int] | None = None
    # The newest match to take.
    up_to: int | None = None


@dataclass(slots=True)
class PlayedMatch:
    """A finished match. `wins` and `faults` go by position in the lineup."""

    id: int
    lineup: tuple[int, ...]
    first: int
    games: int
    wins: list[int]
    faults: dict[int, dict[str, int]]
    # As `Match.luck_sums`.
    luck_sums: bytes | None = None


@dataclass(frozen=True)
class Scores:
    """Finished matches as arrays, with a row for each, and a column for each position."""

    lineups: NDArray[np.int64]
    wins: NDArray[np.int64]
    games: NDArray[np.int64]
    # A bot's id with its faults in one match, for each match in which it had any.
    faults: Sequence[tuple[int, Mapping[str, int]]]
    # None if the tournament is scored by wins.
    luck_sums: NDArray[np.float32] | None = None

    @classmethod
    def of(cls, matches: Sequence[PlayedMatch], seats: int, with_luck: bool) -> Self:
        import numpy as np

        return cls(
            np.array([match.lineup for match in matches], np.int64).reshape(-1, seats),
            np.array([match.wins for match in matches], np.int64).reshape(-1, seats),
            np.array([match.games for match in matches], np.int64),
            [(m.lineup[position], each) for m in matches for position, each in m.faults.items()],
            unpack_sums([match.luck_sums for match in matches], seats) if with_luck else None,
        )


def pack_sums(sums: NDArray[np.floating]) -> bytes:
    return sums.astype("<f4").tobytes()


def unpack_sums(blobs: Sequence[bytes | None], seats: int) -> NDArray[np.float32]:
    import numpy as np

    data, rows = b"".join(filter(None, blobs)), 1 + 2 * seats
    if len(data) != 4 * len(blobs) * rows * seats:
        raise DamagedReplay("The stored luck of a match is missing or damaged.")
    return np.frombuffer(data, "<f4").reshape(-1, rows, seats)


def commit(session: Session, finished: Mapping[int, FinishedMatch], log_size: int) -> list[int]:
    """Store these matches of one tournament, given by id, and list those that were stored.

    One that has a result already, or is no longer wanted, is left out.
    """
    connection = session.connection()
    unplayed = select_columns(col(Match.id), col(Match.tournament_id), col(Match.lineup))
    unplayed = unplayed.where(col(Match.id).in_(finished), col(Match.state) != DONE)
    if not (rows := connection.execute(unplayed.order_by(col(Match.id)).with_for_update()).all()):
        return []
    ids, tournament_id = [row.id for row in rows], rows[0].tournament_id
    done = update(Match).where(col(Match.id) == bindparam("match"))
    connection.execute(
        done.values(state=DONE, error=None, finished=now()),
        [{"match": id, "luck_sums": finished[id].luck_sums} for id in ids],
    )
    connection.execute(
        insert(Record), [{"match_id": id, "games": finished[id].record} for id in ids]
    )
    scores, logs, noted, logging = [], [], [], set()
    for id, _, lineup in rows:
        match = finished[id]
        for position, version_id in enumerate(lineup_ids(lineup)):
            result = match.participants[position]
            faults = json.dumps(result.fault_counts) if result.fault_counts else None
            scores.append(
                {"match": id, "place": position, "wins": result.wins, "faults_json": faults}
            )
            if result.text or result.faults:
                data = json.dumps({"text": result.text, "faults": result.faults}).encode()
                logs.append({"match_id": id, "position": position, "data": zlib.compress(data)})
                logging.add(version_id)
            if match.notes and match.notes[position]:
                noted.append((id, version_id, match.notes[position]))
    connection.execute(
        update(MatchParticipant).where(
            col(MatchParticipant.match_id) == bindparam("match"),
            col(MatchParticipant.position) == bindparam("place"),
        ),
        scores,
    )
    if logs:
        connection.execute(insert(Log), logs)
    for version_id in sorted(logging):
        _trim_logs(session, tournament_id, version_id)
    notes.add(session, tournament_id, noted, log_size)
    return ids


def _trim_logs(session: Session, tournament_id: int, version_id: int) -> None:
    """Logs with faults are kept first, and then the newest."""
    parts = logged(session, tournament_id, version_id)
    if old := sorted(parts, key=lambda part: not part.faults_json)[LOGS_KEPT:]:
        session.connection().execute(
            delete(Log).where(
                col(Log.match_id) == bindparam("match"), col(Log.position) == bindparam("place")
            ),
            [{"match": part.match_id, "place": part.position} for part in old],
        )


def played(session: Session, tournament: Tournament) -> list[PlayedMatch]:
    """List all the finished matches by id, also those of replaced or withdrawn entries."""
    match = map(col, (Match.id, Match.lineup, Match.first, Match.games, Match.luck_sums))
    query = select_columns(
        *match,
        *map(col, (MatchParticipant.position, MatchParticipant.wins, MatchParticipant.faults_json)),
    )
    query = _done(query.join_from(Match, MatchParticipant), tournament, past=True)
    found: dict[int, PlayedMatch] = {}
    rows: Sequence[Any] = session.connection().execute(query).all()
    for id, text, first, games, sums, position, wins, faults in rows:
        if id not in found:
            lineup = lineup_ids(text)
            found[id] = PlayedMatch(id, lineup, first, games, [0] * len(lineup), {}, sums)
        found[id].wins[position] = wins
        if faults:
            found[id].faults[position] = json.loads(faults)
    return [found[id] for id in sorted(found)]


def scores(session: Session, tournament: Tournament) -> Scores:
    """Load the results of the matches that count, with bots as version ids.

    The database joins them into one string: a million rows would take Python many seconds.
    """
    import numpy as np

    participant = MatchParticipant
    numbers = _spaced(
        Match.id, participant.position, participant.version_id, participant.wins, Match.games
    )
    faults = _spaced(participant.version_id, participant.faults_json)
    query = select_columns(
        func.aggregate_strings(numbers, " "), func.aggregate_strings(faults, "\n")
    )
    query = _done(query.join_from(Match, participant), tournament, past=False)
    all_numbers, all_faults = session.connection().execute(query).one()
    rows = np.fromstring(all_numbers or "", np.int64, sep=" ").reshape(-1, 5)
    match_ids, row_numbers = np.unique(rows[:, 0], return_inverse=True)
    table = np.zeros((len(match_ids), tournament.seats, 3), np.int64)
    table[row_numbers, rows[:, 1]] = rows[:, 2:]
    lines = (line.partition(" ") for line in (all_faults or "").splitlines())
    counts = [(int(id), json.loads(text)) for id, _, text in lines]
    sums = _luck_sums(session, tournament) if tournament.model_hash else None
    return Scores(table[:, :, 0], table[:, :, 1], table[:, 0, 2], counts, sums)


def _luck_sums(session: Session, tournament: Tournament) -> NDArray[np.float32]:
    query = _done(select_columns(col(Match.luck_sums)), tournament, past=False)
    blobs = session.connection().execute(query.order_by(col(Match.id))).scalars().all()
    return unpack_sums(blobs, tournament.seats)


def _spaced(*columns: Any) -> ColumnElement[str]:
    """Their values with spaces between, or NULL if any of them is."""
    first, *others = (cast(column, String) for column in columns)
    return reduce(lambda text, column: text + " " + column, others, first + "")


def search(session: Session, tournament: Tournament, wanted: MatchSearch, most: int) -> list[int]:
    """List the ids of the finished matches that hold the wanted games, newest first."""
    query = select_columns(col(Match.id)).where(
        in_tournament(tournament.id, use_index=False), col(Match.state) == DONE
    )
    if wanted.version_id is None:
        query = query.where(col(Match.active).is_(True))
    if wanted.version_id is None and wanted.opponents is None:
        # Going down the ids stops early. By the tournament's index, all its matches get sorted.
        ends = _done(select_columns(func.min(Match.id), func.max(Match.id)), tournament, past=False)
        lowest, highest = session.connection().execute(ends).one()
        query = query.where(col(Match.id).between(lowest or 0, highest or 0))
    faulty = col(MatchParticipant.faults_json).is_not(None)
    if wanted.version_id is not None:
        query = query.join_from(Match, MatchParticipant).where(
            col(MatchParticipant.version_id) == wanted.version_id
        )
        query = query.where(col(MatchParticipant.wins) < Match.games) if wanted.lost else query
        query = query.where(faulty) if wanted.faults else query
    elif wanted.faults:
        query = query.where(exists().where(col(MatchParticipant.match_id) == Match.id, faulty))
    if wanted.opponents is not None:
        query = query.where(_seats_any(wanted.opponents))
    if wanted.up_to is not None:
        query = query.where(col(Match.id) <= wanted.up_to)
    query = query.order_by(col(Match.id).desc()).limit(most)
    return list(session.connection().execute(query).scalars())


def played_after(
    session: Session,
    tournament: Tournament,
    version_ids: Sequence[int] | None,
    after: int,
    most: int,
) -> list[int]:
    """List the ids of the next finished matches: all of them, or those of any of the versions."""
    query = _done(select_columns(col(Match.id)), tournament, past=True).where(col(Match.id) > after)
    if version_ids is not None:
        query = query.where(_seats_any(version_ids))
    return list(session.connection().execute(query.order_by(col(Match.id)).limit(most)).scalars())


def _seats_any(version_ids: Sequence[int]) -> ColumnElement[bool]:
    other = aliased(MatchParticipant)
    theirs = select_columns(col(other.match_id)).where(col(other.version_id).in_(version_ids))
    return col(Match.id).in_(theirs)


def record(session: Session, match_id: int) -> bytes:
    found = session.exec(select(Record.games).where(Record.match_id == match_id)).first()
    if found is None:
        raise DamagedReplay("The stored games are missing.")
    return found


def logged(session: Session, tournament_id: int, version_id: int) -> Sequence[MatchParticipant]:
    """List the version's rows in the matches where it has a log, newest first."""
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
        MatchParticipant.version_id == version_id, in_tournament(tournament_id, use_index=False)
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
