"""This code against 0.1.0, in turns, on copies of one arena and with the same libraries."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.harness import ARENA, Row, decisions_stored
from referee.contest.core.arena import Arena
from referee.service.local import LocalService
from scripts.first_release import install_first_release

_GAMES, _TURNS = 20_000, 3
# Run by the release, which cannot open a later database.
_MAKE_ARENA = """
import os, shutil, sys
from benchmarks.class_size import _fill
from benchmarks.harness import field_of, scratch_arena
with scratch_arena() as arena:
    {}
    arena.database.close()
    shutil.copytree(os.environ["ARENA_HOME"], sys.argv[1])
"""


@dataclass(frozen=True)
class _Code:
    home: Path
    env: dict[str, str]

    def run(self, *arguments: str) -> tuple[float, float]:
        """The seconds that the command took, and its child processes' seconds of CPU."""
        env = os.environ | self.env | {"ARENA_HOME": str(self.home)}
        started, quiet = time.perf_counter(), subprocess.DEVNULL
        with psutil.Popen([ARENA, *arguments], env=env, stdout=quiet, stderr=quiet) as command:
            # Its counters can be read until it is reaped.
            os.waitid(os.P_PID, command.pid, os.WEXITED | os.WNOWAIT)
            seconds, cpu = time.perf_counter() - started, command.cpu_times()
        if command.returncode:
            raise RuntimeError(f"arena {' '.join(arguments)} failed.")
        return seconds, cpu.children_user + cpu.children_system


def measure() -> Iterator[Row]:
    if sys.platform != "linux":
        yield Row("Against 0.1.0", "not measured: it needs Linux")
        return
    for name in ("ARENA_DATABASE_URL", "ARENA_SANDBOX"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install_first_release(folder)
        yield _host_cpu(*_twin_arenas(folder, "two", "field_of(arena, 2, 1000)"))
        old, new = _twin_arenas(folder, "class", "_fill(arena)")
        for command in (["standings"], ["replay", "12345-67"]):
            # The first turn migrates the database and fills the caches.
            _, *turns = ((old.run(*command)[0], new.run(*command)[0]) for _ in range(12))
            yield _compare(f"arena {command[0]}, 200 bots", turns, "s")


def _twin_arenas(folder: Path, name: str, fill: str) -> tuple[_Code, _Code]:
    old = _Code(folder / f"{name}-old", {"PYTHONPATH": str(folder / "lib")})
    new = _Code(folder / f"{name}-new", {})
    command = [sys.executable, "-c", _MAKE_ARENA.format(fill), str(old.home)]
    subprocess.run(command, cwd=folder / "source", env=os.environ | old.env, check=True)
    shutil.copytree(old.home, new.home)
    return old, new


def _host_cpu(old: _Code, new: _Code) -> Row:
    for code in (old, new):
        code.run("run")
    turns = [(_cpu_of_a_game(old, turn), _cpu_of_a_game(new, turn)) for turn in range(_TURNS)]
    os.environ["ARENA_HOME"] = str(new.home)
    arena = Arena(None)
    tournament = LocalService(arena).open_tournament("main")
    scale = 1e6 * tournament.games_per_lineup / decisions_stored(arena, tournament)
    arena.providers.default().remove_images(arena.image_group)
    arena.database.close()
    microseconds = [(before * scale, now * scale) for before, now in turns]
    return _compare("The match host's CPU for a decision", microseconds, "µs")


def _cpu_of_a_game(code: _Code, turn: int) -> float:
    """A run of one match is subtracted from a long run, which leaves out the host's start-up."""
    played = 1000 + turn * (_GAMES + 2000)
    _, short = code.run("run", "--jobs=1", f"--games={played + 1000}")
    _, long = code.run("run", "--jobs=1", f"--games={played + 2000 + _GAMES}")
    return (long - short) / _GAMES


def _compare(work: str, turns: list[tuple[float, float]], unit: str) -> Row:
    old, new = map(statistics.median, zip(*turns, strict=True))
    return Row(work, f"{new:.2f} {unit}, {new / old:.2f} of 0.1.0's {old:.2f} {unit}")
