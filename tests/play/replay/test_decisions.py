"""The table of decisions, and compressed files."""

import csv
import gzip
import io
import json
import tracemalloc
from dataclasses import replace

import pytest

from arena_sdk import Forfeit, Forget, Play, load_rules
from referee.common.errors import InputError
from referee.contest.results.verify import verify_file
from referee.play.replay.decisions import csv_chunks, rows_of
from referee.play.replay.files import read_replays, replay_writer
from tests.support.games import create, play_waiting, random_replay, some_replays


def test_a_row_has_the_position_before_the_move_and_the_result_after_the_game():
    replays = [random_replay(load_rules("family"), 3, seed) for seed in range(8)]
    for replay in replays:
        events, rows = replay.history(), list(rows_of(replay))
        turns = [event for event in events if isinstance(event, Play | Forfeit)]
        assert [row.turn for row in rows] == list(range(1, len(turns) + 1))
        assert sum(row.forgot for row in rows) == sum(isinstance(e, Forget) for e in events)
        assert (rows[0].count, rows[0].hand.split()) == (0, list(map(str, events[1].cards)))
        for row, event in zip(rows, turns, strict=True):
            lives = replay.lives_before(row.turn)
            assert (row.seat, row.won) == (event.seat, event.seat == replay.winner)
            assert (row.lives, row.lives + row.other_lives) == (lives[row.seat], sum(lives))
            if isinstance(event, Forfeit):
                assert (row.card, row.count_after, row.fault) == ("", None, "error")
            else:
                assert (row.card, row.count_after) == (str(event.card), event.count)
                assert f"{row.card}:{row.count_after}" in row.moves.split()
                assert row.card in row.hand.split()
    assert any(replay.forfeits for replay in replays)


def test_names_and_notes_stay_text_in_a_spreadsheet():
    game = replace(
        some_replays()[0], id="=1", tournament="t", seats=("@a", "b"), notes={1: "-1,+2"}
    )
    row, *_ = csv.DictReader(io.StringIO("".join(csv_chunks([game]))))
    assert (row["game"], row["bot"], row["note"]) == ("'=1", "'@a", "'-1,'+2")


@pytest.mark.slow
def test_memory_does_not_grow_with_the_export(local, tmp_path):
    def peak(chunks):
        tracemalloc.start()
        size = sum(map(len, chunks))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size, most

    create(local, "a", "b", "c", tournament="small", games=20)
    create(local, "a", "b", "c", "d", "e", "f", tournament="large", games=20)
    for name in ("small", "large"):
        play_waiting(local, name)
        (tmp_path / name).write_text("".join(local.export(name)))
    assert "".join(local.decisions("large", None)) == "".join(
        csv_chunks(read_replays(tmp_path / "large"))
    )

    for table in (
        lambda name: local.decisions(name, None),
        lambda name: csv_chunks(read_replays(tmp_path / name)),
    ):
        (small, its_peak), (large, most) = peak(table("small")), peak(table("large"))
        assert (large > 4 * small, most < 1.3 * its_peak) == (True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_compressed_file_reads_like_a_plain_one(tmp_path, encoding):
    games = [replace(game, notes={2: "é"}) for game in some_replays()]
    with replay_writer(tmp_path / "games.JSONL.GZ") as write:
        list(map(write, games))
    text = gzip.decompress((tmp_path / "games.JSONL.GZ").read_bytes()).decode()
    (file := tmp_path / "renamed").write_bytes(gzip.compress(text.encode(encoding)))

    read = list(read_replays(file))

    assert [g.to_json(with_notes=True) for g in read] == [g.to_json(with_notes=True) for g in games]
    assert verify_file(file, lambda *_: None).ok


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda game: gzip.compress(json.dumps(game).encode())[:-20], "a damaged .gz file"),
        (lambda game: b"\x1f\x8b" + b"x" * 30, "a damaged .gz file"),
        (lambda game: gzip.compress(b"\n" * 2**20) * 5000, "over 100 times its size"),
        (lambda game: gzip.compress(b"x" * 2**20) * 5000, "over 100 times its size"),
        (lambda game: b"{}", "has no games"),
        (lambda game: game | {"events": game["events"][:-3]}, "line 1 is not a legal game"),
        (lambda game: game | {"notes": [{"turn": 999, "text": "x"}]}, "not played"),
        (lambda game: game | {"notes": [{"turn": 1, "text": 5}]}, "type str"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, damage, cause):
    data = damage(some_replays()[0].to_json())
    (file := tmp_path / "games").write_bytes(
        data if isinstance(data, bytes) else json.dumps(data).encode()
    )
    with pytest.raises(InputError, match=cause):
        list(read_replays(file))
