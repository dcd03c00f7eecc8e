import hashlib
import hmac
import json
from dataclasses import replace

import pytest
from sqlalchemy import text

from arena_sdk import load_rules
from referee.contest.tournaments import planning
from referee.play.replay.replay import Replay
from tests.support.games import create, enter, exported, play_waiting


@pytest.fixture
def lines(local):
    create(local, "a", "b", "c", rules=load_rules("classic+betting"), games=4, seed="1")
    play_waiting(local)
    enter(local, "a", remark="second version")
    play_waiting(local)
    local.close_tournament("cup")
    return exported(local)


def resealed(game):
    return game | {"checksum": Replay.from_json(game).checksum()}


def swap_suits(game):
    """Still a game by the rules, so only the seed can show it."""
    swapped = json.dumps(game["events"]).replace('H"', '*"').replace('S"', 'H"').replace('*"', 'S"')
    return resealed(game | {"events": json.loads(swapped)})


def change_a_card(game):
    play = next(event for event in game["events"] if event["type"] == "play")
    play["card"] = "2C" if play["card"] != "2C" else "3C"
    return resealed(game)


def change_the_winner(game):
    return replace(Replay.from_json(game), winner=1 - game["winner"]).to_json()


def test_an_untouched_export_passes_with_its_shuffles_checked(lines, verify):
    report = verify(lines)
    assert (report.ok, report.games, report.shuffles_checked) == (True, 20, True)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda game: [swap_suits(game)],
        lambda game: [change_a_card(game)],
        lambda game: [change_the_winner(game)],
        lambda game: [game | {"coins": [0, 0]}],
        lambda game: [resealed(game | {"seats": game["seats"][::-1]})],
        lambda game: [],
        lambda game: [game, game],
    ],
    ids=["suits", "card", "winner", "coins", "seats", "deleted", "doubled"],
)
def test_tampering_with_a_game_fails_and_names_it(lines, verify, tamper):
    report = verify([*lines[:7], *tamper(lines[7]), *lines[8:]])
    assert not report.ok
    assert [problem.game for problem in report.problems] == [lines[7]["id"]]


def test_changed_standings_or_another_seed_fail(lines, verify):
    assert "seed is not" in verify([lines[0] | {"seed": "00" * 32}, *lines[1:]]).problems[0].message
    lines[0]["standings"]["bots"][0]["elo"] += 1
    assert "has elo" in verify(lines).problems[0].message


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE parts SET wins = wins + 1 WHERE match_id = 2 AND position = 0",
        "UPDATE records SET games = substr(games, 1, 100) WHERE match_id = 2",
    ],
)
def test_tampering_with_the_database_fails_and_names_the_match(local, lines, arena, change):
    arena("verify", "-t", "cup")
    with local.arena.database.write() as session:
        session.execute(text(change))
    assert "Match 2" in arena("verify", "-t", "cup", status=1).stdout


def test_the_shuffle_is_as_the_manual_specifies(lines):
    """This uses nothing of the arena's: only docs/fairness.md and the export."""
    header, game = lines[0], lines[-1]
    seed = bytes.fromhex(header["seed"])
    assert hashlib.sha256(seed).hexdigest() == header["seed_hash"]
    lineup = "".join(
        f"{n}@{v}\n" for n, v in sorted(zip(game["seats"], game["versions"], strict=True))
    )
    key = hmac.digest(seed, lineup.encode(), "sha256")
    stream = hashlib.shake_256(key + b"shuffle" + game["number"].to_bytes(8) + bytes(8)).digest(416)
    names = [
        rank + suit
        for rank in ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
        for suit in "CDHS"
    ]
    stock = [names[card] for card in sorted(range(52), key=lambda c: stream[8 * c : 8 * c + 8])]

    taken = [c for event in game["events"][1:3] for c in event["cards"]]
    taken += [event["card"] for event in game["events"] if event["type"] == "draw"]
    assert taken[:52] == stock[: len(taken)]


def execute(service, *statements):
    with service.arena.database.write() as session:
        for statement in statements:
            session.execute(text(statement))


def delete_matches(service, condition):
    """As an organiser might. The standings and the export then agree with what is left."""
    chosen = f"SELECT id FROM matches WHERE {condition}"
    execute(service, f"DELETE FROM records WHERE match_id IN ({chosen})")
    execute(service, f"DELETE FROM matches WHERE {condition}")


def test_a_closed_tournament_that_lacks_a_whole_match_fails(local, verify):
    create(local, "a", "b", "c")
    play_waiting(local)
    local.close_tournament("cup")
    delete_matches(local, "lineup = '1 3'")
    header, *games = exported(local)

    for report in (verify([header, *games]), verify([header | {"closed": False}, *games])):
        assert (report.ok, report.problem_count) == (False, 10)
        assert "a@1, c@1 lacks 10 games of 10" in report.problems[0].message


@pytest.mark.parametrize("is_closed", [False, True])
def test_games_that_are_not_numbered_from_1_fail(local, verify, is_closed):
    create(local, "a", "b")
    planning.plan(local.arena, local.open_tournament("cup").id)
    execute(local, "UPDATE matches SET first = 5001")
    play_waiting(local)
    if is_closed:
        local.close_tournament("cup")

    report = verify(exported(local))

    assert not report.ok
    assert "games 5,001 to 5,010, but a lineup plays games 1 to 10" in report.problems[0].message


def test_a_lineup_in_another_order_fails(lines, verify):
    lines[0]["matches"][0]["lineup"].reverse()
    assert any("order of their names" in problem.message for problem in verify(lines).problems)


def test_an_open_tournament_says_what_is_still_to_play_and_who_was_withdrawn(local, arena):
    create(local, "a", "b", "c")
    play_waiting(local)
    enter(local, "d", "never played")
    for name in ("c", "never played"):
        local.withdraw("cup", name)

    said, report = arena("verify", "-t", "cup").stdout, arena.json("verify", "-t", "cup")

    assert (report["games_to_play"], report["withdrawn"]) == (20, ["c", "never played"])
    assert all(words in said for words in ("20 games still to play", "b@1, d@1", "c, never played"))
    assert "None is missing" not in said


def test_a_withdrawn_bot_is_listed_even_if_the_export_does_not_say_so(local, verify):
    create(local, "a", "b", "c")
    play_waiting(local)
    local.withdraw("cup", "c")
    header, *games = exported(local)

    assert verify([header | {"withdrawn": []}, *games]).withdrawn == ["c"]


@pytest.mark.slow
def test_sampled_lineups_must_be_whole_and_give_each_pair_its_meetings(local, verify):
    create(local, *"abcdefghijklmn", seats=3, games=1, rules=load_rules("junior"))
    play_waiting(local)
    local.withdraw("cup", "n")
    local.run("cup", 2)
    play_waiting(local)
    local.close_tournament("cup")
    report = verify(exported(local))
    assert (report.ok, report.sampled, report.games_to_play) == (True, True, 0)

    delete_matches(local, "id = (SELECT min(id) FROM matches WHERE active)")
    assert "lacks 1 game of 2" in verify(exported(local)).problems[0].message
    delete_matches(local, "lineup LIKE '1 2 %'")
    assert "such as a@1, b@1 with 0" in verify(exported(local)).problems[-1].message
