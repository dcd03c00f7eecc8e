"""What bots noted at their decisions.

One bot's notes in one match are a zlib stream with no end marker. It has a line of JSON for each
game: `[number, {"turn": "text", …}]`.
"""

import json
import zlib
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from referee.contest.store.tables import Match, MatchNotes, MatchParticipant

# For each version in each tournament: so many matches, with as much as so many whole logs.
MATCHES_KEPT = 500
LOG_SIZES_KEPT = 20


def pack(notes: Mapping[int, Mapping[int, str]], max_size: int) -> bytes:
    """Compress a bot's notes, given by game and turn. Keep the first whole games that fit."""
    packer, packed = zlib.compressobj(), bytearray()
    for game in sorted(notes):
        line = json.dumps([game, notes[game]], separators=(",", ":")).encode() + b"\n"
        piece = packer.compress(line) + packer.flush(zlib.Z_SYNC_FLUSH)
        if len(packed) + len(piece) > max_size:
            break
        packed += piece
    return bytes(packed)


def add(session: Session, match_id: int, packed: Sequence[bytes], log_size: int) -> None:
    """Store a match's notes, given by lineup position. A version's oldest notes make room."""
    for position, data in enumerate(packed):
        if data:
            _add_one(session, match_id, position, data, log_size)


def _add_one(session: Session, match_id: int, position: int, packed: bytes, log_size: int) -> None:
    tournament_id = session.get_one(Match, match_id).tournament_id
    version_id = session.get_one(MatchParticipant, (match_id, position)).version_id
    session.add(
        MatchNotes(
            match_id=match_id, version_id=version_id, tournament_id=tournament_id, data=packed
        )
    )
    own = col(MatchNotes.tournament_id) == tournament_id, col(MatchNotes.version_id) == version_id
    query = select(MatchNotes.match_id, func.length(MatchNotes.data)).where(*own)
    kept = session.exec(query.order_by(col(MatchNotes.match_id).desc())).all()
    for index, total in enumerate(accumulate(size for _, size in kept)):
        if index == MATCHES_KEPT or total > LOG_SIZES_KEPT * log_size:
            session.execute(
                delete(MatchNotes).where(*own, col(MatchNotes.match_id) <= kept[index][0])
            )
            return


def of_match(
    session: Session, match_id: int, version_ids: Collection[int]
) -> dict[int, dict[int, str]]:
    """Load these versions' notes in a match, merged, by game and turn."""
    query = select(MatchNotes.data).where(
        MatchNotes.match_id == match_id, col(MatchNotes.version_id).in_(version_ids)
    )
    found: dict[int, dict[int, str]] = {}
    for data in session.exec(query) if version_ids else ():
        for game, notes in map(json.loads, zlib.decompressobj().decompress(data).splitlines()):
            found.setdefault(game, {}).update((int(turn), text) for turn, text in notes.items())
    return found
