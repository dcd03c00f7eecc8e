"""An author on another machine, against the real `arena serve`."""

import signal

import httpx
import pytest

from tests.support.bots import GREEDY, greedy_copy, write_files
from tests.support.command import Command, wait_until
from tests.support.games import create

CHATTY = "print('hello')\n" + GREEDY


@pytest.fixture
def author(tmp_path):
    """Has no Docker."""
    env = {"ARENA_HOME": str(tmp_path / "laptop"), "DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    with Command(tmp_path, **env) as command:
        yield command


def test_the_same_commands_give_the_same_output_on_both_sides(
    arena, author, local, docker, tmp_path
):
    create(local, "rival", tournament="main")
    token = arena("users", "add", "ada").stdout.strip()
    server = arena.serve()
    assert server.url.startswith("http://127.0.0.1:")
    assert "ARENA_SANDBOX is ignored" in server.said()
    write_files(tmp_path, {"ace/bot.py": CHATTY, "broken/bot.py": "def ("})

    author("login", server.url, "--token", "a99_wrong", status=1)
    author("login", server.url, "--token", token)
    refusal = author("submit", "broken", status=1).stderr
    bots = author.json("submit", "ace")["bots"]

    assert {(bot["name"], bot["games"], bot["owner"]) for bot in bots} == {
        ("ace", 10, "ada"),
        ("rival", 10, None),
    }
    here = arena("submit", "broken", "--sandbox", "docker", status=1).stderr
    assert refusal.partition("was not entered")[2] == here.partition("was not entered")[2] != ""
    for command in (
        "standings",
        "standings --csv",
        "games --bot ace --lost",
        "replay 1-1 --seat 0",
        "logs ace",
        "debug 1-1 ace@1 --sandbox process",
        "export",
        "verify",
    ):
        assert author(*command.split()).stdout == arena(*command.split()).stdout != "", command
    assert "not yours" in author("logs", "rival", status=1).stderr
    author("logout")
    assert "ace" not in [bot["name"] for bot in author.json("standings")["bots"]]
    server.send_signal(signal.SIGTERM)
    assert server.wait(20) == 0


def test_killing_the_server_after_it_accepted_a_submission_loses_nothing(arena, local):
    create(local, "rival", tournament="main")
    token = arena("users", "add", "ada").stdout.strip()
    server = arena.serve("--sandbox", "process")
    answer = httpx.post(
        f"{server.url}/api/v1/tournaments/main/submissions?name=ace",
        content=greedy_copy("ace", "new").to_zip(),
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
    )
    server.kill()
    assert (answer.status_code, local.submission(1).state) == (202, "waiting")

    arena.serve("--sandbox", "process")

    wait_until(lambda: [bot.games for bot in local.standings("main").bots] == [10, 10])
