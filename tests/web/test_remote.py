"""An author on another machine, against the real `arena serve`."""

import json
import re
import signal

import httpx
import pytest

from referee.common.release import VERSION, VERSION_HEADER
from referee.web.app import _HEADERS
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
    assert re.search(r"^20\d\d-\S+ INFO ARENA_SANDBOX is ignored", server.said(), re.MULTILINE)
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


@pytest.mark.slow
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
    assert (answer.status_code, local.show_submission(1).state) == (202, "waiting")

    arena.serve("--sandbox", "process")

    wait_until(lambda: [bot.games for bot in local.standings("main").bots] == [10, 10])


@pytest.mark.slow
def test_a_remote_organiser_does_all_that_a_local_one_does(arena, author, local, tmp_path):
    create(local, "rival", tournament="main")
    token = local.add_user("boss", organiser=True).token
    server = arena.serve("--sandbox", "process")
    files = {"roster.csv": "name\nZoë #1?\nbob\n", "ace.py": GREEDY + "# ace"}
    write_files(tmp_path, files | {"house.toml": 'base = "family"\nlimit = 60'})
    author("login", server.url, "--token", token, "--organiser")

    imported = author.json("users", "import", "roster.csv")["users"]
    author("users", "add", "helper", "--organiser")
    author("users", "revoke", "bob")
    reissued = author("users", "reissue", "Zoë #1?").stdout.strip()
    assert "already a user" in author("users", "add", "BOB", status=2).stderr
    options = ["--rules", "house.toml", "--memory-size", 256, "--from", "main"]
    author("tournament", "create", "cup", *options)
    author("tournament", "extend", "cup", "2099-01-31 17:00+01:00")
    author("submit", "ace.py", "-t", "cup", "--owner", "Zoë #1?", "--no-play")
    played = author.json("run", "-t", "cup", "--games", 30)
    assert author.json("retry", "-t", "cup") == {"retried": 0}
    closed = author.json("tournament", "close", "cup")

    assert [user["name"] for user in imported] == ["Zoë #1?", "bob"]
    assert local.for_token(reissued).me().name == "Zoë #1?"
    assert [(u.name, u.organiser, u.revoked, u.bots) for u in local.list_users("cup").users] == [
        ("boss", True, False, []),
        ("Zoë #1?", False, False, ["ace"]),
        ("bob", False, True, []),
        ("helper", True, False, []),
    ]
    assert author("users", "list").stdout == arena("users", "list").stdout
    assert [bot["games"] for bot in played["bots"]] == [30, 30]
    assert closed == arena.json("tournament", "show", "cup")
    assert (closed["rules"]["limit"], closed["limits"]["memory_size"]) == (60, 256 * 2**20)
    assert (closed["deadline"], closed["closed"]) == ("2099-01-31T16:00:59Z", True)
    assert not (tmp_path / "laptop/arena.db").exists()


def test_without_the_flag_the_organisers_commands_stay_local(site, author, local):
    refused = author("login", site.url, "--token", site.tokens["ada"], "--organiser", status=1)
    assert "ada is not an organiser" in refused.stderr
    author("login", site.url, "--token", site.tokens["boss"])

    assert "this machine's arena" in author("users", "add", "cy").stderr

    assert [user["name"] for user in author.json("users", "list")["users"]] == ["cy"]
    assert "cy" not in [user.name for user in local.list_users(None).users]


def test_a_saved_login_needs_only_its_address_and_token(site, author, tmp_path):
    saved = json.dumps({"url": site.url, "token": site.tokens["ada"]})
    write_files(tmp_path, {"laptop/login.json": saved})
    assert author.json("logs", "ace", "-t", "cup")["name"] == "ace"


def test_run_here_stays_on_this_machine_even_for_a_remote_organiser(site, author, local):
    author("login", site.url, "--token", site.tokens["boss"], "--organiser")

    said = author("run", "--here", "-t", "cup", "--games", 50, status=2).stderr

    assert all(words in said for words in ("this machine's arena", "no tournament 'cup'"))
    assert local.show_tournament("cup").games_per_lineup == 10


@pytest.mark.parametrize("has_header", [True, False], ids=["names its version", "does not"])
def test_a_server_of_another_release_is_sent_no_change_and_the_way_out_is_given(
    site, app, author, local, monkeypatch, has_header
):
    author("login", site.url, "--token", site.tokens["boss"], "--organiser")
    monkeypatch.setitem(_HEADERS, VERSION_HEADER, "7.1.0")
    if not has_header:
        monkeypatch.delitem(_HEADERS, VERSION_HEADER)
        monkeypatch.setattr(app, "openapi", lambda: {"info": {"version": "7.1.0"}})

    for command in (["standings", "-t", "cup"], ["users", "add", "cy"]):
        said = author(*command, status=1).stderr
        assert f"runs Arena 99 7.1.0, and this is {VERSION}" in said
        assert f"pip install {site.url}/install/arena99-7.1.0-py3-none-any.whl" in said
    assert "cy" not in [user.name for user in local.list_users().users]


def test_a_command_that_goes_to_a_server_loads_no_database(site, author):
    author("login", site.url, "--token", site.tokens["ada"])
    imports = author("standings", "-t", "cup", PYTHONPROFILEIMPORTTIME="1").stderr
    assert ("httpx" in imports, "sqlalchemy" in imports) == (True, False)
