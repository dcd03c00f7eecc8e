"""The shipped models, and the pipeline that fits them."""

from pathlib import Path

import pytest
from hypothesis import given, settings

from arena_sdk import load_rules
from referee.play.models import catalogue
from referee.play.models.fitting import fit_models, try_models
from tests.support.games import tables
from tests.support.marks import soak


def shipped_trial(name, seats, plays):
    rules = load_rules(name)
    files = catalogue.find_shipped(rules, seats)
    trial = try_models(
        rules, seats, files.reference.read_bytes(), files.luck.read_bytes(), plays, 7
    )
    print(name, trial)
    return trial


@pytest.mark.parametrize(("rules", "seats", "least"), [("classic", 2, 0.64), ("family", 4, 0.31)])
@pytest.mark.parametrize("plays", [400_000, soak(6_000_000)])
def test_the_reference_player_beats_hoarder(rules, seats, least, plays):
    assert shipped_trial(rules, seats, plays).reference_wins >= least


@pytest.mark.soak
@pytest.mark.parametrize("rules", catalogue.SHIPPED_RULES)
@pytest.mark.parametrize("seats", range(2, 7))
def test_every_shipped_table_gains(rules, seats):
    trial = shipped_trial(rules, seats, 2_000_000)
    assert trial.gain > 2
    assert trial.reference_wins > 1.1 / seats


def test_classic_and_family_are_shipped_for_2_to_6_seats_in_3_mb():
    found = [
        catalogue.find_models(load_rules(r), n) for r in ("classic", "family") for n in range(2, 7)
    ]
    folder = Path(catalogue.__file__).with_name("shipped")
    assert {path for files in found for path in (files.luck, files.reference)} == {
        *folder.iterdir()
    }
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 3_000_000


def test_rules_that_play_alike_share_their_models_and_others_have_none():
    assert catalogue.find_models(load_rules("classic+betting"), 2)
    assert not catalogue.find_models(load_rules("classic"), 7)
    assert not catalogue.find_models(load_rules("classic+ten-either"), 2)


@pytest.mark.slow
def test_a_short_fit_already_gains_and_reports_its_progress():
    progress = []
    (trial,) = fit_models(load_rules("junior"), [2], 1_200_000, 0, progress.append).trials
    assert trial.gain > 1.5
    assert trial.reference_wins > 0.5
    assert (sorted(progress), progress[-1]) == (progress, 1)


@pytest.mark.parametrize("examples", [1, soak(40)])
def test_any_table_can_be_fitted(examples):
    @settings(max_examples=examples)
    @given(tables())
    def check(table):
        rules, seats = table
        (trial,) = fit_models(rules, [seats], 1000, 0, lambda done: None).trials
        assert 0.999 <= trial.gain < float("inf")
        assert 0 <= trial.reference_wins <= 1

    check()
