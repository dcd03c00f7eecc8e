"""The package as a user gets it: in a new environment, away from the checkout."""

import html
import io
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from arena_sdk._engine import core
from referee.play.sandbox.engine_builds import is_source
from referee.web.wheel import WHEEL_NAME, own_wheel
from tests.support.command import ROOT, Command
from tests.support.marks import needs_a_compiler
from tests.support.site import Visitor

pytestmark = needs_a_compiler


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["cc", "zig", "no compiler"])
def form(request, tmp_path, monkeypatch):
    """Leave this machine with one compiler or none, and give the form that an install then has."""
    if request.param != "cc":
        monkeypatch.setenv("CC", "no-such-cc")
    if request.param == "no compiler":
        (tmp_path / "no-zig.txt").write_text("ziglang==0")
        monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "no-zig.txt"))
    return "python" if request.param == "no compiler" else "compiled"


def form_of(environment):
    code = "import arena_sdk; print(arena_sdk._engine.core.FORM)"
    return subprocess.check_output([environment / "bin/python", "-Ic", code], text=True).strip()


def names_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
def test_the_wheel_has_every_file_of_each_package_the_examples_and_the_manual(wheel):
    places = {"sdk/": "", "referee/": "referee/", "arena99/": "arena99/"}
    places |= {folder: f"referee/bundled/{folder}" for folder in ("docs/", "examples/", "protos/")}
    wanted = {
        place + path.relative_to(ROOT / folder).as_posix()
        for folder, place in places.items()
        for path in (ROOT / folder).rglob("*.*")
        if path.is_file() and is_source(path.relative_to(ROOT))
    }
    compiled = f"arena_sdk/_engine/core/{core.compiled_name()}"
    modules = ("table", "engine", "shuffling", "batch", "playouts", "training")
    assert names_in(wheel) == wanted | {f"{compiled}/{name}.abi3.so" for name in modules}
    assert f"-cp3{sys.version_info.minor}-abi3-" in wheel.name


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
def test_the_sites_wheel_is_a_built_one_without_the_binaries_and_suits_any_platform(wheel):
    with zipfile.ZipFile(io.BytesIO(own_wheel())) as served, zipfile.ZipFile(wheel) as built:
        assert set(served.namelist()) == {name for name in built.namelist() if name[-3:] != ".so"}
        for name in names_in(io.BytesIO(own_wheel())):
            assert served.read(name) == built.read(name)
        about = served.read(next(name for name in served.namelist() if name.endswith("/WHEEL")))

    assert WHEEL_NAME.endswith("-py3-none-any.whl")
    assert {b"Tag: py3-none-any", b"Root-Is-Purelib: true"} < set(about.splitlines())


@pytest.mark.soak
def test_the_commands_on_the_entry_page_install_the_arena_and_enter_a_bot(arena, tmp_path, form):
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
    assert form_of(tmp_path / "env") == form


@pytest.mark.soak
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_works_once_installed(source, form, docker, tmp_path, home):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    wanted = f"git+{ROOT.resolve().as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
        (wanted,) = tmp_path.glob("*.whl")
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", wanted], check=True)
    assert form_of(tmp_path / "env") == form

    with Command(tmp_path, tmp_path / "env/bin/arena", ARENA_HOME=str(home)) as arena:
        arena("new", "mybot", "--from", "searcher")
        arena("submit", "mybot/")
        assert "mybot" in arena("standings").stdout
        game = arena.json("games", "--bot", "mybot", "--lost")["games"][0]
        assert "wins" in arena("replay", game["id"]).stdout
        assert "arena99[server]" in arena("serve", status=2).stderr
