"""The commands that play or replay many games: against the last release, and uncompiled."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.environments import RELEASE, last_release
from benchmarks.harness import Row

_COMMANDS = (
    "play greedy hoarder --games 20000 --seed 1",
    "play greedy hoarder greedy hoarder --rules family+dealer-slip --games 5000 --seed 1",
    "review hoarder --games 10000 --seed 1",
    "verify games.jsonl",
    "model fit junior --seats 3 --effort 0.05",
)
_FOR_VERIFY = "play greedy hoarder --games 10000 --seed 1 --replays games.jsonl"


def measure() -> Iterator[Row]:
    here, release = Path(sys.executable).parent, last_release()
    sides = (here, "compiled"), (release, "compiled"), (here, "python")
    with tempfile.TemporaryDirectory() as folder:
        _seconds(release, "compiled", _FOR_VERIFY, folder)
        for command in _COMMANDS:
            rounds = [[_seconds(*side, command, folder) for side in sides] for _ in range(5)]
            ours, theirs, python = map(statistics.median, zip(*rounds, strict=True))
            ratios = (
                f"{theirs / ours:.2f}× as quick as {RELEASE}, {python / ours:.1f}× as uncompiled"
            )
            yield Row(command.partition(" --seed")[0], f"{ours:.1f} s, {ratios}")


def _seconds(programs: Path, form: str, command: str, folder: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"ARENA_HOME": home, "ARENA_SANDBOX": "process", "ARENA_ENGINE": form}
        started = time.perf_counter()
        arguments = [f"{programs}/arena", *command.split()]
        subprocess.run(arguments, cwd=folder, env=env, check=True, capture_output=True)
        return time.perf_counter() - started
