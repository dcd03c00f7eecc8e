import secrets

import pytest
from sqlmodel import select

from referee.contest.store import notes
from referee.contest.store.tables import MatchParticipant
from tests.support.games import create, play_waiting


@pytest.mark.parametrize("limit", ["LOG_SIZES_KEPT", "MATCHES_KEPT"])
def test_a_version_keeps_whole_games_and_its_newest_matches(on_either, monkeypatch, limit):
    create(on_either, "a", "b", "c", "d")
    play_waiting(on_either)
    noted = {game: {1: secrets.token_hex(100), 3: "ünï\n"} for game in range(1, 11)}
    packed = notes.pack(noted, {1: {1: "no room"}}, 1000)
    monkeypatch.setattr(notes, limit, 2)

    with on_either.arena.database.write() as session:
        version = session.get_one(MatchParticipant, (1, 0)).version_id
        parts = session.exec(select(MatchParticipant).filter_by(version_id=version))
        ids = sorted(part.match_id for part in parts)
        for id in ids:
            notes.add(session, 1, [(id, version, packed)], 1000)
        oldest, older, newest = (notes.of_match(session, id, [version]).notes for id in ids)

    assert (oldest, 3 < len(newest) < 10, len(packed) <= 1000) == ({}, True, True)
    assert older == newest == {game: noted[game] for game in range(1, len(newest) + 1)}
