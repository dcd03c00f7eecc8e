"""Pages of games and logs are bounded, and so are the logs that are kept."""

import pytest

from referee.common.errors import InputError
from referee.contest.results.reports import GameFilter
from referee.contest.store import matches, results
from referee.contest.store.tables import WAITING
from referee.contest.tournaments import planning
from referee.service.paging import collect_games, collect_logs
from tests.support.games import create, play_waiting


def log_in_every_match(service, faulty=()):
    """`a` meets 24 others. Returns its matches' ids."""
    create(service, "a", *(f"b{number}" for number in range(24)), games=1, scoring="wins")
    cup = service.open_tournament("cup")
    planning.plan(service.arena, cup.id)
    with service.arena.database.write() as session:
        ids = list(matches.active(session, cup, WAITING, involving=[1]))
        for number, id in enumerate(ids):
            own = results.ParticipantResult(0, {"error": 1} if number in faulty else {}, "hello")
            finished = results.FinishedMatch([own, results.ParticipantResult(1)], b"")
            results.commit(session, {id: finished}, 0)
    return ids


def test_a_version_keeps_20_logs_those_with_faults_first(on_either):
    ids = log_in_every_match(on_either, faulty=[1])

    kept = collect_logs(on_either, "cup", "a", 1000, None).matches

    assert [log.match for log in kept] == [*ids[:4:-1], ids[1]]


def test_logs_from_before_that_bound_come_in_pages(local, monkeypatch):
    monkeypatch.setattr(results, "LOGS_KEPT", 1000)
    ids = log_in_every_match(local)

    assert len(local.logs("cup", "a", 1000, None).matches) == 20
    assert [log.match for log in collect_logs(local, "cup", "a", 1000, None).matches] == ids[::-1]
    with pytest.raises(InputError, match="the number -1"):
        local.logs("cup", "a", 10, -1)


def test_a_page_has_at_most_1000_games_and_the_command_pages_on(local, arena):
    create(local, "a", "b", "c", games=400)
    play_waiting(local)

    page = local.list_games("cup", GameFilter(limit=100_000))
    listed = arena.json("games", "-t", "cup", "--limit", 1100)

    assert (len(page.games), page.next) == (1000, "1-200")
    assert (len({game["id"] for game in listed["games"]}), listed["next"]) == (1100, "1-300")


def test_a_page_opens_a_bounded_number_of_matches(local):
    create(local, *"abcdefghijklmnop", games=1)
    play_waiting(local)
    wanted = GameFilter(limit=1000)

    everything = collect_games(local, "cup", wanted)

    assert len(local.list_games("cup", wanted).games) == 51
    assert [game.id for game in everything.games] == [f"{id}-1" for id in range(120, 0, -1)]
    assert everything.next is None
