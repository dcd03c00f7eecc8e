"""pip, against an index that is a folder."""

import os
import zipfile

import pytest

from referee import cache
from referee.bundle.wheels import Target, install
from referee.errors import Rejected
from referee.limits import MB
from tests.support.wheels import add_wheel, cached_wheels


def test_wheels_are_resolved_once_and_nothing_in_them_is_run(index, tmp_path):
    trap = f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()"
    for version in ("1.0", "1.1", "2.0"):
        add_wheel(index, "cards", version, {"cards.py": trap, "cards.pth": trap})
    notices = []
    first, again = (install(["cards<2"], Target(), MB, notices.append) for _ in range(2))
    assert first.pins == ("cards==1.1",)
    assert (first.folders[0] / "cards.py").exists()
    assert (again.folders, len(notices)) == (first.folders, 1)
    assert not (tmp_path / "ran").exists()


def test_a_package_that_ships_only_source_is_refused_unbuilt(index, tmp_path):
    with zipfile.ZipFile(index / "cards-1.0.zip", "w") as source:
        source.writestr("cards-1.0/setup.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(Rejected, match="cannot be met from wheels"):
        install(["cards"], Target(), MB, print)
    assert not (tmp_path / "ran").exists()


def test_wheels_past_the_limit_are_refused(index):
    add_wheel(index, "cards", "1.0", {"cards.bin": bytes(2 * MB)})
    with pytest.raises(Rejected, match="over 1 MB"):
        install(["cards"], Target(), MB, print)


def test_a_version_that_conflicts_with_the_sdk_is_refused():
    with pytest.raises(Rejected, match="conflicts with the SDK's protobuf"):
        install(["protobuf<4"], Target(), MB, print)


def test_a_wheel_is_kept_once_however_it_is_asked_for(index, home):
    for name in ("cards", "card_dice"):
        add_wheel(index, name, "1.0", {f"{name}.py": ""})
    for requirements in (["cards"], ["cards>=1"], ["cards", "card-dice"]):
        packages = install(requirements, Target(), MB, print)
    notices = []

    assert install(packages.pins, Target(), MB, notices.append).folders == packages.folders
    assert (packages.pins, notices) == (("card-dice==1.0", "cards==1.0"), [])
    assert cached_wheels(home) == ["card_dice", "cards"]


def test_past_the_budget_the_least_recently_used_wheel_goes_unless_it_is_held(
    index, home, monkeypatch
):
    monkeypatch.setenv("ARENA_CACHE_BUDGET", "3")
    for name in "abcd":
        add_wheel(index, name, "1.0", {f"{name}.bin": bytes(900_000)})

    with cache.hold(install(["a"], Target(), MB, print).listing):
        for name in "bcbd":
            install([name], Target(), MB, print)
            cache.keep_to_budget()

    assert cached_wheels(home) == ["a", "b", "d"]
    assert (install(["c"], Target(), MB, print).folders[0] / "c.bin").exists()


def test_a_wheel_is_laid_out_as_pip_would_and_stays_in_its_folder(index):
    program = zipfile.ZipInfo("cards/solver")
    program.external_attr = 0o100755 << 16
    files = {"cards-1.0.data/platlib/fast.py": "", program: "", "../../outside.py": ""}
    add_wheel(index, "cards", "1.0", files)

    (folder,) = install(["cards"], Target(), MB, print).folders

    assert sorted(path.name for path in folder.glob("*.py")) == ["fast.py", "outside.py"]
    assert os.access(folder / "cards/solver", os.X_OK)
