"""A real server or worker with two jobs, and bots that would hold them for many minutes."""

import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from referee.common.errors import NotFound
from referee.common.limits import MB
from referee.contest.dispatch.crew import Crew
from referee.contest.dispatch.dispatcher import Dispatcher
from referee.contest.dispatch.scope import Scope
from referee.play.bundle.examples import HOUSE_BOTS
from tests.support.bots import GREEDY
from tests.support.command import wait_until
from tests.support.games import create, games_of, play_waiting
from tests.support.uploads import as_user, finish_check, upload


def dawdler(start_up, decision):
    """It uses no CPU, and stays within every limit."""
    sleep = f"time.sleep({decision})\n        return "
    return f"import time\ntime.sleep({start_up})\n" + GREEDY.replace("return ", sleep)


@pytest.fixture
def dispatch(arena, database_url):
    """Starts a server on SQLite, and a worker on PostgreSQL."""

    def start(sandbox="process", jobs=("--jobs", 2), **env):
        command = ["worker"] if database_url else ["serve", "--port", 0]
        env["ARENA_DATABASE_URL"] = database_url or ""
        return arena.start(*command, "--sandbox", sandbox, *jobs, **env)

    return start


def enter_unchecked(service, owner, source):
    user = as_user(service, owner)
    finish_check(user, upload(user, f"{owner}-bot", owner, source=source))
    return user


def bot_processes(arena):
    found = set()
    for process in arena.processes():
        with suppress(psutil.Error):
            if (
                process.cmdline()[1:2] == ["-P"]
                and "arena_sdk._runtime.server" in process.cmdline()
            ):
                found.add(process)
    return found


def has_played_the_house(service, name):
    if name not in [entry.name for entry in service.show_tournament("cup").entries]:
        return False
    met = {meeting.opponent for meeting in service.show_bot("cup", name).opponents}
    return met.issuperset(HOUSE_BOTS)


@pytest.mark.resilience
def test_an_honest_bot_is_checked_and_plays_the_house_behind_slow_checks_and_slow_matches(
    on_either, dispatch, docker
):
    create(on_either, games=100, house_bots=True)
    for owner in ("tom", "una"):
        user = enter_unchecked(on_either, owner, dawdler(0, 0.085))
        upload(user, f"{owner}-bot", "again", source=dawdler(20, 0.085))
    process = dispatch("docker")
    honest = upload(as_user(on_either, "ada"), "ace", "honest")

    wait_until(lambda: has_played_the_house(on_either, "ace"), seconds=150)

    assert on_either.show_submission(honest).state == "accepted"
    assert [bot.games for bot in on_either.standings("cup").bots if "-bot" in bot.name] == [0, 0]
    process.terminate()
    assert process.wait(30) == 0


@pytest.mark.resilience
def test_a_slow_match_holds_up_no_other_tournament_and_gives_the_same_games(arena, local):
    for name in ("cup", "twin"):
        create(local, "rival", tournament=name, games=12, seed="1")
    slow = upload(local, "slow", source=dawdler(0, 0.05))
    finish_check(local, slow)
    finish_check(local, upload(local, "slow", tournament="twin", source=dawdler(0, 0.05)))
    play_waiting(local, "twin")
    arena.serve("--sandbox", "process", "--jobs", 1)
    wait_until(lambda: bot_processes(arena))

    create(local, "a", "b", tournament="quick")
    wait_until(lambda: local.progress("quick").matches_done)
    assert local.progress("cup").matches_done == 0

    wait_until(lambda: local.progress("cup").matches_done)
    assert games_of(local, "cup") == games_of(local, "twin")


@pytest.mark.slow
@pytest.mark.parametrize("change", ["withdrawn", "replaced"])
def test_a_match_stops_within_seconds_when_an_entry_goes(arena, on_either, dispatch, change):
    create(on_either, "rival", games=1000)
    tom = enter_unchecked(on_either, "tom", dawdler(0, 0.085))
    dispatch()
    in_play = wait_until(lambda: len(found := bot_processes(arena)) == 2 and found)
    toms = [each for each in in_play if "sleep" in Path(each.cwd(), "bot.py").read_text()]
    time.sleep(1)

    if change == "withdrawn":
        tom.withdraw("cup", "tom-bot")
    else:
        finish_check(tom, upload(tom, "tom-bot", "mended"))

    assert (len(toms), psutil.wait_procs(toms, timeout=10)[1]) == (1, [])
    wait_until(lambda: not on_either.progress("cup").waiting)
    assert on_either.progress("cup").games_done == (1000 if change == "replaced" else 0)
    assert on_either.status().matches_failed == 0


@pytest.mark.slow
def test_an_owners_newest_upload_is_checked_first_even_if_an_older_one_has_begun(
    on_either, dispatch
):
    create(on_either)
    ada = as_user(on_either, "ada")
    slow = upload(ada, "ace", source=dawdler(25, 0.1))
    process = dispatch()
    wait_until(lambda: "Checking ace" in process.said())

    good, broken = upload(ada, "ace", "good"), upload(ada, "ace", source="def (")
    wait_until(lambda: not on_either.status().submissions_waiting, seconds=20)

    reports = [ada.show_submission(id) for id in (slow, good, broken)]
    assert [report.state for report in reports] == ["superseded", "accepted", "rejected"]
    assert ("newer upload" in reports[0].reason, "Syntax error" in reports[2].reason) == (
        True,
        True,
    )


@pytest.mark.slow
@pytest.mark.parametrize("has_an_entry", [True, False])
def test_a_withdrawal_stops_the_bots_check_and_it_is_not_entered(arena, local, has_an_entry):
    create(local)
    tom = enter_unchecked(local, "tom", GREEDY) if has_an_entry else as_user(local, "tom")
    waiting = upload(tom, "tom-bot", "slow", source=dawdler(25, 0))
    arena.serve("--sandbox", "process")
    wait_until(lambda: len(bot_processes(arena)) == 2)

    tom.withdraw("cup", "tom-bot")

    wait_until(lambda: len(bot_processes(arena)) <= 1, seconds=10)
    report = tom.show_submission(waiting)
    assert (report.state, "withdrawn" in report.reason) == ("rejected", True)
    assert local.show_tournament("cup").entries == []


def test_only_its_owner_or_an_organiser_can_withdraw_a_waiting_upload(local):
    create(local)
    waiting = upload(as_user(local, "tom"), "tom-bot")

    with pytest.raises(NotFound):
        as_user(local, "una").withdraw("cup", "tom-bot")

    assert local.show_submission(waiting).state == "waiting"


@pytest.mark.resilience
def test_no_more_sandboxes_are_live_than_fit_in_the_budget(arena, on_either, dispatch):
    create(on_either, *"abcdefgh", games=20, limits={"memory_size": 64 * MB})
    dispatch(ARENA_MEMORY_BUDGET="256")

    counts = []
    wait_until(
        lambda: counts.append(len(bot_processes(arena))) or not on_either.progress("cup").waiting
    )

    assert 2 <= max(counts) <= 5


@pytest.mark.parametrize(("is_crowded", "cores"), [(True, 1), (False, 2)])
def test_while_the_site_is_crowded_the_bots_get_one_core_fewer(local, is_crowded, cores):
    create(local, "a", "b")
    crew = Crew(local.arena, 2, should_spare_a_core=lambda: is_crowded)
    with Dispatcher(local.arena, Scope(), crew) as dispatcher:
        dispatcher.run(lambda: dispatcher.is_idle)

        assert crew._local._machine.pool.hosts[0]._orders.cores == cores
    assert local.progress("cup").games_done == 10
