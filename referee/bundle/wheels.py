"""Fetch and unpack wheels with pip. Nothing in a wheel is run."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from referee import settings
from referee.errors import PlatformError, Rejected
from referee.limits import MB
from referee.locks import file_lock
from referee.text import Notify
from referee.ticks import Tick, no_tick

SDK_NEEDS = ("grpcio", "protobuf")
_PIP_SECONDS = 900
_MAX_EXPANSION = 8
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
    """Exact versions, and the folder to put on `sys.path` for them."""

    pins: tuple[str, ...]
    folder: Path


def sdk_pins() -> tuple[str, ...]:
    return tuple(f"{name}=={version(name)}" for name in SDK_NEEDS)


def install(
    requirements: Sequence[str],
    target: Target,
    max_bytes: int,
    notify: Notify,
    tick: Tick = no_tick,
) -> Packages:
    """Resolve the requirements and unpack their wheels into the cache, once."""
    _check_against_sdk(requirements)
    key = hashlib.sha256(repr((sorted(requirements), target, sdk_pins())).encode()).hexdigest()[:32]
    done = settings.cache() / f"packages-{key}"
    with file_lock(done.with_suffix(".lock")):
        if not done.exists():
            notify(f"Fetching wheels for {', '.join(requirements)[:200]}.")
            with tempfile.TemporaryDirectory(dir=settings.cache()) as scratch:
                _fetch(requirements, target, max_bytes, Path(scratch), tick).rename(done)
    size, *pins = (done / "pins").read_text().split()
    _check_size(int(size), max_bytes)
    return Packages(tuple(pins), done / "site")


def _check_against_sdk(requirements: Sequence[str]) -> None:
    for requirement in map(Requirement, requirements):
        name = requirement.name
        if name in SDK_NEEDS and not requirement.specifier.contains(version(name), True):
            raise Rejected(
                f"requirements.txt asks for {requirement}, which conflicts with the SDK's "
                f"{name} {version(name)}. Leave that line out: every sandbox has {name}."
            )


def _fetch(
    requirements: Sequence[str], target: Target, max_bytes: int, scratch: Path, tick: Tick
) -> Path:
    (scratch / "sdk.txt").write_text("\n".join(sdk_pins()))
    download = ["download", "--dest=wheels", "--constraint=sdk.txt", *target.options()]
    _pip([*download, "--", *requirements], scratch, max_bytes, tick)
    wheels = sorted(scratch.glob("wheels/*.whl"))
    size = sum(wheel.stat().st_size for wheel in wheels)
    _check_size(size, max_bytes)
    if sum(map(_unpacked_size, wheels)) > _MAX_EXPANSION * max_bytes:
        raise Rejected(f"The wheels unpack to over {_MAX_EXPANSION * max_bytes // MB:,} MB.")

    result = scratch / "result"
    (result / "site").mkdir(parents=True)
    if wheels:
        unpack = ["install", "--no-index", "--no-deps", "--no-compile", "--target=result/site"]
        _pip([*unpack, *target.options(), *map(str, wheels)], scratch, sys.maxsize, tick)
    named = (parse_wheel_filename(wheel.name) for wheel in wheels)
    # The SDK's dependencies are not pinned, so that a later release can upgrade them.
    pins = [f"{name}=={number}" for name, number, _, _ in named if name not in SDK_NEEDS]
    (result / "pins").write_text("\n".join([str(size), *pins]))
    return result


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
