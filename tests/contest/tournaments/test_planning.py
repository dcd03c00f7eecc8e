"""Planning and fitting stay outside the write lock, and a plan holds whatever happens meanwhile."""

import itertools
import random
from contextlib import contextmanager

import pytest

from referee.contest.results.tally import Tally
from referee.contest.store import matches, tournaments
from referee.contest.store.database import Database
from referee.contest.tournaments import planning, schedule
from tests.support.games import create, enter, play_waiting


def plan(service, **options):
    planning.plan(service.arena, service.open_tournament("cup").id, **options)


def assert_whole(service):
    """Every lineup that is due has each of its games once, and no other is stored."""
    cup = service.open_tournament("cup")
    with service.arena.database.read() as session:
        entered, stored = tournaments.entered_ids(session, cup), matches.active(session, cup)
    games = sorted(
        (tuple(sorted(match.lineup)), number)
        for match in stored.values()
        for number in range(match.first, match.first + match.games)
    )
    lineups = itertools.combinations(sorted(entered), cup.seats)
    assert games == list(itertools.product(lineups, range(1, cup.games_per_lineup + 1)))


def change_at_random(service, rng):
    name = rng.choice("abcdef")
    match rng.randrange(4):
        case 0:
            enter(service, name, remark=rng.choice("xy"))
        case 1:
            service.withdraw("cup", name)
        case 2:
            service.roll_back("cup", f"{name}@1")
        case 3:
            service.run("cup", service.open_tournament("cup").games_per_lineup + 1)


@pytest.fixture
def one_match_at_a_time(monkeypatch):
    monkeypatch.setattr(planning, "_MATCHES_PER_INSERT", 1)
    monkeypatch.setattr(planning, "_LOCK_SECONDS", 0)
    monkeypatch.setattr(planning, "UNLOCKED_SECONDS", 0)


@pytest.mark.parametrize("seats", [2, 3])
def test_changes_and_other_planners_in_mid_plan_leave_no_gap_and_no_overlap(
    on_either, one_match_at_a_time, seats
):
    create(on_either, *"abcdef", seats=seats, games=2)
    rng = random.Random(seats)

    def meanwhile(_):
        if rng.random() < 0.05:
            change_at_random(on_either, rng)
        if rng.random() < 0.05:
            plan(on_either)

    for turn in range(12):
        plan(on_either, sleep=meanwhile)
        assert_whole(on_either)
        if turn % 4 == 0:
            play_waiting(on_either)
        change_at_random(on_either, rng)


def test_heads_up_only_a_changed_entrys_lineups_are_looked_at(local, monkeypatch):
    create(local, *"abcdefgh")
    plan(local)
    looked_at, missing_games = [], schedule.missing_games
    monkeypatch.setattr(
        schedule, "missing_games", lambda *args: looked_at.append(args) or missing_games(*args)
    )

    local.withdraw("cup", "a")
    plan(local)
    assert looked_at == []

    enter(local, "i")
    plan(local)
    assert len(looked_at) == 7
    assert_whole(local)


@pytest.mark.parametrize("counted", [2000, 0], ids=["counted", "estimated"])
def test_progress_is_the_same_before_and_after_planning(local, monkeypatch, counted):
    monkeypatch.setattr(planning, "_MAX_COUNTED", counted)
    create(local, *"abcde", games=1500)
    for change in (
        lambda: None,
        lambda: enter(local, "f", "g"),
        lambda: local.withdraw("cup", "b"),
        lambda: local.run("cup", 1700),
    ):
        change()
        before = [local.progress("cup", bot) for bot in (None, "a", "b")]
        plan(local)
        assert before == [local.progress("cup", bot) for bot in (None, "a", "b")]


@pytest.mark.slow
def test_sampled_lineups_that_are_still_to_plan_never_look_finished(local, monkeypatch):
    monkeypatch.setattr(planning, "_MAX_COUNTED", 0)
    create(local, *"abcdefghijklmn", seats=4, games=1)
    play_waiting(local)
    enter(local, "o")
    assert local.progress("cup").waiting > 0 < local.progress("cup", "o").waiting


@pytest.fixture
def events(monkeypatch):
    """A log of the write lock being taken and freed, and of each fit and plan."""
    log, write = [], Database.write

    @contextmanager
    def logged_write(*args, **options):
        with write(*args, **options) as session:
            log.append("lock")
            yield session
            log.append("unlock")

    def spy(module, name, event):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: log.append(event) or function(*args))

    monkeypatch.setattr(Database, "write", logged_write)
    spy(Tally, "__init__", "fit")
    spy(planning, "_unplanned", "plan")
    return log


def test_a_withdrawal_fits_before_it_locks_and_a_repeat_does_neither(on_either, events):
    create(on_either, *"abc")
    play_waiting(on_either)
    rating = on_either.show_bot("cup", "a").standing.elo
    events.clear()

    on_either.withdraw("cup", "a")
    plan(on_either)
    assert events == ["fit", "lock", "unlock", "plan", "lock", "unlock"]

    events.clear()
    on_either.withdraw("cup", "a")
    on_either.roll_back("cup", "b@1")
    plan(on_either)
    assert events == []
    assert on_either.show_bot("cup", "a").versions[0].elo == rating


def test_withdrawing_again_after_a_rollback_needs_no_new_fit(local, events):
    create(local, *"abc")
    play_waiting(local)
    for _ in range(3):
        local.withdraw("cup", "a")
        local.roll_back("cup", "a")
    assert events.count("fit") == 1


def test_no_command_of_the_organisers_plans_under_the_lock(local, events):
    create(local, *"abc")
    events.clear()
    create(local, tournament="final", copy_of="cup")
    local.close_tournament("final")
    assert events == ["lock", "unlock", "plan", "lock", "unlock", "lock", "unlock", "plan"]
