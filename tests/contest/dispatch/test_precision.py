"""Playing to a precision: by command, on workers, and on a server."""

import json
import re
from collections import Counter

import httpx
import pytest

from referee.contest.dispatch import rounds
from referee.contest.store import matches
from referee.contest.store.tables import WAITING
from referee.contest.tournaments.options import TournamentOptions
from tests.support.command import wait_until
from tests.support.games import Forfeiting, InProcess, create, enter, play_waiting


def margins(standings):
    return [round(bot["high"] - bot["elo"], 1) for bot in standings["bots"]]


def settle(service, player=lambda name: InProcess()):
    """Returns the standings as JSON."""
    while True:
        rounds.plan(service.arena, service.open_tournament("cup").id)
        if not play_waiting(service, player=player):
            return service.standings("cup").model_dump()


def test_a_closed_tournament_plays_on_says_the_cost_first_and_still_verifies(arena, local):
    create(local, "a", "b", "c", tournament="main", games=4, seed="1")
    play_waiting(local, "main")
    arena("tournament", "close", "main")

    done = arena("run", "--precision", 20, "--json")

    standings, said = json.loads(done.stdout), done.stderr
    expected = int(re.search(r"±20 Elo will take about (\d+) more games", said)[1])
    assert said.index("It stops at") < said.index("Playing")
    assert max(margins(standings)) <= 20
    assert standings["precision"]["reached"]
    assert 0.5 < (standings["progress"]["games_done"] - 12) / expected < 2
    assert "is closed" in arena("withdraw", "a", status=2).stderr
    assert arena.json("verify")["shuffles_checked"]
    assert "Every interval is within ±20 Elo." in arena("run").stdout


def test_it_plays_far_fewer_games_than_the_tournament_first_had_planned(local):
    create(local, *"abcd", games=1000, seed="1")
    local.run("cup", None)
    rounds.plan(local.arena, local.open_tournament("cup").id)
    local.set_precision("cup", 25, None)

    standings = settle(local)

    assert 15 < max(margins(standings)) <= 25
    assert standings["progress"]["games_done"] == standings["progress"]["games"] < 1000


def test_it_stops_at_the_cap_and_names_who_is_too_wide(arena, local):
    create(local, "a", "b", games=None, precision=5)
    local.set_precision("cup", 5, cap=60)

    standings = settle(local)

    assert standings["progress"]["games_done"] == 60
    said = arena("standings", "-t", "cup").stdout
    assert "stopped at the cap of 60 games a lineup. Still wider than ±5 Elo: a, b." in said


def test_it_names_a_lopsided_bot_and_does_not_wait_for_it(local):
    create(local, "a", "b", "c", "broken", games=None, precision=25, seed="1")

    standings = settle(local, lambda name: Forfeiting() if name == "broken" else InProcess())

    precision = standings["precision"]
    assert (precision["reached"], precision["lopsided"]) == (True, ["broken"])
    assert standings["progress"]["games_done"] / 6 < precision["cap"] / 5


def test_a_later_entry_is_played_to_the_same_precision_and_a_closed_export_verifies(arena, local):
    create(local, "a", "b", games=None, precision=25, seed="1")
    before = settle(local)
    enter(local, *"cdef")

    after = settle(local)

    assert max(margins(after)) <= 25
    assert min(bot["games"] for bot in after["bots"]) < 3 * before["bots"][0]["games"]
    local.close_tournament("cup")
    assert arena.json("verify", "-t", "cup")["ok"]


def test_games_alone_replace_the_precision_even_when_closed(local):
    create(local, "a", "b", games=None, precision=50)
    settle(local)
    local.close_tournament("cup")

    local.run("cup", 300)

    standings = settle(local)
    assert (standings["precision"], standings["progress"]["games_done"]) == (None, 300)


def test_fewer_games_than_a_precision_has_played_are_refused(arena, local):
    create(local, "a", "b", games=None, precision=50)
    settle(local)

    assert "cannot be lowered" in arena("run", "-t", "cup", "--games", 2, status=2).stderr
    assert local.standings("cup").precision.reached


@pytest.mark.parametrize(("precision", "games"), [(150, 40), (1000, 4)])
def test_every_bot_gets_40_games_unless_the_cap_comes_first(local, precision, games):
    create(local, *"abc", games=None, precision=precision, seed="1")
    assert [bot["games"] for bot in settle(local)["bots"]] == [games] * 3


@pytest.mark.parametrize("value", ["0", "-1", "nan", "5000"])
def test_an_impossible_precision_is_refused(arena, value):
    assert "from 0.1 to 1,000" in arena("run", "--precision", value, status=2).stderr


@pytest.mark.parametrize("seats", [2, 4])
def test_every_bot_has_games_early_in_a_run(local, seats):
    create(local, *(f"bot{number}" for number in range(40)), seats=seats)
    cup = local.open_tournament("cup")
    rounds.plan(local.arena, cup.id)
    with local.arena.database.read() as session:
        plans = [plan for _, plan in sorted(matches.active(session, cup, WAITING).items())]

    early = Counter(bot for plan in plans[: len(plans) // 4] for bot in plan.lineup)

    assert len(early) == 40
    assert min(early.values()) >= 3


def test_workers_play_the_rounds(cluster):
    create(cluster.service, "a", "b", "c", tournament="main", games=4, seed="1")
    cluster.worker(jobs=2)

    standings = cluster.command.json("run", "--precision", 20)

    assert max(margins(standings)) <= 20
    assert standings["progress"]["games_done"] == standings["progress"]["games"]


@pytest.mark.slow
def test_a_server_keeps_its_precision_as_bots_arrive(arena, local):
    local.create_tournament(TournamentOptions("main"))
    server = arena.serve("--precision", 30, "--sandbox", "process")

    def settled(bots):
        url = f"{server.url}/api/v1/tournaments/main/standings"
        standings = httpx.get(url, trust_env=False).json()
        is_reached = standings["precision"] and standings["precision"]["reached"]
        return is_reached and len(standings["bots"]) == bots and standings

    enter(local, "a", "b", tournament="main")
    wait_until(lambda: settled(2))
    enter(local, "c", tournament="main")

    assert 15 < max(margins(wait_until(lambda: settled(3)))) <= 30
    assert "within ±30 Elo" in httpx.get(f"{server.url}/t/main", trust_env=False).text
