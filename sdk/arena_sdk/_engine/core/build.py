"""Compile this package with Cython, for Python's stable ABI, so a build serves later Pythons too.

It also runs while a wheel is built, when the SDK cannot be imported, so it imports none of it.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ZIG = "ziglang==0.16.0"
_SOURCE = Path(__file__).parent
# -P keeps the working directory, which may hold anybody's files, out of the imports.
_PYTHON_MODULE = (sys.executable, "-P", "-m")
# The types come from the .pxd files, and those of local variables are inferred. With `binding`,
# a method would take any object as its `self`.
_DIRECTIVES = (
    "annotation_typing=False,infer_types=True,auto_pickle=False,"
    "binding=False,wraparound=False,initializedcheck=False"
)
_FLAGS = "-shared -fPIC -O3 -g0 -w -fwrapv -DNDEBUG -DPy_LIMITED_API=0x030B0000"
# The platforms on which it can be built, and what their linkers need for an extension module.
_LINKER_FLAGS = {"linux": (), "darwin": ("-undefined", "dynamic_lookup")}


class BuildFailed(Exception):
    """The reason why the engine could not be compiled."""


def compile_for_this_python(destination: Path) -> None:
    """Compile with the system's C compiler or, if that is missing or fails, with Zig's."""
    headers = Path(sysconfig.get_path("include"))
    if sys.platform not in _LINKER_FLAGS:
        raise BuildFailed("It can be compiled only on Linux and macOS.")
    if not (headers / "Python.h").exists():
        raise BuildFailed("Python's C headers are missing. On Debian or Ubuntu, add python3-dev.")
    if not os.access(destination.parent, os.W_OK):
        raise BuildFailed(f"{destination.parent} cannot be written to.")
    flags = [f"-I{headers}", *_LINKER_FLAGS[sys.platform]]
    try:
        compile_with([*shlex.split(os.environ.get("CC") or "cc"), *flags], destination)
    except BuildFailed as first:
        try:
            compile_with_zig(["-mcpu=baseline", *flags], destination)
        except BuildFailed as second:
            raise BuildFailed(f"{first} {second}") from None


def compile_with_zig(flags: Sequence[str], destination: Path) -> None:
    """Fetch the `ziglang` wheel, compile with it, and throw it away, since it takes 400 MB."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--disable-pip-version-check", "--no-input", "--retries=1", "--no-compile"]
        wanted = ["--only-binary=:all:", f"--target={scratch}", ZIG]
        # What pip prints may hold an index's password.
        if _run([*_PYTHON_MODULE, "pip", "install", *options, *wanted]).returncode:
            raise BuildFailed(f"pip could not fetch {ZIG}, which is a C compiler.")
        caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), f"{scratch}/cache")
        compile_with([f"{scratch}/ziglang/zig", "cc", *flags], destination, caches)


def compile_with(
    compiler: Sequence[str], destination: Path, env: Mapping[str, str] | None = None
) -> None:
    """Make the folder `destination`, with each module's binary. It appears whole or not at all."""
    if not shutil.which(compiler[0]):
        raise BuildFailed(f"There is no C compiler named {compiler[0]}.")
    with tempfile.TemporaryDirectory(prefix="compiled-", dir=destination.parent) as scratch:
        (built := Path(scratch, "built")).mkdir()

        def compile_module(types: Path) -> None:
            source, c_file = str(types.with_suffix(".py")), f"{scratch}/{types.stem}.c"
            cython = [*_PYTHON_MODULE, "cython", f"-X{_DIRECTIVES}", f"-I{_SOURCE.parents[2]}"]
            _require(_run([*cython, source, "-o", c_file]), "Cython")
            files = [c_file, "-o", f"{built}/{types.stem}.abi3.so"]
            _require(_run([*compiler, *_FLAGS.split(), *files], env), Path(compiler[0]).name)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_module, _SOURCE.glob("*.pxd")))
        # Another process may have been quicker.
        if not destination.exists():
            built.rename(destination)


def _run(
    command: Sequence[str], env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    whole_env = {**os.environ, **(env or {})}
    return subprocess.run(command, capture_output=True, text=True, errors="replace", env=whole_env)


def _require(done: subprocess.CompletedProcess[str], program: str) -> None:
    if done.returncode:
        raise BuildFailed(
            f"{program} failed with status {done.returncode}. {done.stderr[-1000:]}".strip()
        )
