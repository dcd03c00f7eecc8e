import numpy as np
import pytest

from arena_sdk import load_rules
from arena_sdk._engine import codes
from referee.common.limits import Limits
from referee.contest.integrity.reference_play import ReferenceSample
from referee.play.match.reference_player import ReferencePlayer
from referee.play.match.runner import play_among
from referee.play.match.spec import MatchSpec, Table
from referee.play.models.catalogue import require_models
from referee.play.replay.record import decode_games
from referee.play.replay.replay import Replay
from tests.support.bots import KEY
from tests.support.games import Forfeiting, InProcess, create, enter, play_waiting
from tests.support.styles import Style, StyledPlayer
from tests.support.uploads import finish_check, upload

ODD = Style(jumps_with=2, pushes_from=50, hoards_from=30)
STYLES = {
    "random": Style(slips=1),
    "greedy": Style(hoards_from=999),
    **dict.fromkeys(
        ["hoarder", "counter", "h1", "h2", "h3"], Style(hoards_from=-999, pushes_from=-999)
    ),
    "odd": ODD,
    "odd-copy": ODD,
    "jumper": Style(jumps_with=2),
}


def by_suit(moves, key):
    return min(moves, key=lambda move: (codes.card_of(move) % 4, key(move), move))


def test_shared_odd_choices_are_found_and_hoarders_are_one_group(local):
    create(local, house_bots=True, games=40, seed="1", scoring="wins")
    for name in ["suits", "suits-copy", *list(STYLES)[4:]]:
        enter(local, name, remark=name)
    rng = np.random.default_rng(0)
    play_waiting(
        local, player=lambda n: StyledPlayer(STYLES[n], rng) if n in STYLES else InProcess(by_suit)
    )
    before = local.standings("cup")

    report = local.integrity("cup")

    assert [(each.kind, each.bots, each.common) for each in report.findings] == [
        ("same-play", ["odd", "odd-copy"], False),
        ("same-play", ["suits", "suits-copy"], False),
        ("same-play", ["h1", "h2", "h3"], True),
    ]
    assert (report.entries, report.not_checked, local.standings("cup")) == (8, [], before)


def test_one_teams_bots_may_play_alike(local):
    create(local, house_bots=True, games=40, seed="1", scoring="wins", bots_per_user=2)
    for user, bot in {"ada": "odd", "bob": "odd-copy"}.items():
        local.add_user(user)
        finish_check(local, upload(local, bot, bot, owner=user))
    enter(local, "h1", "h2", "h3")
    rng = np.random.default_rng(0)
    play_waiting(local, player=lambda name: StyledPlayer(STYLES[name], rng))

    def groups():
        return [each.bots for each in local.integrity("cup").findings if each.kind == "same-play"]

    assert ["odd", "odd-copy"] in groups()
    local.change_team("Red", ["ada", "bob"])
    assert ["odd", "odd-copy"] not in groups()


@pytest.mark.parametrize("is_played", [False, True])
def test_it_says_what_it_could_not_check(local, is_played):
    create(local, "a", "b", "c", rules=load_rules("junior"), seats=3)
    if is_played:
        play_waiting(local, player=lambda name: Forfeiting())
    *others, last = local.integrity("cup").not_checked
    assert ("reference player" in last, len(others)) == (True, not is_played)


def test_a_bot_that_asks_the_reference_player_is_found_and_a_good_bot_is_not():
    rules = load_rules("classic")
    network = require_models(rules, 2).reference.read_bytes()
    players = [
        ReferencePlayer(network),
        StyledPlayer(Style(jumps_with=3), np.random.default_rng(0)),
    ]
    result = play_among(
        players, MatchSpec(Table(rules, 2, Limits(), reference=network), (), KEY, 1, 40)
    )
    reference, lineup = ReferenceSample(["thief", "good"]), [("thief", 1), ("good", 1)]

    reference.add([Replay.of(game, 1, rules, lineup) for game in decode_games(result.record)])

    assert [(each.bots, "is 100%" in each.evidence) for each in reference.findings()] == [
        (["thief"], True)
    ]
