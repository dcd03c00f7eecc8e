"""bot.toml: what a bot is called and how it is started."""

import posixpath
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena_sdk._text import decode_text, suggest
from referee.errors import Rejected
from referee.limits import KB

MAX_BYTES = 64 * KB
_KEYS = ("name", "entry", "command")


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    entry: str = "bot.py"
    command: tuple[str, ...] = ()


def read_manifest(data: bytes, executable: Mapping[str, bool]) -> Manifest:
    """`executable` has every path of the bot, and says whether that file may be run."""
    table = _parse(data)
    for key in ("name", "entry"):
        if not isinstance(table.get(key, ""), str):
            raise Rejected(f"bot.toml: {key} must be text in quotes.")
    if "command" not in table:
        return Manifest(table.get("name"), _entry(table.get("entry"), executable))
    if "entry" in table:
        raise Rejected("bot.toml has both entry and command. Keep one.")
    return Manifest(table.get("name"), command=_command(table["command"], executable))


def _parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise Rejected(f"bot.toml may have at most {MAX_BYTES // KB} KB.")
    try:
        parsed = tomllib.loads(decode_text(data))
    except (ValueError, RecursionError) as error:
        raise Rejected(f"bot.toml is not valid TOML: {error}.") from None
    table = {key.lower(): value for key, value in parsed.items()}
    if len(table) < len(parsed):
        raise Rejected("bot.toml gives a key twice, in different letter case.")
    for key in table:
        if key not in _KEYS:
            raise Rejected(f"bot.toml has an unknown key {key[:50]!r}. {suggest(key, _KEYS)}")
    return table


def _entry(given: str | None, paths: Mapping[str, bool]) -> str:
    file, colon, class_name = (part.strip() for part in (given or "bot.py").partition(":"))
    file = posixpath.normpath(file.replace("\\", "/"))
    if file not in paths:
        file = next((path for path in paths if path.lower() == file.lower()), file)
    if file in paths and "\0" not in class_name:
        return file + colon + class_name
    sources = [path for path in paths if path.endswith(".py")]
    if given:
        raise Rejected(f"bot.toml: there is no {given[:100]!r} to start. {suggest(file, sources)}")
    hint = f' Rename {sources[0]}, or write entry = "{sources[0]}" in bot.toml.' if sources else ""
    raise Rejected(f"There is no bot.py at the top of the bot's folder.{hint}")


def _command(given: object, executable: Mapping[str, bool]) -> tuple[str, ...]:
    words = given if isinstance(given, list) else []
    if not words or not words[0] or not all(type(w) is str and "\0" not in w for w in words):
        raise Rejected('bot.toml: command must be a list of words, as in ["./mybot", "--fast"].')
    program = posixpath.normpath(words[0])
    if program not in executable:
        if "/" in words[0] and not words[0].startswith("/"):
            raise Rejected(f"bot.toml: the command {words[0]!r} is not among the bot's files.")
        return tuple(words)
    if not executable[program]:
        raise Rejected(f"{program} is not executable. Run: chmod +x {program}")
    return (f"./{program}", *words[1:])
