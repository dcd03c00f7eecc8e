import json
from pathlib import Path

import pytest

from tests.released.seeded_games import RULESETS, digest, games, match, training

RECORDED = json.loads((Path(__file__).parent / "0.2.0/games.json").read_text())


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("source", [games, training, pytest.param(match, marks=pytest.mark.slow)])
def test_a_seed_gives_the_games_that_it_gave_under_the_last_release(source, ruleset):
    assert digest(source, ruleset) == RECORDED[source.__name__][ruleset]
