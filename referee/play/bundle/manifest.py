"""bot.toml: what a bot is called and how it is started."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena_sdk._text import suggest
from referee.common.errors import Rejected
from referee.common.text import some_names
from referee.play.bundle.ignore import IGNORE_FILE, IgnoreRules
from referee.play.bundle.settings_files import read_toml
from referee.play.bundle.source_code import choose_start, find_starts
from referee.play.languages.known import COMMAND, PYTHON, USUAL_SUFFIXES, language_of
from referee.play.languages.language import Language

MANIFEST, DEFAULT_ENTRY = "bot.toml", "bot.py"
_KEYS = ("name", "entry", "command", "protocol")
NOTEBOOK_ADVICE = "A notebook cannot be run. Export it as a Python script, and name that bot.py."


@dataclass(frozen=True)
class Manifest:
    name: str | None = None
    entry: str = DEFAULT_ENTRY
    command: tuple[str, ...] = ()
    # Whether it speaks the line protocol. Otherwise it speaks gRPC, as the SDK does.
    speaks_lines: bool = False
    # The other files that it could start from, if it was the arena that chose its entry.
    other_starts: tuple[str, ...] = ()

    @property
    def language(self) -> Language | None:
        """The language of its source, unless it is a Python bot or has a command."""
        return language_of(self.entry)

    @property
    def language_name(self) -> str:
        if self.language:
            return self.language.name
        return COMMAND if self.command else PYTHON

    @property
    def program(self) -> str | None:
        """The file that the command runs, if it is one of the bot's own."""
        return self.command[0][2:] if self.command and self.command[0][:2] == "./" else None


def read_manifest(files: Mapping[str, bytes]) -> Manifest:
    table = _parse({path.lower(): data for path, data in files.items()}.get(MANIFEST, b""))
    for key in ("name", "entry", "protocol"):
        if not isinstance(table.get(key, ""), str):
            raise Rejected(f"bot.toml: {key} must be text in quotes.")
    if (protocol := table.get("protocol", "").strip().lower()) not in ("", "lines", "grpc"):
        raise Rejected(f'bot.toml: protocol must be "lines" or "grpc", not {protocol!r:.50}.')
    if "command" in table:
        if "entry" in table:
            raise Rejected("bot.toml has both entry and command. Keep one.")
        command = _command(table["command"], files)
        return Manifest(table.get("name"), command=command, speaks_lines=protocol == "lines")
    starts = [_entry(table["entry"], files)] if table.get("entry") else _default_starts(files)
    entry = choose_start(starts)
    speaks_lines = language_of(entry) is not None
    if protocol and (protocol == "lines") != speaks_lines:
        raise Rejected(
            f'bot.toml: protocol = "{protocol}" needs a command, as in command = ["./mybot"] or '
            'command = ["python3", "bot.py"].'
        )
    others = tuple(path for path in starts if path != entry)
    return Manifest(table.get("name"), entry, speaks_lines=speaks_lines, other_starts=others)


def _parse(data: bytes) -> dict[str, Any]:
    parsed = read_toml(MANIFEST, data)
    table = {key.lower(): value for key, value in parsed.items()}
    if len(table) < len(parsed):
        raise Rejected("bot.toml gives a key twice, in different letter case.")
    for key in table:
        if key not in _KEYS:
            raise Rejected(f"bot.toml has an unknown key {key[:50]!r}. {suggest(key, _KEYS)}")
    return table


def _find(file: str, files: Mapping[str, bytes]) -> str | None:
    """In whatever letter case it was saved."""
    return file if file in files else next((p for p in files if p.lower() == file.lower()), None)


def _entry(given: str, files: Mapping[str, bytes]) -> str:
    file, colon, class_name = (part.strip() for part in given.partition(":"))
    file = posixpath.normpath(file.replace("\\", "/"))
    if (found := _find(file, files)) and "\0" not in class_name:
        return found if language_of(found) else found + colon + class_name
    _refuse_if_ignored(file, files)
    sources = [path for path in files if path.endswith(".py") or language_of(path)]
    raise Rejected(f"bot.toml: there is no {given[:100]!r} to start. {suggest(file, sources)}")


def _default_starts(files: Mapping[str, bytes]) -> list[str]:
    below = [path for path in files if path.lower().endswith(f"/{DEFAULT_ENTRY}")]
    if found := _find(DEFAULT_ENTRY, files) or (below[0] if len(below) == 1 else None):
        return [found]
    if starts := find_starts(files):
        return starts
    _refuse_if_ignored(DEFAULT_ENTRY, files)
    raise Rejected(_why_no_start(files))


def _why_no_start(files: Mapping[str, bytes]) -> str:
    missing = "There is no bot.py at the top of the bot's folder"
    if source := next((path for path in files if path.endswith(".py")), None):
        return f'{missing}. Rename {source}, or write entry = "{source}" in bot.toml.'
    if any(path.endswith(".ipynb") for path in files):
        return f"{missing}. {NOTEBOOK_ADVICE}"
    found = f" It has only {some_names(list(files), 5)}." if files else ""
    return f"{missing}, and no source file that ends in {', '.join(USUAL_SUFFIXES)}.{found}"


def _command(given: object, files: Mapping[str, bytes]) -> tuple[str, ...]:
    words = given if isinstance(given, list) else []
    if not words or not words[0] or not all(type(w) is str and "\0" not in w for w in words):
        raise Rejected('bot.toml: command must be a list of words, as in ["./mybot", "--fast"].')
    program = posixpath.normpath(words[0].replace("\\", "/"))
    if program in files:
        return (f"./{program}", *words[1:])
    if "/" not in words[0].replace("\\", "/") or words[0].startswith("/"):
        return tuple(words)
    _refuse_if_ignored(program, files)
    raise Rejected(
        f"bot.toml: the command {words[0][:100]!r} is not among the bot's files. "
        "Build it first, for Linux. Or delete the command, and the arena builds the source."
    )


def _refuse_if_ignored(path: str, files: Mapping[str, bytes]) -> None:
    if IgnoreRules(files.get(IGNORE_FILE, b"")).excludes(path[:1000]):
        raise Rejected(
            f"The bot starts from {path[:100]}, which {IGNORE_FILE} leaves out. Take that pattern "
            "away, or once the file is built, copy it out and name the copy in bot.toml."
        )
