"""Files of replays: one JSON object a line, as `export` and `play --replays` write them.

Any may be compressed with gzip.
"""

import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

from arena_sdk._text import suggest
from referee.common.errors import InputError, NotFound, Remedy
from referee.common.limits import MB
from referee.play.replay.reenact import BrokenReplay, check_rules
from referee.play.replay.replay import Replay

# An export's first line lists every match, at about 60 bytes each.
MAX_LINE = 256 * MB
# For a suggestion, when a name is in no game.
_NAMES_REMEMBERED = 2000
_GZIP_START = b"\x1f\x8b"
# A .gz may unpack to this many times its size, and a little more.
MAX_EXPANSION, _FREE_SIZE = 100, 2 * MB


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each JSON object in a file with its line number. A lone object may span many lines."""
    try:
        with _open(path) as raw:
            # Redirecting in Windows PowerShell writes UTF-16.
            file = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), errors="replace")
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), start=1):
                if line.strip() == "{":
                    line += file.read(MAX_LINE)
                if line.strip():
                    yield number, _parse(line, f"{path}, line {number}")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is a damaged .gz file: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    """A browser may unpack a download and keep its name, so the name does not count."""
    with path.open("rb") as file:
        is_packed = file.peek(2).startswith(_GZIP_START)
        yield io.BufferedReader(_Unpacker(file, path)) if is_packed else file


class _Unpacker(io.RawIOBase):
    """A reader that unpacks a .gz, and refuses it once it has grown more than replays can."""

    def __init__(self, packed: BinaryIO, path: Path) -> None:
        self._path = path
        self._packed = packed
        self._unpacked = gzip.GzipFile(fileobj=SimpleNamespace(read=self._read_packed))
        self._allowance = _FREE_SIZE

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._unpacked.readinto(buffer)
        self._allowance -= size
        if self._allowance < 0:
            raise InputError(
                f"{self._path} unpacks to over {MAX_EXPANSION} times its size, and replays do not. "
                "If it does hold replays, unpack it first."
            )
        return size

    def _read_packed(self, size: int) -> bytes:
        data = self._packed.read(min(size, io.DEFAULT_BUFFER_SIZE))
        self._allowance += MAX_EXPANSION * len(data)
        return data


def _parse(line: str, where: str) -> dict[str, Any]:
    if len(line) > MAX_LINE:
        raise InputError(f"{where} is longer than {MAX_LINE // MB} MB.")
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}.") from None
    if not isinstance(data, dict):
        raise InputError(f"{where} is not a JSON object.")
    return data


def find_replay(path: Path, game: str | None) -> Replay:
    """Read from a file the game with this id or number, or the first game if none is named."""
    for line, data in read_objects(path):
        if data.get("kind") == "game" and game in (None, data.get("id"), str(data.get("number"))):
            return _replay(data, f"{path}, line {line}")
    raise NotFound(f"{path} has no game {game}." if game else f"{path} has no games.")


def read_replays(path: Path) -> Iterator[Replay]:
    """Read a file's games one at a time, and check each against the rules."""
    is_empty = True
    for line, data in read_objects(path):
        if data.get("kind") in ("game", "tournament"):
            is_empty = False
        if data.get("kind") == "game":
            replay = _replay(data, f"{path}, line {line}")
            try:
                check_rules(replay)
            except BrokenReplay as error:
                raise InputError(f"{path}, line {line} is not a legal game. {error}") from None
            yield replay
    if is_empty:
        raise NotFound(f"{path} has no games.", Remedy.SAVE_GAMES)


def named_in(replays: Iterable[Replay], bots: Iterable[str | None], where: str) -> Iterator[Replay]:
    """Pass the games on, and at their end refuse any of `bots` that was in none of them."""
    missing, known = [bot for bot in bots if bot is not None], dict[str, None]()
    for replay in replays:
        missing = [bot for bot in missing if replay.seat_of(bot) is None]
        if missing and len(known) < _NAMES_REMEMBERED:
            known |= dict.fromkeys(replay.seats)
        yield replay
    if missing:
        raise NotFound(f"{where} has no bot {missing[0]!r:.80}. {suggest(missing[0], known)}")


def _replay(data: dict[str, Any], where: str) -> Replay:
    try:
        return Replay.from_json(data)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def holds_unrated_games(path: Path) -> bool:
    """Say whether a file was written by `replay_writer`. An export was not."""
    with suppress(InputError):
        return next((data.get("kind") for _, data in read_objects(path)), None) == "game"
    return False


@contextmanager
def replay_writer(path: Path) -> Iterator[Callable[[Replay], object]]:
    """Open a file to save an author's own games with their notes, compressed if it ends in .gz."""
    opener = partial(gzip.open, compresslevel=6) if path.suffix.lower() == ".gz" else open
    try:
        file = opener(path, "wb")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    with file:
        yield lambda replay: file.write(json_line(replay.to_json(with_notes=True)).encode())


def json_line(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")) + "\n"
