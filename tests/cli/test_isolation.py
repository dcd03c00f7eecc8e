"""Users' code never leaves the container unnoticed. The fixture has ARENA_SANDBOX=process."""

import pytest

from tests.support.bots import GREEDY, write_files
from tests.support.command import wait_until
from tests.support.games import create, play_waiting
from tests.support.proxy import DaemonProxy
from tests.support.uploads import as_user, finish_check, upload

NO_DAEMON = {"DOCKER_HOST": "unix:///none"}


@pytest.fixture
def escaped(local, tmp_path):
    """The file that ada's bot makes if it ever runs outside a container."""
    file = tmp_path / "escaped"
    source = (
        f"import os\nif os.path.isdir({str(tmp_path)!r}):\n    open({str(file)!r}, 'w')\n{GREEDY}"
    )
    create(local, "rival", tournament="main", games=2)
    ada = as_user(local, "ada")
    finish_check(ada, upload(ada, "ace", tournament="main", source=source))
    write_files(tmp_path, {"mine.py": GREEDY, "handed_in.py": source})
    return file


COMMANDS = [
    "run",
    "submit mine.py --sandbox process",
    "submit handed_in.py --name ace --owner ada --no-play --sandbox process",
    "play ace@1 greedy --games 2 --sandbox process",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_users_bot_runs_in_docker_whenever_a_daemon_answers(arena, docker, escaped, command):
    said = arena(*command.split()).stderr

    assert "run in Docker" in said
    assert not escaped.exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_with_no_daemon_it_runs_after_a_warning_that_names_its_owner(arena, escaped, command):
    said = arena(*command.split(), **NO_DAEMON).stderr

    assert said.count("Warning: Docker cannot be reached") == said.count("(by ada)") == 1
    assert escaped.exists()


def test_debug_says_whose_code_it_runs(arena, escaped, local):
    play_waiting(local, "main")
    assert "ada's code" in arena("debug", "1-1", "ace@1", "--sandbox", "process").stderr
    assert escaped.exists()


def test_only_the_flag_of_run_itself_takes_it_out_of_docker(arena, docker, escaped):
    assert "ace (by ada)" in arena("run", "--sandbox", "process").stderr
    assert escaped.exists()


@pytest.mark.resilience
def test_a_daemon_that_is_lost_in_mid_run_is_an_outage_and_no_reason_to_do_without(
    arena, docker, escaped, local
):
    with DaemonProxy() as proxy:
        run = arena.start("run", "--games", 100_000, DOCKER_HOST=proxy.url)
        wait_until(lambda: local.progress("main").matches_done)
        proxy.is_up = False
        proxy.cut()

        assert run.wait(60) == 1
    assert not escaped.exists()
