"""One retry policy: `run`, `serve` and `worker` each make the same of a job that cannot be done."""

import re
import signal

import pytest
from sqlalchemy import text

from referee.common.errors import InputError
from referee.contest.tournaments import planning
from tests.support.command import wait_until
from tests.support.games import create, enter
from tests.support.proxy import DaemonProxy
from tests.support.uploads import as_user, upload

pytestmark = pytest.mark.resilience

DRIVERS = [("run", "sqlite"), ("run", "postgres"), ("serve", "sqlite"), ("worker", "postgres")]
each_driver = pytest.mark.parametrize(
    ("driver", "database_url"), DRIVERS, indirect=["database_url"]
)


def execute(service, statement, **values):
    with service.arena.database.write() as session:
        session.execute(text(statement), values)


def start(arena, driver, database_url, sandbox="process", **env):
    options = {"run": ["-t", "cup", "--here"], "serve": ["--port", 0], "worker": []}[driver]
    env["ARENA_DATABASE_URL"] = database_url or ""
    return arena.start(driver, "--sandbox", sandbox, *options, **env)


def drain(service):
    def is_drained():
        status = service.status()
        return not (status.submissions_waiting or status.matches_waiting)

    wait_until(is_drained, seconds=90)


@each_driver
def test_uploads_that_cannot_be_checked_are_set_aside_and_hold_up_no_match(
    arena, on_either, driver, database_url, dead_index
):
    create(on_either, "rival")
    ada, bob, cy = (as_user(on_either, name) for name in ("ada", "bob", "cy"))
    damaged = upload(ada, "damaged", "a")
    execute(
        on_either,
        "UPDATE archives SET zip = :zip WHERE digest NOT IN (SELECT digest FROM versions)",
        zip=b"junk",
    )
    no_index = upload(bob, "needy", "b", **{"requirements.txt": "six"})
    honest = upload(cy, "honest", "c")

    process = start(arena, driver, database_url)
    drain(on_either)

    reports = [on_either.show_submission(id) for id in (damaged, no_index, honest)]
    assert [report.state for report in reports] == ["set_aside", "set_aside", "accepted"]
    assert "zip is broken" in reports[0].reason
    assert "could not fetch the wheels" in reports[1].reason
    assert (process.wait(30) if driver == "run" else process.poll()) == (
        0 if driver == "run" else None
    )
    assert "zip is broken" in arena("status", ARENA_DATABASE_URL=database_url or "").stdout
    assert on_either.progress("cup").games_done == 10
    with pytest.raises(InputError, match=r"ada \(submission \d+, set aside\).* bob \("):
        on_either.close_tournament("cup")


@each_driver
def test_a_broken_constraint_is_reported_as_a_bug_and_not_retried(
    arena, on_either, driver, database_url, home
):
    create(on_either, "a", "b", "c")
    planning.plan(on_either.arena, on_either.open_tournament("cup").id)
    execute(on_either, "INSERT INTO records VALUES (1, :games)", games=b"in the way")
    execute(on_either, "CREATE UNIQUE INDEX one_bot_each ON bots (house) WHERE id > 2")
    doomed = upload(as_user(on_either, "ada"), "ace", "new")

    process = start(arena, driver, database_url)
    drain(on_either)
    wait_until(lambda: process.said().count("Please report it") == 2)

    status = on_either.status()
    assert [(m.match, m.error) for m in status.failed] == [
        (1, "The arena has a bug: IntegrityError.")
    ]
    assert on_either.show_submission(doomed).reason == "The arena has a bug: IntegrityError."
    assert on_either.progress("cup").matches_done == 2
    assert "Trying again" not in process.said()
    assert "IntegrityError" in (home / "last-error.txt").read_text()


def test_a_job_that_cannot_even_be_set_aside_is_left_alone(arena, local):
    create(local, "a", "b")
    upload(as_user(local, "ada"), "ace", "new")
    refuse = "BEGIN SELECT RAISE(ABORT, 'no'); END"
    execute(local, f"CREATE TRIGGER refuse BEFORE UPDATE ON submissions {refuse}")

    run = start(arena, "run", None)

    assert run.wait(60) == 1
    assert (run.said().count("Checking ace"), local.progress("cup").matches_done) == (1, 1)


def test_an_interrupted_submit_leaves_no_upload_to_block_the_close(arena, local, tmp_path):
    create(local, tournament="main")
    (tmp_path / "slow.py").write_text("import time; time.sleep(25)")
    submit = arena.start("submit", "slow.py")
    wait_until(lambda: "Checking slow" in submit.said())

    submit.send_signal(signal.SIGINT)

    assert submit.wait(15) == 130
    assert local.close_tournament("main").entries == []


def test_without_a_sandbox_nothing_is_set_aside(arena, local, docker):
    create(local, "a", "b", "c")
    id = upload(as_user(local, "ada"), "ace", "new")
    broken = {"ARENA_SANDBOX": "docker", "ARENA_DOCKER_RUNTIME": "no-such-runtime"}

    said = arena("run", "-t", "cup", status=1, **broken).stderr

    assert "no-such-runtime" in said
    assert (local.show_submission(id).state, local.progress("cup").waiting) == ("waiting", 3)


@pytest.mark.xdist_group("orphans")
@pytest.mark.parametrize(("driver", "database_url"), DRIVERS[2:], indirect=["database_url"])
def test_a_server_or_a_worker_waits_for_a_lost_daemon_and_goes_on(
    arena, on_either, docker, driver, database_url
):
    create(on_either, "a")
    with DaemonProxy() as proxy:
        process = start(arena, driver, database_url, "docker", DOCKER_HOST=proxy.url)
        wait_until(lambda: re.search("Serving on|Worker .* has . job", process.said()))
        proxy.is_up = False
        proxy.cut()
        enter(on_either, "b")

        wait_until(lambda: "Waiting for it" in process.said())
        wait_until(lambda: not on_either.status().workers)
        proxy.is_up = True
        drain(on_either)
        process.terminate()
        assert process.wait(30) == 0

    assert [(bot.games, bot.faults) for bot in on_either.standings("cup").bots] == [(10, {})] * 2
