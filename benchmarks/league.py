"""Leagues as whole commands, against the last release: in containers, stored, and scored by luck.

Only the command line and the database's file are used, so that one script drives both releases.
"""

import hashlib
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.environments import RELEASE, ROOT, last_release
from benchmarks.harness import Row
from referee.play.sandbox import daemon
from scripts.scratch_postgres import free_port

_GREEDY = (ROOT / "examples/greedy/bot.py").read_text()
THINKER = """
import time
from arena_sdk import Bot

class Thinker(Bot):
    def act(self, view):
        end = time.process_time() + 0.001
        while time.process_time() < end:
            pass
        return max(view.moves, key=lambda move: move.count)
"""
# A run that has over ten minutes to go after two such parts is stopped, and the rest is estimated.
_PART_SECONDS, _TOO_LONG = 90, 600
_CLASS = 60


class Timed(NamedTuple):
    seconds: float
    # Of all the stored games. None if there are none, or if the run was stopped.
    checksum: str | None = None
    # Of the matches. Below 1, `seconds` is an estimate for the whole run.
    share_played: float = 1.0


class ScratchArena:
    """An empty arena, and the `arena` command of one release."""

    def __init__(self, programs: Path, home: Path) -> None:
        self.home = home
        self._program = str(programs / "arena")
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("ARENA_")}
        self._env["ARENA_HOME"] = str(home)

    def start(self, *arguments: object, **env: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self._program, *map(str, arguments)],
            cwd=self.home,
            env=self._env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments: object, **env: str) -> str:
        with self.start(*arguments, **env) as command:
            said, _ = command.communicate()
        if command.returncode:
            raise RuntimeError(said)
        return said

    def sql(self, statement: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.home / "arena.db", timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()

    def write_bot(self, name: str, source: str) -> Path:
        (folder := self.home / name).mkdir(parents=True)
        (folder / "bot.py").write_text(source)
        return folder

    def fill(self, bots: int, games: int, seats: int = 2, source: str = _GREEDY) -> None:
        """Make the tournament `main`. One bot is checked, and the others are copies of its rows."""
        self.run("tournament", "create", "main", f"--games={games}", f"--seats={seats}")
        # With --seed it would be for practice, and take no user's bot.
        self.sql("UPDATE tournaments SET seed = ?", bytes(32))
        self.run("submit", self.write_bot("bot001", source), "--no-play")
        for id in range(2, bots + 1):
            self._copy_row("bots", id=id, name=f"bot{id:03}", key=f"bot{id:03}")
            self._copy_row("versions", id=id, bot_id=id)
            self._copy_row("entries", version_id=id)
        self.sql("UPDATE tournaments SET revision = revision + 1")

    def checksum(self) -> str:
        if self.sql("SELECT 1 FROM parts WHERE faults_json IS NOT NULL"):
            raise RuntimeError("A bot forfeited, so the figure would not be for whole games.")
        records = sorted(games for (games,) in self.sql("SELECT games FROM records"))
        return hashlib.sha256(b"".join(records)).hexdigest()

    def _copy_row(self, table: str, **changes: object) -> None:
        names = [name for _, name, *_ in self.sql(f"PRAGMA table_info({table})")]
        columns = ", ".join("?" if name in changes else f'"{name}"' for name in names)
        values = (changes[name] for name in names if name in changes)
        self.sql(f"INSERT INTO {table} SELECT {columns} FROM {table} LIMIT 1", *values)


@contextmanager
def scratch_arena(programs: Path) -> Iterator[ScratchArena]:
    with tempfile.TemporaryDirectory() as home:
        group = hashlib.sha256(f"{home}/arena.db".encode()).hexdigest()[:16]
        try:
            yield ScratchArena(programs, Path(home))
        finally:
            for image in daemon.api().images(filters={"reference": f"arena99-bot:{group}-*"}):
                daemon.api().remove_image(image["Id"], force=True)


def _league(
    arena: ScratchArena, bots: int, games: int, seats: int = 2, source: str = _GREEDY
) -> Timed:
    arena.fill(bots, games, seats, source)
    started = time.perf_counter()
    with arena.start("run") as command:
        early, share = (_share_played_after(arena, command, _PART_SECONDS) for _ in range(2))
        # By the rate of the second part alone, since the first has most of the starts.
        if share > early and (left := (1 - share) / (share - early) * _PART_SECONDS) > _TOO_LONG:
            seconds = time.perf_counter() - started + left
            command.terminate()
            command.communicate()
            return Timed(seconds, share_played=share)
        if command.wait():
            raise RuntimeError(command.communicate()[0])
    return Timed(time.perf_counter() - started, arena.checksum())


def _share_played_after(arena: ScratchArena, run: subprocess.Popen[str], seconds: float) -> float:
    with suppress(subprocess.TimeoutExpired):
        run.wait(seconds)
    return float(arena.sql("SELECT avg(state = 'done') FROM matches")[0][0])


def _resubmission(arena: ScratchArena) -> Timed:
    """The median of three, each from the command's start until its last match is stored."""
    arena.fill(_CLASS - 1, 10)
    token = arena.run("users", "add", "ada").split()
    url, author = f"http://127.0.0.1:{free_port()}", {"ARENA_HOME": str(arena.home / "author")}
    with arena.start("serve", "--port", url.rpartition(":")[2]) as server:
        try:
            said: list[str] = []
            while "Serving on" not in "".join(said):
                said.append(next(server.stdout or iter(()), ""))
                if not said[-1]:
                    raise RuntimeError("".join(said))
            arena.run("login", url, "--token", max(token, key=len), **author)
            times = []
            for version in range(4):
                folder = arena.write_bot(f"{version}/ace", f"{_GREEDY}# {version}\n")
                started = time.perf_counter()
                arena.run("submit", folder, **author)
                times.append(time.perf_counter() - started)
                while arena.sql("SELECT 1 FROM matches WHERE state != 'done' LIMIT 1"):
                    time.sleep(0.5)
        finally:
            server.terminate()
            server.communicate()
    # The first was sent while the field played its own league, which warms it.
    return Timed(sorted(times[1:])[1])


def _hand_ins(arena: ScratchArena) -> Timed:
    arena.fill(1, 10)
    names = [f"student{number:03}" for number in range(_CLASS)]
    (roster := arena.home / "roster.csv").write_text("\n".join(["username", *names]))
    arena.run("users", "import", roster, "--output", arena.home / "tokens.csv")
    for name in names:
        arena.write_bot(f"download/{name}", f"{_GREEDY}# {name}\n")
    started = time.perf_counter()
    arena.run("submit-all", arena.home / "download", "--no-play")
    seconds = time.perf_counter() - started
    if arena.sql("SELECT count(*) FROM entries") != [(_CLASS + 1,)]:
        raise RuntimeError("Not every hand-in was entered.")
    return Timed(seconds)


def _one_entry(arena: ScratchArena) -> Timed:
    arena.fill(1, 10)
    started = time.perf_counter()
    for name in "abcde":
        arena.run("submit", arena.write_bot(name, f"{_GREEDY}# {name}\n"), "--no-play")
    return Timed((time.perf_counter() - started) / 5)


WORK: dict[str, Callable[[ScratchArena], Timed]] = {
    "200 bots, 12 games a lineup": partial(_league, bots=200, games=12),
    "30 bots, 10 games a lineup": partial(_league, bots=30, games=10),
    "12 bots at 3 seats, 12 games a lineup": partial(_league, bots=12, games=12, seats=3),
    "12 bots at 4 seats, 12 games a lineup": partial(_league, bots=12, games=12, seats=4),
    "30 bots that think 1 ms, 10 games a lineup": partial(
        _league, bots=30, games=10, source=THINKER
    ),
    f"A resubmission into a warm field of {_CLASS}": _resubmission,
    f"submit-all --no-play of {_CLASS}": _hand_ins,
    "submit --no-play of one bot": _one_entry,
    "Two bots, 20,000 games": partial(_league, bots=2, games=20_000),
}


def measure() -> Iterator[Row]:
    release = last_release()
    for name, work in WORK.items():
        with scratch_arena(Path(sys.executable).parent) as arena:
            ours = work(arena)
        with scratch_arena(release) as arena:
            theirs = work(arena)
        result = f"{ours.seconds:.1f} s, {theirs.seconds / ours.seconds:.2f}× as quick as {RELEASE}"
        if theirs.share_played < 1:
            result += f", by its first {theirs.share_played:.0%} of the matches"
        elif theirs.checksum:
            is_same = theirs.checksum == ours.checksum
            result += ", with the same games" if is_same else ", with OTHER GAMES"
        yield Row(name, result)
