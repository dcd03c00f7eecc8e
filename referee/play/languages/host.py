"""Asking this machine's own compilers where their files are."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

# Those of standard C, and the usual ones of POSIX.
_C_HEADERS = """assert complex ctype errno fenv float inttypes iso646 limits locale math memory
setjmp signal stdalign stdarg stdbool stddef stdint stdio stdlib string strings tgmath threads time
uchar wchar wctype alloca dirent fcntl getopt malloc poll pthread sched search semaphore unistd
sys/mman sys/resource sys/select sys/stat sys/time sys/types sys/wait"""


def output_of(*command: str, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"{command[0]} failed: {done.stderr.strip()[:300]}")
    return done.stdout.strip()


def real_path(program: str) -> Path:
    """Find a program on the PATH, and follow its links."""
    if not (found := shutil.which(program)):
        raise FileNotFoundError(f"{program} is not installed")
    return Path(found).resolve()


def gcc_files(command: Sequence[str], *more_headers: str) -> Iterator[Path]:
    """List what GCC runs and reads, to build a program that uses all of the standard library."""
    compiler = command[0]
    own_folder = Path(output_of(compiler, "-print-libgcc-file-name")).parent
    backend = "cc1plus" if compiler == "g++" else "cc1"
    for name in (backend, "collect2", "liblto_plugin.so", "as", "ld"):
        found = (output_of(compiler, f"-print-{kind}-name={name}") for kind in ("prog", "file"))
        yield Path(next(filter(os.path.isabs, found), None) or shutil.which(name) or name)
    yield own_folder / "include"
    headers = [*(f"{name}.h" for name in _C_HEADERS.split()), *more_headers]
    source = "".join(f"#include <{header}>\n" for header in headers) + "int main() {}\n"
    with tempfile.TemporaryDirectory() as scratch:
        read = output_of(*command, "-D_GNU_SOURCE", "-", "-M", stdin=source)
        libraries = ["-lm", "-ldl", "-lrt", "-lutil", "-Wl,--trace"]
        linked = output_of(*command, "-", "-o", f"{scratch}/a", *libraries, stdin="int main() {}")
    named = {Path(os.path.normpath(path)) for path in re.findall(r"/[^\s()]+", f"{read} {linked}")}
    yield from filter(Path.is_file, named)
