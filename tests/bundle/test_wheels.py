"""pip, against an index that is a folder."""

import zipfile

import pytest

from referee.bundle.wheels import Target, install
from referee.errors import Rejected
from referee.limits import MB


@pytest.fixture
def index(tmp_path, monkeypatch):
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setattr("referee.settings.cache", lambda: tmp_path)
    return folder


def add_wheel(index, name, version, files):
    with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        about = f"{name}-{version}.dist-info"
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
        for path, content in files.items():
            wheel.writestr(path, content)


def test_wheels_are_resolved_once_and_nothing_in_them_is_run(index, tmp_path):
    trap = f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()"
    for version in ("1.0", "1.1", "2.0"):
        add_wheel(index, "cards", version, {"cards.py": trap, "cards.pth": trap})
    notices = []
    first, again = (install(["cards<2"], Target(), MB, notices.append) for _ in range(2))
    assert first.pins == ("cards==1.1",)
    assert (first.folder / "cards.py").exists()
    assert (again, len(notices)) == (first, 1)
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
