"""Stand-ins for `python:slim` and `postgres`, made of this machine's programs, with no registry.

They do only what the Dockerfile and docker-compose.yml ask of the real ones. Linux only.
"""

import ensurepip
import io
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from referee.play.sandbox import daemon, local_base

_ROOT = Path(__file__).parent.parent
_START_POSTGRES = b"""
import os, shutil, subprocess
data, user = os.environ["PGDATA"], os.environ["POSTGRES_USER"]
shutil.chown(data, "nobody")
os.chmod(data, 0o700)
os.setgid(65534), os.setuid(65534)
if not os.path.exists(data + "/PG_VERSION"):
    password = "--pwfile=" + os.environ["POSTGRES_PASSWORD_FILE"]
    subprocess.check_call(["initdb", "-D", data, "-U", user, password, "-EUTF8", "--no-locale"])
    create = f"CREATE DATABASE {user}".encode()
    subprocess.run(["postgres", "--single", "-D", data, "postgres"], input=create, check=True)
    with open(data + "/pg_hba.conf", "w") as file:
        file.write("host all all all scram-sha-256")
os.execvp("postgres", ["postgres", "-D", data, "-h", "*", "-k", "/tmp"])
"""


def make_python(tag: str) -> None:
    """It holds the project's dependencies as wheels, so that a build needs no network."""
    with tempfile.TemporaryDirectory() as wheels:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", wheels]
        wanted = ["--constraint", "constraints.txt", ".[server,postgres]", "hatchling"]
        subprocess.run([*pip, *wanted], cwd=_ROOT, check=True)
        paths = [Path(ensurepip.__file__).parent, Path(wheels)]
        # Debian keeps the wheels that ensurepip installs outside the standard library.
        if system_wheels := sysconfig.get_config_var("WHEEL_PKG_DIR"):
            paths.append(Path(system_wheels))
        _import(tag, paths, {}, [f"ENV PIP_NO_INDEX=1 PIP_FIND_LINKS={wheels}"])


def make_postgres(tag: str, programs: Path) -> None:
    """`programs` is a folder such as Debian's /usr/lib/postgresql/15/bin."""
    share = Path("/usr/share/postgresql") / programs.parent.name
    binaries = [programs / name for name in ("postgres", "initdb", "pg_isready")]
    libraries = local_base.linked(list(map(str, binaries)))
    paths = [*binaries, programs.parent / "lib", share, Path("/usr/share/zoneinfo"), *libraries]
    changes = [
        f"ENV PATH={programs}:/usr/local/bin:/usr/bin:/bin",
        'CMD ["python", "/start.py"]',
    ]
    _import(tag, paths, {"start.py": _START_POSTGRES}, changes)


def _import(
    tag: str, paths: Sequence[Path], files: Mapping[str, bytes], changes: list[str]
) -> None:
    with tempfile.NamedTemporaryFile() as file:
        changes = [*local_base.write_root(file), *changes, f"LABEL {daemon.LABEL}=stand-in"]
        file.flush()
        with tarfile.open(file.name, "a", dereference=True) as tar:
            present = {member.name for member in tar if not member.isdir()}
            for path in paths:
                tar.add(
                    path, filter=lambda i: None if i.name in present or "bitcode" in i.name else i
                )
            for name, data in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(data)
                tar.addfile(info, io.BytesIO(data))
        repository, _, version = tag.partition(":")
        with daemon.operation("import an image") as client:
            client.import_image(file.name, repository, version, changes=changes)
