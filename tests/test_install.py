"""The package as a user gets it: in a new environment, away from the checkout."""

import html
import io
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from referee.web.wheel import WHEEL_NAME, own_wheel
from tests.support.command import ROOT, Command
from tests.support.site import Visitor


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_each_package_the_examples_and_the_manual(wheel):
    places = {"sdk/": "", "referee/": "referee/", "arena99/": "arena99/"}
    places |= {folder: f"referee/bundled/{folder}" for folder in ("docs/", "examples/", "protos/")}
    wanted = {
        place + path.relative_to(ROOT / folder).as_posix()
        for folder, place in places.items()
        for path in (ROOT / folder).rglob("*.*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_the_wheel_that_the_site_serves_is_the_one_that_a_build_makes(wheel):
    def contents(file):
        with zipfile.ZipFile(file) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        record = files.pop(next(name for name in files if name.endswith("RECORD")))
        # An editable install has the README of its day in METADATA.
        return sorted(files), {line for line in record.splitlines() if b"/METADATA" not in line}

    assert (WHEEL_NAME, contents(io.BytesIO(own_wheel()))) == (wheel.name, contents(wheel))


@pytest.mark.soak
def test_the_commands_on_the_entry_page_install_the_arena_and_enter_a_bot(arena, tmp_path):
    token = arena("users", "add", "ada").stdout.strip()
    page = Visitor(arena.serve("--sandbox", "process").url).get("/t/main/enter").text
    commands = map(html.unescape, re.findall(r"<pre[^>]*>(.*?)</pre>", page))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    for program, *words in map(shlex.split, commands):
        env = {"ARENA_HOME": str(tmp_path / "laptop"), "no_proxy": "127.0.0.1"}
        printed = Command(tmp_path, tmp_path / "env/bin" / program, **env)(
            *words, stdin=token
        ).stdout
    assert "YOUR-BOT@1 is entered in main" in printed


@pytest.mark.soak
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_works_once_installed(source, wheel, docker, tmp_path, home):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    wanted = wheel if source == "wheel" else f"git+{ROOT.resolve().as_uri()}"
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", wanted], check=True)

    with Command(tmp_path, tmp_path / "env/bin/arena", ARENA_HOME=str(home)) as arena:
        arena("new", "mybot")
        arena("submit", "mybot/")
        assert "mybot" in arena("standings").stdout
        game = arena.json("games", "--bot", "mybot", "--lost")["games"][0]
        assert "wins" in arena("replay", game["id"]).stdout
        assert "arena99[server]" in arena("serve", status=2).stderr
