"""A lecturer's second term, by command: at the server's machine, and from a laptop."""

import csv
import io

import pytest

from tests.support.bots import GREEDY, write_files
from tests.support.command import Command

SLOW_TO_START = f"import time\nwhile time.process_time() < 2.5:\n    pass\n{GREEDY}"
FILES = {
    "roster.csv": "Name,Email\nZoë Ash,zash@example.edu\nBo Li,bli@example.edu\n",
    "rubric.toml": 'column = "Bots"\n[points]\nentered = 40\n',
    "wrong.toml": "[points]\nentered = 40\nbeats_hoader = 1\n",
    "otter/bot.py": SLOW_TO_START,
    "plain/bot.py": GREEDY,
}


@pytest.mark.slow
@pytest.mark.parametrize("is_remote", [False, True], ids=["local", "remote"])
def test_from_a_new_course_to_marks_and_its_archive(arena, docker, tmp_path, is_remote):
    write_files(tmp_path, FILES)
    arena("users", "add", "Last Term")
    boss, spring, cup = arena, ("--course", "spring"), ("-t", "cup")
    if is_remote:
        token = arena("users", "add", "boss", "--role", "organiser").stdout.strip()
        url = arena.serve("--sandbox", "process").url
        boss = Command(tmp_path, ARENA_HOME=str(tmp_path / "laptop"))
        boss("login", url, "--token", token, "--organiser")

    boss("course", "create", "spring")
    boss("tournament", "create", "cup", *spring, "--games", 10, "--startup-time", 1)
    tokens = [
        user["token"] for user in boss.json("users", "import", "roster.csv", *spring)["users"]
    ]
    assistant = boss("users", "add", "helper", "--role", "assistant", *spring).stdout.strip()
    assert "helper (assistant)" in boss("users", "list", *spring).stdout
    boss("submit", "otter", "--owner", "Zoë Ash", *cup, status=1)
    boss("tournament", "edit", "cup", "--startup-time", 30, "--yes")
    boss("submit", "plain", "--owner", "Bo Li", *cup)
    assert "Checked 1 rejected upload again, and entered 1." in boss("regrade", *cup).stdout
    assert boss.json("rematch", "otter", *cup)["rematch"]["games"] == 10
    boss("tournament", "close", "cup")
    assert "Rematch: 10 games of otter@1" in boss("verify", *cup).stdout

    assert "wrong.toml, line 3" in boss("marks", "show", "wrong.toml", *cup, status=2).stderr
    assert "the mean is 40" in boss("marks", "show", "rubric.toml", *cup).stdout
    text = boss("grades", "--csv", "--marks", "rubric.toml", *cup).stdout.lstrip("\ufeff")
    marks = {row["user"]: row["Bots"] for row in csv.DictReader(io.StringIO(text))}
    assert marks == {"Zoë Ash": "40", "Bo Li": "40"}
    boss("marks", "release", "rubric.toml", *cup, "--yes")
    boss("course", "announce", "The marks are out.", *spring)
    boss("course", "archive", "spring")
    assert "arena course restore spring" in boss("users", "add", "cy", *spring, status=1).stderr
    assert "archived" in boss("course", "list").stdout

    if is_remote:
        other = Command(tmp_path, ARENA_HOME=str(tmp_path / "other"))
        other("login", url, "--token", tokens[0])
        assert "Your mark is 40 out of 40." in other("marks", "mine", *cup).stdout
        assert "The marks are out." in other("course", "announcements").stdout
        other("login", url, "--token", assistant, "--organiser")
        assert len(other.json("grades", *cup)["students"]) == 2
        other("backup", "copy.db", status=1)
    boss("users", "erase", "zash@example.edu", *spring, "--yes")
    assert "Zoë" not in boss("actions", *spring).stdout + boss("submissions", *cup).stdout
    assert boss.json("verify", *cup)["ok"]
