"""Compile the SDK's engine where installing did not: for this Python, or for a sandbox's image."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from arena_sdk._engine import core
from arena_sdk._engine.core import build
from referee.common import settings
from referee.common.locks import file_lock
from referee.common.text import Notify
from referee.play.bundle.target import Target

# After a failure, commands go without the compiled engine for this long before they try again.
_RETRY_SECONDS = 24 * 3600
_FAILURE = "engine-failure-"


class EngineBuild(NamedTuple):
    form: core.Form
    # Why it is not compiled.
    reason: str = ""


def is_source(path: Path) -> bool:
    """Say whether a path inside a package is one that was written, and not compiled."""
    return not any(part == "__pycache__" or part.startswith("compiled-") for part in path.parts)


def host_engine(notify: Notify) -> EngineBuild:
    """Give the form that new processes on this machine use. Compile it first if it is missing."""
    folder = Path(core.COMPILED_FOLDER)

    def compile_it() -> None:
        notify("Compiling the engine. This happens once.")
        build.compile_for_this_python(folder)

    return build_once(folder.name, folder.exists, compile_it, notify)


def build_once(
    name: str, exists: Callable[[], bool], make: Callable[[], None], notify: Notify
) -> EngineBuild:
    """Call `make`, unless its result exists, it has failed lately, or plain Python is asked for."""
    if settings.engine() == "python":
        return EngineBuild("python", "ARENA_ENGINE is set to python.")
    if exists():
        return EngineBuild("compiled")
    note = settings.cache() / f"{_FAILURE}{name}"
    with file_lock(settings.cache() / "engine.lock"):
        if note.exists() and time.time() - note.stat().st_mtime < _RETRY_SECONDS:
            return EngineBuild("python", note.read_text())
        try:
            if not exists():
                make()
        except build.BuildFailed as failure:
            note.write_text(str(failure))
            notify(f"Warning: the engine stays plain Python, which is far slower. {failure}")
            return EngineBuild("python", str(failure))
    return EngineBuild("compiled")


def forget_failures() -> None:
    for note in settings.cache().glob(f"{_FAILURE}*"):
        note.unlink(missing_ok=True)


def cross_compile(target: Target, headers: Mapping[str, str], scratch: Path) -> Path:
    """Compile for a Linux image, given its Python's C headers by path. Return the new folder."""
    if "Python.h" not in headers:
        raise build.BuildFailed("The base image does not have Python's C headers.")
    for name, text in headers.items():
        (path := scratch / "include" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    system = f"{target.machine}-linux-{'gnu.2.17' if target.glibc else 'musl'}"
    built = scratch / core.compiled_name("linux", target.python[1])
    build.compile_with_zig(["-target", system, f"-I{scratch}/include"], built)
    return built
