"""Stored games and their JSON: whole on the way back, and refused when damaged."""

import copy
import json
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_sdk._engine import codes
from referee.common.errors import InputError
from referee.play.replay.files import find_replay, json_line
from referee.play.replay.record import DamagedReplay, decode_games, encode_games
from referee.play.replay.reenact import BrokenReplay, check_rules
from referee.play.replay.replay import Replay
from tests.support.games import InProcess, play_here, random_play, some_replays, tables

REPLAY = some_replays("family", seats=3)[0]
BLOB = play_here(REPLAY.rules, [InProcess(), InProcess()], games=2).record
VALUES = st.sampled_from(
    [None, -1, 0, 1, 2, 99, 2**70, 0.5, True, "", "KH", "play", [], ["2C"], {}]
)


@settings(max_examples=60)
@given(tables(), st.integers(0, 10**6))
def test_any_game_survives_the_blob_and_json_and_obeys_the_rules(table, seed):
    rules, seats = table
    *_, game = random_play(rules, seats, seed)
    events, winner = game._engine.events, -1 if game.winner is None else game.winner
    parts = [len(events)], [winner], [range(seats)], [[seed] * seats], events
    (stored,) = decode_games(encode_games(7, *map(np.array, parts)))
    replay = Replay.of(stored, 1, rules, [(f"bot{seat}", 1) for seat in range(seats)])
    read = Replay.from_json(json.loads(json_line(replay.to_json())))
    assert (read.events, read.winner) == (game._engine.events, game.winner)
    assert tuple(read.places) == game.places
    check_rules(read)


def test_one_seats_view_has_no_other_cards_or_seeds():
    data = REPLAY.to_json(seat=1)
    for event in data["events"]:
        if event["type"] in ("deal", "draw"):
            assert (event.get("cards") or event.get("card")) is None or event["seat"] == 1
    assert [seed is None for seed in data["rng_seeds"]] == [True, False, True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_may_have_a_bom_crlf_blank_lines_and_indentation(tmp_path, encoding, indent):
    text = "\n" + json.dumps(REPLAY.to_json(), indent=indent) + "\n\n"
    (tmp_path / "game").write_text(text, encoding, newline="\r\n")
    assert find_replay(tmp_path / "game", None).checksum() == REPLAY.checksum()


@settings(max_examples=500)
@given(st.data())
def test_changed_json_is_refused_or_is_still_a_game_by_the_rules(data):
    changed = copy.deepcopy(REPLAY.to_json())
    parts = [changed, changed["rules"], changed["rules"]["cards"], *changed["events"][:8]]
    part = data.draw(st.sampled_from([*parts, changed["events"][-1]]))
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(VALUES)
    with suppress(InputError, BrokenReplay):
        replay = Replay.from_json(changed)
        check_rules(replay)
        assert replay.winner == REPLAY.winner


@settings(max_examples=300)
@given(st.integers(0, 10**5), st.integers(0, 255), st.booleans())
def test_a_damaged_blob_is_refused_or_has_the_right_shape(place, byte, inside):
    data = bytearray(zlib.decompress(BLOB[1:]) if inside else BLOB)
    data[place % len(data)] = byte
    with suppress(DamagedReplay):
        games = decode_games(BLOB[:1] + zlib.compress(data) if inside else bytes(data))
        assert all(game.events and len(game.seating) == len(game.rng_seeds) for game in games)


def test_a_classic_game_is_stored_in_under_300_bytes():
    rules = some_replays()[0].rules
    assert len(play_here(rules, [InProcess(), InProcess()], games=200).record) < 200 * 300


def test_a_first_dealer_who_is_not_at_the_table_is_named():
    replay = some_replays()[0]
    events = [codes.pack(codes.ROUND, 5), *replay.events[1:]]

    with pytest.raises(BrokenReplay, match="first dealer, seat 5, is not at the table"):
        check_rules(replace(replay, events=events))
