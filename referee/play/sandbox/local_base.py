"""A base image made of the running Python and the libraries that it links. Linux only."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path
from typing import IO

from referee.common.errors import PlatformError
from referee.play.sandbox import daemon
from referee.play.sandbox.layers import inspect_image

_PYTHON = Path(os.path.realpath(sys.executable))
_STDLIB = Path(sysconfig.get_path("stdlib"))
_EXCLUDED = re.compile(
    r"/(site-packages|dist-packages|test|idlelib|tkinter|turtledemo|ensurepip|lib2to3|config-[^/]*"
    r"|_tkinter[^/]*|sitecustomize\.py|[^/]*\.opt-\d\.pyc)$"
)
_PROGRAMS = {"/bin/sh": "sh", "/bin/bash": "bash", "/usr/bin/env": "env"}
# What manylinux wheels may expect of the system, beyond what Python itself links.
_EXPECTED = (
    "libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libm.so.6", "libdl.so.2", "librt.so.1",
    "libpthread.so.0", "libutil.so.1", "libresolv.so.2",
)  # fmt: skip
_ETC = {
    "passwd": b"root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/sh\n",
    "group": b"root:x:0:\nnogroup:x:65534:\n",
}


def tag() -> str:
    identity = hashlib.sha256(f"{_PYTHON} {sys.version}".encode()).hexdigest()[:12]
    return f"arena99-base:{sys.version_info[0]}.{sys.version_info[1]}-{identity}"


def make_image() -> str:
    """Make the image unless it exists, and give its tag."""
    if inspect_image(tag()):
        return tag()
    with tempfile.TemporaryFile() as file, daemon.image_operation("import a base image") as client:
        changes = [*write_root(file), f"LABEL {daemon.LABEL}=image"]
        file.seek(0)
        # The tag goes with the name, since Podman ignores one that is given apart.
        answer = client.import_image_from_data(file, tag(), changes=changes)
    if not inspect_image(tag()):
        raise PlatformError(f"Docker failed to import a base image: {answer[-300:]}")
    return tag()


def write_root(file: IO[bytes]) -> list[str]:
    """Write the image's files as a tar, and return the ENV lines that it needs."""
    programs = {name: found for name, p in _PROGRAMS.items() if (found := shutil.which(p))}
    libraries = linked([str(_PYTHON), *programs.values(), *map(str, _STDLIB.glob("*/*.so"))])
    libc = next(path.parent for path in libraries if path.name.startswith(("libc.", "ld-musl")))
    libraries |= {libc / name for name in _EXPECTED if (libc / name).exists()}

    with tarfile.open(fileobj=file, mode="w", dereference=True) as tar:
        tar.add(_STDLIB, filter=lambda info: None if _EXCLUDED.search(info.name) else _public(info))
        for source in (_PYTHON, *sorted(libraries)):
            tar.add(source, filter=_public)
        for name, program in programs.items():
            tar.add(program, name, filter=_public)
        for name, data in _ETC.items():
            info = tarfile.TarInfo(f"etc/{name}")
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
        for name in ("python", "python3"):
            info = tarfile.TarInfo(f"usr/local/bin/{name}")
            info.type, info.linkname = tarfile.SYMTYPE, inside(_PYTHON)
            if f"/{info.name}" != info.linkname:
                tar.addfile(info)
        info = tarfile.TarInfo("tmp")
        info.type, info.mode = tarfile.DIRTYPE, 0o1777
        tar.addfile(info)
    folders = ":".join(sorted({inside(path.parent) for path in libraries}))
    return ["ENV PATH=/usr/local/bin:/usr/bin:/bin", f'ENV LD_LIBRARY_PATH="{folders}"']


def linked(binaries: list[str]) -> set[Path]:
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    found = re.findall(r"(?:=> |\t)(/.*?) \(0x", listing)
    if not found:
        raise OSError("ldd lists no libraries for this Python")
    return {Path(os.path.normpath(path)) for path in found}


def inside(path: Path | str) -> str:
    """Give a file's path in the image. A sandbox's scratch space would hide one under /tmp."""
    return re.sub("^/tmp/", "/opt/tmp/", str(path))


def _public(info: tarfile.TarInfo) -> tarfile.TarInfo:
    info.name = inside(f"/{info.name}")[1:]
    info.uid = info.gid = 0
    info.mode = 0o755 if info.isdir() or info.mode & 0o100 else 0o644
    return info
