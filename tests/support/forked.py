"""Running the `arena` command in a fork of a process that has loaded its libraries already.

That saves half a second on each of hundreds of commands. The tests of start-up, signals and
installation start the real program.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])


def run_forked(command, cwd, env, stdin):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin)
        child = _FORKS.Process(target=_become_arena, args=(command, cwd, env, streams))
        child.start()
        try:
            child.join()
        finally:
            child.kill()
        return subprocess.CompletedProcess(
            command, child.exitcode, *(each.read_text() for each in streams[1:])
        )


def _become_arena(command, cwd, env, streams):
    from referee.cli.main import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    tempfile.tempdir = None
    for number, (path, mode) in enumerate(zip(streams, "rww", strict=True)):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
        stream = open(number, mode, encoding="utf-8", closefd=False)  # noqa: SIM115
        setattr(sys, ("stdin", "stdout", "stderr")[number], stream)
    sys.argv = command
    try:
        main()
    finally:
        atexit._run_exitfuncs()
