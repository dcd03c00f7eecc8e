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

from referee.contest.store.tables import MatchNotes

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


def add(
    session: Session, tournament_id: int, noted: Sequence[tuple[int, int, bytes]], log_size: int
) -> None:
    """Store packed notes, each after its match's id and its version's. The oldest make room."""
    session.add_all(
        MatchNotes(match_id=id, version_id=version_id, tournament_id=tournament_id, data=packed)
        for id, version_id, packed in noted
    )
    for version_id in sorted({version_id for _, version_id, _ in noted}):
        _trim(session, tournament_id, version_id, log_size)


def _trim(session: Session, tournament_id: int, version_id: int, log_size: int) -> None:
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
