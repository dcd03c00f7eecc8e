import secrets
import sysconfig
import time

import pytest

from arena_sdk._engine.core import build
from referee.play.bundle.bundle import File
from referee.play.bundle.target import Target
from referee.play.sandbox import daemon, engine_builds, engine_layer, layers
from referee.play.sandbox.engine_builds import EngineBuild, build_once
from referee.play.sandbox.images import ContainerProvider
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import bot, play
from tests.support.marks import HEADERS, needs_a_compiler

pytestmark = needs_a_compiler


def form_in(provider):
    result = play(provider, [bot("tells_its_engine"), bot("greedy")], 2).bots[0]
    assert result.fault_counts == {}
    return result.log.strip()


@pytest.mark.parametrize("form", ["compiled", "python"])
@pytest.mark.parametrize("sandbox", ["docker", "process"])
def test_a_bot_has_the_compiled_engine_unless_python_is_asked_for(
    sandbox, form, request, monkeypatch
):
    if sandbox == "docker":
        request.getfixturevalue("docker")
    monkeypatch.setenv("ARENA_ENGINE", form)

    assert form_in((ContainerProvider if sandbox == "docker" else ProcessProvider)(print)) == form


def test_a_failed_build_is_told_once_and_not_tried_again_until_it_is_forgotten(monkeypatch):
    monkeypatch.delenv("ARENA_ENGINE", raising=False)
    said = []

    def fail():
        raise build.BuildFailed("No luck.")

    for _ in range(2):
        assert build_once("x", lambda: False, fail, said.append) == ("python", "No luck.")
    assert len(said) == 1
    engine_builds.forget_failures()
    assert build_once("x", lambda: False, lambda: None, said.append) == EngineBuild("compiled")


def test_a_failed_build_is_tried_again_after_a_day(monkeypatch):
    monkeypatch.delenv("ARENA_ENGINE", raising=False)
    tries, now = [], time.time()

    def fail():
        tries.append(hours)
        raise build.BuildFailed("No luck.")

    for hours in (0, 23, 25):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + 3600 * hours)
        build_once("x", lambda: False, fail, print)

    assert tries == [0, 25]


def test_with_no_compiler_and_no_index_the_reason_names_both_and_no_password(
    dead_index, tmp_path, monkeypatch
):
    monkeypatch.setenv("CC", "no-such-cc")

    with pytest.raises(
        build.BuildFailed, match=r"named no-such-cc\. pip could not fetch zig"
    ) as why:
        build.compile_for_this_python(tmp_path / "built")

    assert "hush" not in str(why.value)
    assert not (tmp_path / "built").exists()


@pytest.fixture
def on_a_mac(docker, monkeypatch):
    """A function that gives a provider on a new base image, for which this machine has no build."""
    monkeypatch.setattr(engine_layer, "host_engine", lambda notify: EngineBuild("python"))
    mark = secrets.token_hex(6)

    def provider(files):
        base = layers.image_tag("test-base", mark)
        own = [*files, (f"/{mark}", File(b""))]
        layers.add_layer(base, docker.base(), lambda: own, labels={"arena99.mac": mark})
        monkeypatch.setenv("ARENA_BASE_IMAGE", base)
        return ContainerProvider(print)

    yield provider
    for image in daemon.api().images(filters={"label": f"arena99.mac={mark}"}):
        for tag in image["RepoTags"] or ():
            daemon.api().remove_image(tag)


def test_an_image_that_cannot_be_compiled_for_plays_with_plain_python(on_a_mac, dead_index):
    assert form_in(on_a_mac([])) == "python"


def headers():
    multiarch = HEADERS.parent / (sysconfig.get_config_var("MULTIARCH") or "") / HEADERS.name
    return [
        each for folder in (HEADERS, multiarch) for each in layers.files_in(folder, str(folder))
    ]


@pytest.mark.soak
def test_zig_compiles_for_an_image_with_the_headers_that_it_has(on_a_mac):
    assert form_in(on_a_mac(headers())) == "compiled"


@pytest.mark.soak
@pytest.mark.parametrize("glibc", [36, 0])
def test_zig_compiles_for_the_processor_of_a_newer_mac(tmp_path, glibc):
    texts = {path.partition(f"{HEADERS.name}/")[2]: file.data.decode() for path, file in headers()}

    built = engine_builds.cross_compile(Target(machine="aarch64", glibc=glibc), texts, tmp_path)

    aarch64 = (183).to_bytes(2, "little")
    assert {path.read_bytes()[18:20] for path in built.iterdir()} == {aarch64}
