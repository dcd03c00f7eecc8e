import hashlib
import hmac
import json
from dataclasses import replace

import pytest
from sqlalchemy import text

from arena_sdk import load_rules
from referee.replay.replay import Replay
from referee.results.verify import verify_file
from tests.support.games import create, enter, play_waiting


@pytest.fixture
def lines(local):
    create(local, "a", "b", "c", rules=load_rules("classic+betting"), games=4, seed="1")
    play_waiting(local)
    enter(local, "a", remark="second version")
    play_waiting(local)
    local.close_tournament("cup")
    return [json.loads(line) for line in "".join(local.export("cup")).splitlines()]


@pytest.fixture
def verify(tmp_path):
    def verify(lines):
        (tmp_path / "export").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return verify_file(tmp_path / "export", lambda *_: None)

    return verify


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
