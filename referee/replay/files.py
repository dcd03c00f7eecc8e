"""Files of replays: one JSON object a line, as `export` and `play --replays` write them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from referee.errors import InputError, NotFound
from referee.limits import MB
from referee.replay.replay import Replay

# An export's first line lists every match, at about 60 bytes each.
MAX_LINE = 256 * MB


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. One object spread over many lines is read too."""
    try:
        with path.open("rb") as raw:
            # Redirecting in Windows PowerShell writes UTF-16.
            encoding = json.detect_encoding(raw.read(4))
        with path.open(encoding=encoding, errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), start=1):
                if line.strip() == "{":
                    line += file.read(MAX_LINE)
                if line.strip():
                    yield number, _parse(line, f"{path}, line {number}")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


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
    """The game with this id or number, or else the first."""
    for line, data in read_objects(path):
        if data.get("kind") == "game" and game in (None, data.get("id"), str(data.get("number"))):
            try:
                return Replay.from_json(data)
            except InputError as error:
                raise InputError(f"{path}, line {line}: {error}") from None
    raise NotFound(f"{path} has no game {game}." if game else f"{path} has no games.")


def json_line(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")) + "\n"
