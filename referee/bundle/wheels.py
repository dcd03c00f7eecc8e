"""Fetch wheels with pip, and unpack each into the cache once. Nothing in a wheel is run."""

import hashlib
import os
import re
import stat
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from referee import cache, settings
from referee.errors import PlatformError, Rejected
from referee.limits import MB
from referee.text import Notify
from referee.ticks import Tick, no_tick

SDK_NEEDS = ("grpcio", "protobuf")
_PIP_SECONDS = 900
_MAX_EXPANSION = 8
_INSTALL_PREFIX = re.compile(r"^[^/]+\.data/(purelib|platlib|data)/")
_UNREACHABLE = re.compile(
    r"NewConnectionError|ConnectTimeout|ReadTimeout|ProxyError|SSLError|Connection (broken|reset)"
    r"|No space left|HTTP error 5|too many 5|No module named pip|cancelled by user"
)


@dataclass(frozen=True)
class Target:
    """The Python that wheels are for. With no platforms, it is the one that is running."""

    python: tuple[int, int] = sys.version_info[:2]
    platforms: tuple[str, ...] = ()

    def options(self) -> list[str]:
        version = [f"--python-version={self.python[0]}.{self.python[1]}"] if self.platforms else []
        return ["--only-binary=:all:", *version, *(f"--platform={p}" for p in self.platforms)]


@dataclass(frozen=True)
class Packages:
    """The unpacked wheels for some requirements."""

    # A cache folder that lists the others. Holding it keeps them all from being removed.
    listing: Path
    # To put on `sys.path`. Each is named wheel-NAME-VERSION-SIZE-DIGEST.
    folders: tuple[Path, ...]
    # Those of the folders that were not in the cache before.
    fetched: tuple[Path, ...] = ()

    @property
    def pins(self) -> tuple[str, ...]:
        """The SDK's dependencies are not pinned, so that a later release can upgrade them."""
        named = (folder.name.split("-")[1:3] for folder in self.folders)
        return tuple(
            f"{canonicalize_name(name)}=={number}"
            for name, number in named
            if name not in SDK_NEEDS
        )

    @property
    def size(self) -> int:
        """Of the wheels as they were downloaded."""
        return sum(int(folder.name.split("-")[3]) for folder in self.folders)


def sdk_pins() -> tuple[str, ...]:
    return tuple(f"{name}=={version(name)}" for name in SDK_NEEDS)


def install(
    requirements: Sequence[str],
    target: Target,
    max_bytes: int,
    notify: Notify,
    tick: Tick = no_tick,
) -> Packages:
    """Requirements that were resolved before need no network while their wheels are cached."""
    _check_against_sdk(requirements)
    listing = _listing(requirements, target)
    with suppress(FileNotFoundError), cache.hold(listing):
        packages = Packages(listing, tuple(cache.needs_of(listing)))
        _check_size(packages.size, max_bytes)
        return packages
    notify(f"Fetching wheels for {', '.join(requirements)[:200]}.")
    with cache.scratch() as scratch:
        wheels = _download(requirements, target, max_bytes, scratch, tick)
        packages = _store(wheels, listing, scratch)
    # A stored version asks for the same wheels by their pins.
    cache.set_needs(_listing(packages.pins, target), packages.folders)
    return packages


def _listing(requirements: Sequence[str], target: Target) -> Path:
    key = hashlib.sha256(repr((sorted(requirements), target, sdk_pins())).encode())
    return settings.cache() / f"resolved-{key.hexdigest()[:32]}"


def _check_against_sdk(requirements: Sequence[str]) -> None:
    for requirement in map(Requirement, requirements):
        name = requirement.name
        if name in SDK_NEEDS and not requirement.specifier.contains(version(name), True):
            raise Rejected(
                f"requirements.txt asks for {requirement}, which conflicts with the SDK's "
                f"{name} {version(name)}. Leave that line out: every sandbox has {name}."
            )


