import pickle

import pytest
from hypothesis import given

from arena_sdk import Effect, RulesError, load_rules
from arena_sdk._rulefile import rules_from_json, rules_json
from arena_sdk._runtime.wire import rules_from_wire, rules_to_wire
from tests.support.games import tables

HOUSE = """base = "classic+ten-either"
limit = 101
lives = 5
after_bust = "redeal"

[cards]
3 = { add = [3], skip = true }
K = { jump = true }
J = false
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "house.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_rules(path)

    return load


def test_a_file_overrides_its_base(load):
    rules = load(HOUSE)
    assert (rules.limit, rules.lives, rules.hand_size, len(rules.deck)) == (101, 5, 3, 48)
    assert rules.cards["3"] == Effect((3,), skip=True)
    assert rules.cards["10"] == Effect((-10, 10))


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + HOUSE,
        HOUSE.replace("\n", "\r\n"),
        HOUSE.encode("utf-16"),
        HOUSE.replace("K =", "k ="),
        HOUSE.replace("classic", "Classic").replace("redeal", "Redeal").replace("limit", "Limit"),
        HOUSE.replace("add = [3]", "add = 3"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, saved):
    assert load(saved) == load(HOUSE)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("limt = 50", "Did you mean.*limit"),
        ("limit = -5", "limit must be from 1 to 10,000"),
        ("lives = 101", "lives must be from 1 to 100"),
        ('lives = "three"', "whole number"),
        ('lives = "2"', "whole number without quotes"),
        ("dealer_slip = 0.5", "needs a redeal"),
        ("dealer_slip = nan", "probability"),
        ("manual_draw = true", "needs a redeal"),
        ('after_bust = "redael"', "Did you mean.*redeal"),
        ("[cards]\nlimit = 5", "above the .cards. line"),
        ("[cards]\n11 = false", "no rank '11'"),
        ("[cards]\n3 = { add = 3, jump = true }", "both add and jump"),
        ("[cards]\n3 = { skip = true }", "needs add or jump"),
        ("[cards]\n3 = { add = 3, skipp = true }", "Did you mean.*skip"),
        ("[cards]\nK = false\nk = false", "twice"),
        ("[cards]\n" + "\n".join(f"{rank} = false" for rank in "A23456789TJQK"), "no cards"),
        ("hand_size = 25\n[cards]\nK = false", "too small for two hands"),
        ("limit = 120\n```", "Markdown, so delete them"),
        ("limit = = 3", "not valid TOML.*line 2"),
        pytest.param("#" * 70_000, "at most 64 KB", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, lines, cause):
    with pytest.raises(RulesError, match=cause):
        load(f'base = "classic"\n{lines}')


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("clasic", "Did you mean.*classic"),
        ("classic+three-skip", "Did you mean.*three-skips"),
        ("betting", "is a variation"),
        ("classic+dealer-slip", "needs a redeal"),
        ("missing.toml", "Cannot read"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(name, cause):
    with pytest.raises(RulesError, match=cause):
        load_rules(name)


def test_too_many_seats_for_the_deck_are_refused():
    with pytest.raises(RulesError, match=r"at most 12 .* 40 cards"):
        load_rules("junior").check_seats(13)


@given(tables())
def test_a_ruleset_survives_the_database_the_wire_and_pickling(table):
    rules, _ = table
    assert rules_from_json(rules_json(rules)) == rules
    assert rules_from_wire(rules_to_wire(rules)) == rules
    assert pickle.loads(pickle.dumps(rules)) == rules
