"""Users' code never leaves the container unnoticed. The fixture has ARENA_SANDBOX=process."""

import re
import shutil

import pytest

import arena99
from referee.service.login import Login
from referee.service.source_folders import write_sources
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
def test_with_no_daemon_it_stops_and_names_the_owner(arena, escaped, command):
    said = arena(*command.split(), status=1, **NO_DAEMON).stderr

    assert re.search(r"runs only in Docker: ace(@1)? \(by ada\)", said)
    assert "--sandbox process" not in said
    assert not escaped.exists()


@pytest.mark.parametrize(
    "command",
    [
        "play handed_in.py greedy --games 2",
        "compare handed_in.py greedy --games 2",
        "review handed_in.py --games 2",
        "debug 1-1 handed_in.py --seat 0",
    ],
)
def test_any_file_runs_in_docker_where_the_arena_has_users(arena, docker, escaped, local, command):
    play_waiting(local, "main")
    assert "in Docker" in arena(*command.split()).stderr
    assert "Cannot reach Docker" in arena(*command.split(), status=1, **NO_DAEMON).stderr
    assert not escaped.exists()


def test_the_library_does_the_same_until_it_is_told_otherwise(docker, escaped, tmp_path):
    bots = [tmp_path / "handed_in.py", "greedy"]
    assert arena99.play(bots, games=2).bots[0].faults == {}
    assert not escaped.exists()
    arena99.play(bots, games=2, sandbox="process")
    assert escaped.exists()


@pytest.mark.parametrize("is_organiser", [False, True])
def test_a_laptop_needs_docker_only_if_it_is_logged_in_as_an_organiser(
    arena, escaped, tmp_path, monkeypatch, is_organiser
):
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "laptop"))
    Login("https://arena.example.org", "a99_x", has_organisers_token=is_organiser).save()
    laptop = {"ARENA_HOME": str(tmp_path / "laptop"), "ARENA_SANDBOX": "", **NO_DAEMON}

    arena("play", "handed_in.py", "greedy", "--games", 2, status=int(is_organiser), **laptop)

    assert escaped.exists() != is_organiser


@pytest.mark.parametrize("path", ["code/ace", "code/ace/bot.py", "code", "ace.zip"])
def test_what_sources_wrote_stays_in_docker_on_any_machine(arena, escaped, local, tmp_path, path):
    local.withdraw("main", "rival")
    write_sources(local, "main", tmp_path / "code")
    shutil.make_archive(str(tmp_path / "ace"), "zip", tmp_path / "code")
    elsewhere = {"ARENA_HOME": str(tmp_path / "laptop"), **NO_DAEMON}

    done = arena("play", path, "greedy", "--sandbox", "process", status=1, **elsewhere)

    assert "runs only in Docker" in done.stderr
    assert not escaped.exists()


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
