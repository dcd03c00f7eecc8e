"""Running the real `arena` command."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from referee.play.sandbox import daemon
from tests.support.bots import write_files
from tests.support.forked import run_forked

ROOT = Path(__file__).parent.parent.parent


def wait_until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"Still not so after {seconds} s."
        time.sleep(0.1)
    return result


def orphaned_containers():
    """Other tests may be running containers, but those have a living referee."""
    owners = (
        (found["Id"], found["Labels"]["arena99.owner"].rpartition("/"))
        for found in daemon.api().containers(all=True, filters={"label": "arena99.owner"})
    )
    here = daemon.labels()["arena99.owner"].rpartition("/")[0]
    return [
        id for id, (machine, _, pid) in owners if machine == here and not daemon._alive(int(pid))
    ]


def containers_of(pool, host=0):
    machine = daemon.labels()["arena99.owner"].rpartition("/")[0]
    label = f"arena99.owner={machine}/{pool.hosts[host]._process.pid}"
    return daemon.api().containers(all=True, filters={"label": label})


class Command:
    def __init__(self, folder, program=None, **env):
        self.folder = folder
        self.program = str(program or Path(sys.executable).with_name("arena"))
        self.env = {"TEST_MARK": secrets.token_hex(8), **env}
        self._may_fork = program is None
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()

    def __call__(self, *arguments, status=0, stdin="", **env):
        command, environ = [self.program, *map(str, arguments)], os.environ | self.env | env
        # Python reads its own variables, and the locale's, only as it starts.
        if self._may_fork and not any(
            name.startswith(("PYTHON", "LC_", "LANG")) for name in self.env | env
        ):
            done = run_forked(command, self.folder, environ, stdin)
        else:
            done = subprocess.run(
                command, cwd=self.folder, env=environ, input=stdin, capture_output=True, text=True
            )
        assert done.returncode == status, done.stdout + done.stderr
        assert "The arena has a bug" not in done.stderr
        assert not re.search(r'File ".*/referee/', done.stderr), done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def start(self, *arguments, **env):
        """In the background. `said()` on the result gives its output so far."""
        log = self.folder / f"output-{secrets.token_hex(4)}.txt"
        with log.open("w") as file:
            process = subprocess.Popen(
                [self.program, *map(str, arguments)],
                cwd=self.folder,
                env=os.environ | self.env | env,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                # A shell starts its background jobs, which may include these tests, deaf to Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        process.said = log.read_text
        self._started.append(process)
        return process

    def serve(self, *arguments, port=0):
        server = self.start("serve", "--port", port, *arguments)
        found = wait_until(
            lambda: re.search(r"(?<=Serving on )\S+", server.said()) or server.poll()
        )
        assert server.poll() is None, server.said()
        server.url = found[0]
        return server

    def processes(self):
        """All that these commands started, at any remove."""
        found = []
        for process in psutil.Process().children(recursive=True) + psutil.Process(1).children(True):
            with suppress(psutil.Error):
                if process.environ().get("TEST_MARK") == self.env["TEST_MARK"]:
                    found.append(process)
        return set(found)


def at_start_up(folder, code):
    """The variables with which a command runs this code first."""
    return {"PYTHONPATH": str(write_files(folder / "start-up", {"sitecustomize.py": code}))}