def _download(
    requirements: Sequence[str], target: Target, max_bytes: int, scratch: Path, tick: Tick
) -> list[Path]:
    (scratch / "sdk.txt").write_text("\n".join(sdk_pins()))
    download = ["download", "--dest=wheels", "--constraint=sdk.txt", *target.options()]
    _pip([*download, "--", *requirements], scratch, max_bytes, tick)
    wheels = sorted(scratch.glob("wheels/*.whl"))
    _check_size(_size_of(wheels), max_bytes)
    if sum(map(_unpacked_size, wheels)) > _MAX_EXPANSION * max_bytes:
        raise Rejected(f"The wheels unpack to over {_MAX_EXPANSION * max_bytes // MB:,} MB.")
    return wheels


def _store(wheels: list[Path], listing: Path, scratch: Path) -> Packages:
    folders = tuple(map(_folder_of, wheels))
    cache.set_needs(scratch, folders)
    missing = {folder: w for folder, w in zip(folders, wheels, strict=True) if not folder.exists()}
    for folder, wheel in missing.items():
        _unpack(wheel, scratch / folder.name)
        cache.add(scratch / folder.name, folder)
    cache.set_needs(listing, folders)
    return Packages(listing, folders, tuple(missing))


def _folder_of(wheel: Path) -> Path:
    name, number, _, _ = parse_wheel_filename(wheel.name)
    with wheel.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    parts = ("wheel", name.replace("-", "_"), number, wheel.stat().st_size, digest)
    return settings.cache() / "-".join(map(str, parts))


def _unpack(wheel: Path, folder: Path) -> None:
    """Lay it out as `pip install --target` does, which would take a process for each wheel."""
    with zipfile.ZipFile(wheel) as archive:
        for info in archive.infolist():
            if name := _INSTALL_PREFIX.sub("", info.filename):
                info.filename = name
                path = archive.extract(info, folder)
                if info.external_attr >> 16 & stat.S_IXUSR:
                    os.chmod(path, 0o755)


def _unpacked_size(wheel: Path) -> int:
    with zipfile.ZipFile(wheel) as archive:
        return sum(info.file_size for info in archive.infolist())


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Rejected(f"The wheels for requirements.txt come to over {max_bytes // MB:,} MB.")


def _pip(arguments: list[str], scratch: Path, max_bytes: int, tick: Tick) -> None:
    """Run pip with its temporary files in `scratch`, and stop it if they outgrow the limit."""
    quiet = {"PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_CACHE_DIR": "1"}
    give_up = time.monotonic() + _PIP_SECONDS
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "pip", *arguments],
        cwd=scratch,
        env={"PIP_RETRIES": "2", **os.environ, **quiet, "TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as pip:
        try:
            while (output := _output(pip)) is None:
                tick()
                _check_size(_size_of(scratch.glob("pip-*/*.whl")), max_bytes)
                if time.monotonic() > give_up:
                    raise PlatformError(f"pip did not finish in {_PIP_SECONDS} s.")
        finally:
            pip.kill()
    if pip.returncode:
        raise _failure(output)


def _output(pip: subprocess.Popen[str]) -> str | None:
    try:
        return pip.communicate(timeout=0.3)[0]
    except subprocess.TimeoutExpired:
        return None


def _size_of(files: Iterable[Path]) -> int:
    try:
        return sum(file.stat().st_size for file in files)
    except FileNotFoundError:  # pip is clearing up
        return 0


def _failure(output: str) -> Exception:
    # An index's address may hold a password, and authors get to read this.
    output = re.sub(r"\w+://\S+", "<address>", output)
    if found := _UNREACHABLE.search(output):
        return PlatformError(f"pip could not fetch the wheels ({found[0]}). Try again later.")
    wanted = re.compile(r"ERROR: (No matching|Cannot install|Package)|\s+.* depends on ")
    lines = [line.strip().removeprefix("ERROR: ")[:300] for line in output.splitlines()
             if wanted.match(line)]  # fmt: skip
    cause = "\n".join(lines[:8]) or output.strip()[-500:]
    return Rejected(
        f"requirements.txt cannot be met from wheels.\n{cause}\n"
        "Check the names and versions. A package that ships only source cannot be used."
    )
