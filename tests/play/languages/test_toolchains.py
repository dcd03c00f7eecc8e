"""Where a toolchain comes from."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from referee.common.errors import PlatformError
from referee.play.bundle.examples import starter
from referee.play.languages.known import LANGUAGES
from referee.play.sandbox import daemon, layers, toolchains
from referee.play.sandbox.images import ContainerProvider
from tests.support.bots import bot, play
from tests.support.images import labelled_base

HAS_APT = "import shutil; print(shutil.which('apt-get') or '')"


def test_a_base_that_has_the_programs_is_used_as_it_is_and_keeps_no_proxy(docker, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://me:hush@127.0.0.1:9")
    shell, said = replace(LANGUAGES["c"], name="shell", programs=("sh",)), []

    image = toolchains.provide(shell, docker.base(), said.append)

    try:
        assert len(said) == 1
        assert "hush" not in str(layers.inspect_image(image))
        assert "toolchain.json" not in layers.output_of(image, "import os; print(os.listdir('/'))")
    finally:
        daemon.api().remove_image(image)


def test_a_toolchain_that_cannot_be_had_gives_both_causes(docker):
    absent = replace(
        LANGUAGES["c"], name="absent", programs=("no-such-cc",), debian_packages=("no-such-cc",)
    )
    with pytest.raises(PlatformError, match=r"(?s)packages for C cannot .*no-such-cc is not inst"):
        toolchains.provide(absent, docker.base(), print)


@pytest.fixture(scope="module")
def debian(docker, tmp_path_factory):
    """The usual base image or, with no registry, a Debian of the same release with Python."""
    if layers.output_of(docker.base(), HAS_APT):
        return docker.base()
    tag = "arena99-stand-in-debian:trixie"
    if not layers.inspect_image(tag):
        if os.getuid() or not shutil.which("debootstrap"):
            pytest.skip("There is no registry, and debootstrap is missing or needs root.")
        root = tmp_path_factory.mktemp("debian") / "root"
        options = ["--variant=minbase", "--include=python3"]
        subprocess.run(["debootstrap", *options, "trixie", root], check=True, capture_output=True)
        archive = shutil.make_archive(root, "tar", root)
        with daemon.image_operation("import an image") as client:
            client.import_image(archive, tag, changes=[f"LABEL {daemon.LABEL}=stand-in"])
    return labelled_base(tag)


@pytest.mark.soak
@pytest.mark.parametrize("language", LANGUAGES)
def test_debians_packages_build_and_run_the_starter(debian, monkeypatch, language):
    monkeypatch.setenv("ARENA_BASE_IMAGE", debian)
    provider = ContainerProvider((said := []).append)

    print(provider.prepare_toolchain(LANGUAGES[language]))

    assert not any("this machine's own" in line for line in said)
    assert play(provider, [starter(language), bot("random")], 20).bots[0].fault_counts == {}
