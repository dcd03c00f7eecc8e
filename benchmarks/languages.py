"""Bots in other languages: what a decision costs, and how soon a new bot plays."""

import json
import secrets
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks.harness import ARENA, Row, field_of, median_of, run, scratch_arena
from referee.play.languages.known import LANGUAGES, PYTHON, TITLES
from referee.play.workbench.scaffold import write_bot

_GAMES, _FEW_GAMES = 10_000, 200
_TRIES = 3


def measure() -> Iterator[Row]:
    for name in (PYTHON, *LANGUAGES):
        with scratch_arena() as arena, tempfile.TemporaryDirectory() as scratch:
            field_of(arena, entries=1, games=1)
            if name != PYTHON:
                run("languages", "add", name)
            bot = Path(scratch, "mybot")
            write_bot(bot, name)
            cost = statistics.median(_cost_of_a_decision(bot) for _ in range(_TRIES))
            yield Row(f"{TITLES[name]}: a decision, in all", f"{cost * 1000:.4f} ms of CPU")
            seconds = median_of(_TRIES, partial(_submit_a_change, bot, name))
            yield Row(f"{TITLES[name]}: from submit to its first game", f"{seconds:.1f} s")


def _cost_of_a_decision(bot: Path) -> float:
    """Play the bot against itself, and divide all the machine's CPU time by the decisions.

    A short run is taken off, so that starting up is not counted.
    """
    (few_seconds, few), (seconds, many) = (_play(bot, games) for games in (_FEW_GAMES, _GAMES))
    return (seconds - few_seconds) / (many - few)


def _play(bot: Path, games: int) -> tuple[float, int]:
    """Give the machine's CPU seconds, and the decisions."""
    command = [ARENA, "play", str(bot), str(bot), f"--games={games}", "--sandbox=docker", "--json"]
    # The build is cached by now, except in the first run. So that one is not timed.
    if games == _FEW_GAMES:
        subprocess.run(command, check=True, capture_output=True)
    before = _busy_seconds()
    bots = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["bots"]
    if any(each["faults"] for each in bots):
        raise RuntimeError("A bot forfeited, so the figure would not be for whole games.")
    return _busy_seconds() - before, sum(each["decisions"] for each in bots)


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def _submit_a_change(bot: Path, language: str) -> float:
    """Time a whole `arena submit` of a new version, in a tournament where it plays one game."""
    source = bot / (LANGUAGES[language].usual_file if language != PYTHON else "bot.py")
    mark = "#" if language == PYTHON else "//"
    source.write_text(f"{source.read_text()}{mark} {secrets.token_hex(8)}\n")
    return run("submit", str(bot)).seconds
