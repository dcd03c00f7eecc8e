"""Versions, owners and the life of a tournament, on both databases."""

import time
from datetime import UTC, datetime

import pytest

from arena_sdk import load_rules
from referee.common.errors import Forbidden, InputError, NotFound
from referee.contest.results.reports import GameFilter
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentOptions
from tests.support.bots import greedy_copy
from tests.support.games import create, enter, play_waiting
from tests.support.uploads import as_user, finish_check, upload


def submit(service, name, remark=""):
    """As if it had passed its check."""
    return finish_check(service, upload(service, name, remark))


def test_a_new_version_plays_only_its_own_matches_and_the_old_games_stay(on_either):
    create(on_either, "a", "b", "c")
    assert play_waiting(on_either) == 3
    before = on_either.standings("cup")

    assert submit(on_either, "a").state == "unchanged"
    assert play_waiting(on_either) == 0
    assert submit(on_either, "A", "changed").version == 2
    assert play_waiting(on_either) == 2

    assert [bot.games for bot in on_either.standings("cup").bots] == [20, 20, 20]
    assert len(on_either.list_games("cup", GameFilter(bot="a@1")).games) == 20
    history = {version.version: version.elo for version in on_either.show_bot("cup", "a").versions}
    assert history[1] == next(bot.elo for bot in before.bots if bot.name == "a")

    assert on_either.roll_back("cup", "a").version == 1
    assert (play_waiting(on_either), on_either.standings("cup")) == (0, before)


def test_raising_the_games_plays_only_the_new_ones(on_either):
    create(on_either, "a", "b")
    play_waiting(on_either)
    on_either.run("cup", 25)
    assert play_waiting(on_either) == 1
    assert on_either.verify("cup", lambda *_: None).games == 25
    with pytest.raises(InputError, match="cannot be lowered"):
        on_either.run("cup", 5)


def test_games_are_listed_in_pages_and_filtered(on_either):
    create(on_either, "a", "b", "c")
    play_waiting(on_either)
    lost, after = [], None
    while after or not lost:
        page = on_either.list_games("cup", GameFilter("a", lost=True, limit=3, after=after))
        lost, after = lost + page.games, page.next
    standing = on_either.show_bot("cup", "a").standing
    assert len({game.id for game in lost}) == len(lost) == standing.games - standing.wins
    assert all(game.seats[game.winner] != "a" for game in lost)


def test_too_few_entries_are_counted_and_unrated(local):
    create(local, "a", "b", seats=5)
    standings = local.standings("cup")
    assert (standings.entries_needed, play_waiting(local)) == (3, 0)
    assert [bot.elo for bot in standings.bots] == [None, None]


def test_four_copies_of_one_bot_each_win_a_quarter_and_are_not_told_apart(local):
    create(local, *"abcd", seats=4, games=2000, seed="1")
    play_waiting(local)
    bots = local.standings("cup").bots
    assert [bot.wins / 2000 for bot in bots] == pytest.approx([0.25] * 4, abs=0.03)
    assert not any(bot.ahead_of_next for bot in bots)


def test_a_tournament_keeps_its_rules_when_the_file_changes(local, tmp_path):
    (tmp_path / "house.toml").write_text('base = "classic"\nlimit = 101')
    create(local, "a", "b", rules=load_rules(tmp_path / "house.toml"))
    (tmp_path / "house.toml").unlink()
    play_waiting(local)
    assert local.replay("1-1").rules.limit == 101


def test_closing_reveals_the_seed_and_freezes_the_entries_and_a_final_gets_new_deals(on_either):
    create(on_either, "a", "b")
    play_waiting(on_either)
    assert on_either.show_tournament("cup").seed is None
    assert len(on_either.close_tournament("cup").seed) == 64
    with pytest.raises(InputError, match="closed"):
        submit(on_either, "c")

    final = on_either.create_tournament(TournamentOptions("final", copy_of="cup"))
    play_waiting(on_either, "final")
    assert final.entries == on_either.show_tournament("cup").entries
    assert on_either.replay("1-1").events != on_either.replay("2-1").events


