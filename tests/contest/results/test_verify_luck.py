"""`verify` works out the luck again, and older releases know that they cannot."""

import base64
import json
import os

import pytest
from sqlalchemy import text

from arena_sdk import load_rules
from referee.common.errors import InputError
from referee.contest.results.luck_audit import TOLERANCE
from referee.play.models import catalogue
from referee.play.models.catalogue import read_luck_model
from tests.support.games import create, exported, play_waiting


def played(service, **options):
    create(service, *"abcd", games=20, seed="1", **options)
    play_waiting(service)
    service.close_tournament("cup")
    return exported(service)


@pytest.fixture
def lines(local):
    return played(local, seats=3)


@pytest.mark.parametrize(("scoring", "format"), [("luck", 2), ("wins", 1)])
def test_only_the_header_of_a_luck_export_is_in_format_2(local, verify, scoring, format):
    header, *games = played(local, scoring=scoring)
    report = verify([header, *games])
    assert (header["format"], {game["format"] for game in games}) == (format, {1})
    assert (report.ok, report.luck_checked) == (True, scoring == "luck")


def test_the_export_carries_the_model_that_the_tournament_was_made_with(local, verify, monkeypatch):
    create(local, "a", "b")
    model = read_luck_model(load_rules(), 2)
    monkeypatch.setattr(catalogue, "find_models", lambda rules, seats: None)
    play_waiting(local)

    header, *games = exported(local)

    assert base64.b64decode(header["luck_model"]) == model
    assert verify([header, *games]).luck_checked


def test_luck_may_differ_by_the_tolerance_and_no_more(lines, verify):
    lines[0]["matches"][1]["luck"][0] += 0.9 * TOLERANCE * 20
    assert verify(lines).ok
    lines[0]["matches"][1]["luck"][0] += 0.2 * TOLERANCE * 20
    assert "Match 2 records luck" in verify(lines).problems[0].message


@pytest.mark.parametrize("key", ["elo", "low", "raw_elo", "luck", "rank_high"])
def test_changed_standings_fail(lines, verify, key):
    lines[0]["standings"]["bots"][0][key] += 2
    assert f"has {key}" in verify(lines).problems[0].message


def test_another_model_fails(lines, verify):
    lines[0]["luck_model"] = base64.b64encode(read_luck_model(load_rules("family"), 3)).decode()
    assert "not the one whose hash was published" in verify(lines).problems[0].message


@pytest.mark.parametrize(
    ("model", "cause"), [(None, "lacks"), ("?", "base64"), ("AAAA", "damaged")]
)
def test_a_missing_or_damaged_model_is_named(lines, verify, model, cause):
    with pytest.raises(InputError, match=cause):
        verify([lines[0] | {"luck_model": model}, *lines[1:]])


def test_luck_that_was_changed_in_the_database_fails(local, lines, arena):
    with local.arena.database.write() as session:
        other = "SELECT luck_sums FROM matches WHERE id = 1"
        session.execute(text(f"UPDATE matches SET luck_sums = ({other}) WHERE id = 2"))
    assert "Match 2 records luck" in arena("verify", "-t", "cup", status=1).stdout


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="It imitates an older x86 CPU.")
def test_it_verifies_with_the_arithmetic_of_another_cpu(lines, arena, tmp_path):
    (tmp_path / "export").write_text("".join(json.dumps(line) + "\n" for line in lines))
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX2 FMA3"}
    assert arena.json("verify", "export", **older)["luck_checked"]
