"""The package as a user gets it: in a new environment, away from the checkout."""

import subprocess
import sys
import zipfile

import pytest

from tests.support.command import ROOT, Command


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_each_package_and_the_examples(wheel):
    places = {"sdk/": "", "referee/": "referee/", "arena99/": "arena99/"}
    places |= {folder: f"referee/bundled/{folder}" for folder in ("examples/", "protos/")}
    wanted = {
        place + path.relative_to(ROOT / folder).as_posix()
        for folder, place in places.items()
        for path in (ROOT / folder).rglob("*.*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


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
