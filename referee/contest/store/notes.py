"""What bots noted and printed at their decisions.

One bot's notes in one match are a zlib stream with no end marker. It has a line of JSON for each
game with notes, `[number, {"turn": "text", …}]`, and then one for each game with prints,
`[number, {"turn": "text", …}, "printed"]`.
"""

import json
import zlib
from collections.abc import Collection, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from referee.contest.store.tables import MatchNotes
from referee.play.match.notes import Notes

# For each version in each tournament: so many matches, with as much as so many whole logs.
MATCHES_KEPT = 500
LOG_SIZES_KEPT = 20


class Remarks(NamedTuple):
    """What bots noted and what they printed in one match, each by game and turn."""

    notes: Notes
    printed: Notes


def pack(notes: Notes, printed: Notes, max_size: int) -> bytes:
    """Compress a bot's notes, and then its prints. Keep the first whole games that fit."""
    if not (notes or printed):
        return b""
    packer, packed = zlib.compressobj(), bytearray()
    for row in chain(
        ([game, notes[game]] for game in sorted(notes)),
        ([game, printed[game], "printed"] for game in sorted(printed)),
    ):
        line = json.dumps(row, separators=(",", ":")).encode() + b"\n"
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


def of_match(session: Session, match_id: int, version_ids: Collection[int]) -> Remarks:
    """Load these versions' notes and prints in a match, merged, by game and turn."""
    query = select(MatchNotes.data).where(
        MatchNotes.match_id == match_id, col(MatchNotes.version_id).in_(version_ids)
    )
    found = Remarks({}, {})
    for data in session.exec(query) if version_ids else ():
        for line in zlib.decompressobj().decompress(data).splitlines():
            game, texts, *label = json.loads(line)
            games = found.printed if label == ["printed"] else found.notes
            games.setdefault(game, {}).update((int(turn), text) for turn, text in texts.items())
    return found