def test_nobody_takes_anothers_name_or_a_second_seat(on_either):
    create(on_either)
    ada, bob = as_user(on_either, "ada"), as_user(on_either, "bob")
    submit(ada, "ace")
    for name in ("ace", "ACE", "ａce", "ada"):
        with pytest.raises(Forbidden, match="someone else's"):
            submit(bob, name)
    with pytest.raises(InputError, match="the arena's own"):
        submit(bob, "Hoarder")
    with pytest.raises(Forbidden, match="1 bot per user"):
        submit(ada, "feeder")
    assert {user.name: user.bots for user in on_either.list_users("cup").users} == {
        "ada": ["ace"],
        "bob": [],
    }


def test_the_deadline_goes_by_when_the_upload_was_sent(local, monkeypatch):
    deadline = int(time.time()) + 3600
    create(local, deadline=datetime.fromtimestamp(deadline, UTC))
    ada = as_user(local, "ada")
    monkeypatch.setattr(time, "time", lambda: deadline)
    on_time = upload(ada, "ace")
    monkeypatch.setattr(time, "time", lambda: deadline + 1)
    assert finish_check(ada, on_time).state == "accepted"
    with pytest.raises(Forbidden, match="deadline"):
        upload(ada, "ace", "late")


def test_the_organisers_withdrawal_bans_the_owner_until_the_organiser_enters_them_again(on_either):
    create(on_either, "a", "b", bots_per_user=3)
    ada, bob = as_user(on_either, "ada"), as_user(on_either, "bob")
    submit(ada, "old")
    ada.withdraw("cup", "old")
    submit(ada, "ace")
    play_waiting(on_either)
    waiting = upload(ada, "sent before")

    on_either.withdraw("cup", "ace")

    assert [bot.games for bot in on_either.standings("cup").bots] == [10, 10]
    assert "organiser withdrew" in finish_check(ada, waiting).reason
    on_either.create_tournament(TournamentOptions("final", copy_of="cup"))
    for attempt in (
        lambda: submit(ada, "ace", "again"),
        lambda: submit(ada, "another name"),
        lambda: ada.roll_back("cup", "old@1"),
        lambda: upload(ada, "another name", tournament="final"),
    ):
        with pytest.raises(Forbidden, match="organiser withdrew"):
            attempt()
    assert submit(bob, "bobcat").state == "accepted"

    on_either.roll_back("cup", "old@1")
    assert submit(ada, "another name").state == "accepted"
    finish_check(ada, upload(on_either, "ace", "mended", "final", owner="ada"))
    assert finish_check(ada, upload(ada, "old", tournament="final")).state == "accepted"


def test_withdrawing_a_bot_that_has_no_owner_bans_nobody(local):
    create(local, "a")
    local.withdraw("cup", "a")
    assert submit(as_user(local, "ada"), "ace").state == "accepted"


def test_a_mistyped_name_gets_a_suggestion(local):
    create(local, "alpha")
    with pytest.raises(NotFound, match=r"Did you mean.*alpha"):
        local.show_bot("cup", "alpah")
    with pytest.raises(NotFound, match=r"Did you mean.*cup"):
        enter(local, "b", tournament="cupp")


def test_each_version_keeps_its_own_note_until_it_is_given_another(on_either):
    def notes():
        return [version.note for version in on_either.show_bot("cup", "ace").versions]

    create(on_either)
    first, second = (greedy_copy("ace", remark) for remark in "12")
    on_either.wait_for_checks([on_either.submit("cup", Upload("ace", note=" two\nlines\0"), first)])
    on_either.wait_for_checks([on_either.submit("cup", Upload("ace"), second)])
    on_either.wait_for_checks([on_either.submit("cup", Upload("ace", note="é" * 500), second)])
    on_either.wait_for_checks([on_either.submit("cup", Upload("ace"), second)])
    assert notes() == ["two lines\\x00", "é" * 500]

    with pytest.raises(InputError, match="may have 500 characters"):
        on_either.wait_for_checks([on_either.submit("cup", Upload("ace", note="é" * 501), second)])
    on_either.wait_for_checks([on_either.submit("cup", Upload("ace", note=""), second)])
    assert notes() == ["two lines\\x00", None]
