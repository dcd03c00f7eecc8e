"""uv, against an index that is a folder."""

import http.server
import os
import platform
import random
import shutil
import threading
import time
import zipfile
from contextlib import suppress
from functools import partial

import pytest

from referee.common import text
from referee.common.errors import PlatformError, Rejected
from referee.common.limits import MB
from referee.play import cache
from referee.play.bundle import wheels
from referee.play.bundle.target import PROBE, Target
from tests.support.wheels import add_wheel, cached_wheels, install


def test_wheels_are_resolved_once_and_nothing_in_them_is_run(index, tmp_path):
    trap = f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()"
    for version in ("1.0", "1.1", "2.0"):
        add_wheel(index, "cards", version, {"cards.py": trap, "cards.pth": trap})
    notices = []
    first, again = (install(["cards<2"], notify=notices.append) for _ in range(2))
    assert first.pins == ("cards==1.1",)
    assert (first.folders[0] / "cards.py").exists()
    assert (again.folders, len(notices)) == (first.folders, 2)
    assert not (tmp_path / "ran").exists()


def test_a_package_that_ships_only_source_is_refused_unbuilt(index, tmp_path):
    with zipfile.ZipFile(index / "cards-1.0.zip", "w") as source:
        source.writestr("cards-1.0/setup.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(Rejected, match="cannot be met from wheels"):
        install(["cards"])
    assert not (tmp_path / "ran").exists()


def test_wheels_past_the_limit_are_refused_by_size_and_a_framework_gets_the_ways_that_work(index):
    add_wheel(index, "torch", "1.0", {"a": bytes(MB)}, metadata=["Requires-Dist: cuda"])
    add_wheel(index, "cuda", "2.0", {"a": bytes(3 * MB)})

    with pytest.raises(Rejected) as refusal:
        install(["torch"])

    for part in ("over 1 MB", "cuda==2.0 (3 MB)", "NumPy", "onnxruntime", "CPU"):
        assert part in str(refusal.value)


def test_a_version_that_conflicts_with_the_sdk_is_refused():
    with pytest.raises(Rejected, match="conflicts with the SDK's protobuf"):
        install(["protobuf<4"])


def test_a_wheel_is_kept_once_however_it_is_asked_for(index, home):
    for name in ("cards", "card_dice"):
        add_wheel(index, name, "1.0", {f"{name}.py": ""})
    for requirements in (["cards"], ["cards>=1"], ["cards", "card-dice"]):
        packages = install(requirements)
    notices = []

    assert install(pins=packages.pins, notify=notices.append).folders == packages.folders
    assert (packages.pins, notices) == (("card-dice==1.0", "cards==1.0"), [])
    assert cached_wheels(home) == ["card_dice", "cards"]


def test_a_wheel_is_kept_once_whether_or_not_its_size_was_known(index, home):
    add_wheel(index, "cards", "1.0", {})
    installer = wheels.Installer(Target(), MB, print)

    listed = installer._fetch({"cards==1.0": 12345}, {"cards==1.0": ()})
    shutil.rmtree(listed.listing)

    assert installer.fetch(["cards==1.0"]).folders == listed.folders


def test_past_the_budget_the_least_recently_used_wheel_goes_unless_it_is_held(
    index, home, monkeypatch
):
    monkeypatch.setenv("ARENA_CACHE_BUDGET", "3")
    for name in "abcd":
        add_wheel(index, name, "1.0", {f"{name}.bin": bytes(900_000)})

    with cache.hold(install(["a"]).listing):
        for name in "bcbd":
            install([name])
            cache.keep_to_budget()

    assert cached_wheels(home) == ["a", "b", "d"]
    assert (install(["c"]).folders[0] / "c.bin").exists()


def test_a_wheel_keeps_its_programs_and_gets_no_script_that_names_the_host(index):
    program = zipfile.ZipInfo("cards/solver")
    program.external_attr = 0o100755 << 16
    scripts = {"cards-1.0.dist-info/entry_points.txt": "[console_scripts]\ndeal = cards:main\n"}
    add_wheel(index, "cards", "1.0", {"cards-1.0.data/platlib/fast.py": "", program: ""} | scripts)

    (folder,) = install(["cards"]).folders

    assert [path.name for path in folder.glob("*.py")] == ["fast.py"]
    assert os.access(folder / "cards/solver", os.X_OK)
    assert not (folder / "bin").exists()


def test_a_wheel_writes_nothing_outside_its_folder(index, tmp_path):
    add_wheel(index, "cards", "1.0", {"../" * depth + "outside.py": "" for depth in range(1, 5)})
    with suppress(Rejected):
        install(["cards"])
    assert list(tmp_path.rglob("outside.py")) == []


def test_a_wheel_counts_as_it_is_downloaded_and_may_not_unpack_without_bound(index_server):
    def add(name, data):
        with zipfile.ZipFile(index_server.add(name), "a", zipfile.ZIP_DEFLATED) as wheel:
            wheel.writestr(f"{name}.bin", data)

    add("large", random.Random(0).randbytes(2 * MB) + bytes(3 * MB))
    add("bomb", bytes(9 * MB))

    with pytest.raises(Rejected, match=r"large==1.0 \(2 MB\)"):
        install(["large"])
    with pytest.raises(Rejected, match="unpack to over 8 MB"):
        install(["bomb"])


def test_versions_markers_and_wheels_are_chosen_for_the_target_and_not_for_the_host(index):
    machine = "aarch64" if platform.machine() == "x86_64" else "x86_64"
    python = Target().python[1] + 1
    there = f'python_version == "3.{python}" and platform_machine == "{machine}"'
    here = f'python_version != "3.{python}" or platform_machine != "{machine}"'
    needs = [f"Requires-Dist: there; {there}", f"Requires-Dist: here; {here}"]
    tag = f"cp3{python}-cp3{python}-manylinux_2_28_{machine}"
    add_wheel(index, "cards", "1.0", {})
    add_wheel(index, "cards", "2.0", {}, tag, [f"Requires-Python: >=3.{python}.1", *needs])
    add_wheel(index, "cards", "3.0", {}, metadata=[f"Requires-Python: >3.{python}.1"])
    for name in ("there", "here", "dice"):
        add_wheel(index, name, "1.0", {})
    wanted = ["cards", f"dice; {here}"]

    assert install(wanted).pins == ("cards==1.0", "dice==1.0")
    assert install(wanted, target=Target((3, python, 1), machine, 41)).pins == (
        "cards==2.0",
        "there==1.0",
    )


@pytest.mark.parametrize(
    ("libc", "chosen"),
    [
        (("glibc", "2.36"), "1.0"),
        (("", ""), "2.0"),
        (("musl", "1"), "2.0"),
        (("musl", "1.2.5"), "2.0"),
    ],
    ids=["glibc", "musl before Python 3.14", "musl's library", "musl's version"],
)
def test_an_image_gets_the_wheels_for_its_c_library(index, monkeypatch, capsys, libc, chosen):
    monkeypatch.setattr(platform, "libc_ver", lambda: libc)
    exec(PROBE)
    target = Target.from_probe(capsys.readouterr().out)
    tags = {"1.0": "manylinux_2_28", "2.0": "musllinux_1_2"}
    for version, system in tags.items():
        tag = f"py3-none-{system}_{platform.machine()}"
        add_wheel(index, "cards", version, {}, tag)
        assert target.suits(f"Tag: {tag}") == (version == chosen)

    assert install(["cards"], target=target).pins == (f"cards=={chosen}",)


def test_stored_pins_are_installed_exactly_whatever_the_index_has_since(index):
    add_wheel(index, "cards", "1.0", {}, metadata=["Requires-Dist: dice"])
    for name, version in (("cards", "2.0"), ("dice", "1.0")):
        add_wheel(index, name, version, {})

    assert install(["cards", "dice"], pins=["cards==1.0"]).pins == ("cards==1.0",)
    assert install(["cards"], pins=[]).pins == ()


@pytest.fixture
def served(tmp_path):
    """A second index, over HTTP. Its wheels come slowly, and it records each path asked for."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            time.sleep(0.5 * self.path.endswith(".whl"))
            super().do_GET()

    (folder := tmp_path / "served/torch").mkdir(parents=True)
    handler = partial(Handler, directory=folder.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.folder = [], folder
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_an_organisers_cpu_index_is_used_and_a_long_fetch_shows_progress(
    index, served, tmp_path, monkeypatch
):
    add_wheel(index, "torch", "2.0", {"cuda.bin": bytes(2 * MB)})
    add_wheel(served.folder, "torch", "2.0+cpu", {})
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {served.url}/empty/")
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", served.url)
    monkeypatch.setattr(wheels, "occasionally", partial(text.occasionally, seconds=0.1))
    notices = []

    assert install(["torch"], notify=notices.append).pins == ("torch==2.0+cpu",)
    assert "/empty/torch/" in served.asked
    assert any(notice.startswith("Fetched ") for notice in notices)


def test_nothing_that_a_submission_names_is_fetched(index, served):
    for folder in (index, served.folder):
        add_wheel(folder, "torch", "1.0", {})
    wheel = f"{served.url}/torch/torch-1.0-py3-none-any.whl"
    options = [f"{option} {served.url}" for option in ("-i", "--extra-index-url", "-f", "-e")]

    assert install([*options, f"torch @ {wheel}"]).pins == ("torch==1.0",)
    assert served.asked == []


@pytest.mark.parametrize("wanted", [{"requirements": ["cards"]}, {"pins": ["cards==1.0"]}])
def test_an_index_that_is_down_is_the_platforms_failure_and_keeps_its_password(dead_index, wanted):
    with pytest.raises(PlatformError, match="could not fetch the wheels") as failure:
        install(**wanted)
    assert "hush" not in str(failure.value)
