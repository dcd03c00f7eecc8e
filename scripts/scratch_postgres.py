"""A throwaway PostgreSQL server on loopback, for the tests and the benchmark."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Self

import psycopg


def find_programs() -> Path | None:
    """Debian keeps them off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class ScratchPostgres:
    def __init__(self, programs: Path) -> None:
        self.password = secrets.token_hex(12)
        self._programs = programs
        self._port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="arena99-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.getuid() == 0 else None

    def __enter__(self) -> Self:
        (self._folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "-Uarena", "--pwfile=password", "-Ascram-sha-256", "-EUTF8", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    @property
    def pid(self) -> int:
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self, mode: str = "fast") -> None:
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def new_database(self, encoding: str = "UTF8") -> str:
        """Make a database, and return its URL."""
        server = f"postgresql://arena:{self.password}@127.0.0.1:{self._port}"
        name = f"arena_{secrets.token_hex(6)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            options = f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
            connection.execute(f"CREATE DATABASE {name} {'' if encoding == 'UTF8' else options}")
        return f"{server}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)
