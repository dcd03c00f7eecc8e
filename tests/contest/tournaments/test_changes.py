import os
import pty
import subprocess
from datetime import UTC, datetime

import pytest
from sqlalchemy import text

from arena_sdk import load_rules
from arena_sdk._rulefile import rules_json
from referee.common.errors import Forbidden, InputError, NeedsConfirmation, NotFound
from referee.contest.tournaments import changes as tournament_changes
from referee.contest.tournaments import planning
from referee.contest.tournaments.options import TournamentChanges
from tests.support.games import InProcess, create, enter, play_here, play_waiting, store_result
from tests.support.uploads import as_user, finish_check, upload

FAMILY = rules_json(load_rules("family"))
DEADLINE = datetime(2099, 5, 1, tzinfo=UTC)


def edit(service, confirmed=False, **changes):
    return service.edit_tournament("cup", TournamentChanges(**changes), confirmed)


def rows(service, *tables):
    with service.arena.database.read() as session:
        return [session.execute(text(f"SELECT count(*) FROM {t}")).scalar() for t in tables]


@pytest.mark.parametrize(
    "changes",
    [
        {"rules": FAMILY},
        {"seats": 3},
        {"limits": {"decision_time": 9}},
        {"scoring": "wins"},
        {"games": 4},
        {"seed": "chosen"},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_change_to_how_games_are_played_says_so_first_and_starts_again(local, changes):
    create(local, "a", "b", "c", deadline=DEADLINE, bots_per_user=3)
    play_waiting(local)
    before = local.show_tournament("cup")

    with pytest.raises(NeedsConfirmation, match=r"must start again.*fresh seed.*30 stored games"):
        edit(local, **changes)
    assert local.show_tournament("cup") == before
    after = edit(local, confirmed=True, **changes)

    assert (after.name, after.entries, after.deadline, after.bots_per_user) == (
        "cup",
        before.entries,
        DEADLINE,
        3,
    )
    assert (after.seed_hash != before.seed_hash, after.progress.games_done) == (True, 0)
    assert play_waiting(local)
    assert local.verify("cup", lambda *_: None).ok


def test_any_other_change_keeps_the_games_and_the_seed(on_either):
    create(on_either, "a", "b", deadline=DEADLINE)
    create(on_either, "c", tournament="other")
    play_waiting(on_either)
    before = on_either.show_tournament("cup")
    assert edit(on_either, rules=before.rules, seats=2, games=10) == before

    changes = {
        "limits": {"submission_files": 9},
        "games": 20,
        "house_bots": True,
        "copy_of": "other",
    }
    after = edit(on_either, name="League", no_deadline=True, bots_per_user=2, **changes)

    assert (after.seed_hash, after.progress.games_done, after.deadline) == (
        before.seed_hash,
        10,
        None,
    )
    assert (after.name, after.games_per_lineup, after.limits["submission_files"]) == (
        "League",
        20,
        9,
    )
    assert (len(after.entries), after.bots_per_user) == (7, 2)
    with pytest.raises(InputError, match="already a tournament other"):
        on_either.edit_tournament("league", TournamentChanges(name="OTHER"))


def test_starting_again_keeps_versions_bans_extensions_and_what_waits(on_either):
    create(on_either, "rival", deadline=DEADLINE)
    ada, bob = as_user(on_either, "ada"), as_user(on_either, "bob")
    for user, name, remark in ((ada, "ace", "1"), (ada, "ace", "2"), (bob, "bad", "")):
        finish_check(user, upload(user, name, remark))
    on_either.withdraw("cup", "bad")
    on_either.set_deadline("cup", DEADLINE.replace(day=2), "ada")
    waiting = upload(ada, "ace", "3")

    assert list(edit(on_either, rules=FAMILY).extensions) == ["ada"]

    assert (finish_check(ada, waiting).version, ada.roll_back("cup", "ace@1").version) == (3, 1)
    with pytest.raises(Forbidden, match="organiser withdrew"):
        upload(bob, "bad")
    assert len(on_either.list_submissions("cup", None, 10).submissions) == 5


def test_a_match_that_was_being_played_never_counts_after_the_new_start(on_either):
    create(on_either, "a", "b")
    planning.plan(on_either.arena, on_either.open_tournament("cup").id)
    in_flight = play_here(load_rules("classic"), [InProcess(), InProcess()], 10)

    edit(on_either, rules=FAMILY)
    planning.plan(on_either.arena, on_either.open_tournament("cup").id)

    with on_either.arena.database.write() as session:
        assert not store_result(session, 1, in_flight)
    assert on_either.progress("cup").games_done == 0


@pytest.mark.parametrize("seed", [None, "chosen"])
def test_a_reopened_tournament_has_no_game_from_the_seed_that_was_revealed(local, seed):
    create(local, "a", "b", seed=seed)
    play_waiting(local)
    with pytest.raises(InputError, match="not closed"):
        local.reopen_tournament("cup", None)
    closed = local.close_tournament("cup")
    with pytest.raises(NeedsConfirmation, match="seed of cup is public"):
        local.reopen_tournament("cup", None)

    opened = local.reopen_tournament("cup", DEADLINE, confirm=True)

    assert (opened.closed, opened.seed, opened.practice, opened.deadline) == (
        False,
        None,
        False,
        DEADLINE,
    )
    assert (opened.seed_hash != closed.seed_hash, opened.progress.games_done) == (True, 0)
    assert (opened.entries, opened.model_hash) == (closed.entries, closed.model_hash)


def test_a_copy_gets_todays_house_bots_and_an_edit_adds_only_those_that_are_missing(local):
    def versions(name):
        return {entry.name: entry.version for entry in local.show_tournament(name).entries}

    create(local, "hoarder")
    create(local, tournament="final", copy_of="cup", house_bots=True)
    edit(local, house_bots=True)

    assert versions("final") == {"random": 1, "greedy": 1, "hoarder": 2, "counter": 1}
    assert versions("cup") == versions("final") | {"hoarder": 1}


def test_no_edit_lets_a_bot_into_a_closed_tournament(local):
    create(local, "a", "b")
    local.close_tournament("cup")
    for changes in ({"house_bots": True}, {"deadline": DEADLINE}, {"copy_of": "cup"}):
        with pytest.raises(InputError, match="closed"):
            edit(local, **changes)
    assert edit(local, rules=FAMILY).closed


def test_deleting_takes_its_games_and_leaves_other_tournaments_and_the_record(
    on_either, monkeypatch
):
    monkeypatch.setattr(tournament_changes, "_MATCHES_PER_DELETE", 2)
    create(on_either, "a", "b", "c")
    create(on_either, tournament="copy", copy_of="cup")
    assert play_waiting(on_either) == play_waiting(on_either, "copy") == 3
    ada = as_user(on_either, "ada")
    waiting = upload(ada, "ace")
    with pytest.raises(NeedsConfirmation, match="3 entries, its 30 stored games"):
        on_either.delete_tournament("cup")

    on_either.delete_tournament("cup", confirm=True)

    assert rows(on_either, "matches", "records", "parts", "entries", "luck_models") == [
        3,
        3,
        6,
        3,
        1,
    ]
    with pytest.raises(NotFound):
        on_either.replay("1-1")
    assert ada.show_submission(waiting).reason == "cup was deleted."
    assert [each.tournament for each in ada.list_submissions(None, None, 10).submissions] == [
        "cup (deleted)"
    ]
    assert on_either.verify("copy", lambda *_: None).games == 30
    create(on_either)
    enter(on_either, "a")
    assert [each.name for each in on_either.list_tournaments().tournaments] == ["copy", "cup"]


def at_a_terminal(arena, typed, *arguments):
    """Returns the exit status, and what it said."""
    ours, its = pty.openpty()
    os.write(ours, typed.encode())
    done = subprocess.run(
        [arena.program, *arguments],
        env=os.environ | arena.env,
        stdin=its,
        stdout=its,
        stderr=subprocess.PIPE,
        text=True,
    )
    for descriptor in (ours, its):
        os.close(descriptor)
    return done.returncode, done.stderr


def test_what_cannot_be_undone_asks_at_a_terminal_and_otherwise_needs_yes(arena, local):
    create(local, "a", "b")

    assert at_a_terminal(arena, "\n", "tournament", "close", "cup")[0] == 1
    assert not local.show_tournament("cup").closed
    assert arena.json("tournament", "close", "cup")["closed"]
    assert "add --yes" in arena("tournament", "reopen", "cup", status=2, stdin="y\n").stderr
    assert "seed of cup is public" in arena("tournament", "reopen", "cup", "--yes").stderr
    status, said = at_a_terminal(arena, "y\n", "tournament", "delete", "cup")

    assert (status, "deletes cup for good" in said, local.list_tournaments().tournaments) == (
        0,
        True,
        [],
    )
