"""What the arena must know of a language: how it is recognised, built, run and installed."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

# These stand in commands and in variables, for what is known only later.
# The folder that a build writes to, and where its products are when the bot runs.
BUILT = "{built}"
# The megabytes that a runtime's heap may have, and the number of CPUs.
HEAP, CPUS = "{heap}", "{cpus}"
# What a compiler makes.
EXECUTABLE = f"{BUILT}/bot"

_COMMENT_OR_STRING = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^\\'])'""", re.DOTALL
)


class Sources(NamedTuple):
    """What a bot is built from. All paths are relative to its folder."""

    # The file that it starts from, and that file's text.
    entry: str
    entry_text: str
    # The files to compile, with the entry among them.
    to_compile: list[str]
    # The source files that were taken for tests, for old copies or for other programs.
    left_out: list[str]
    # All its files, of any kind.
    files: Mapping[str, bytes]


@dataclass(frozen=True, kw_only=True)
class Language:
    name: str
    title: str
    # What its starter is called.
    usual_file: str
    suffixes: tuple[str, ...]
    # The suffixes of other source files: those that are compiled with it, and those that are not.
    also_compiles: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    # It matches the code of a file that a program can start from.
    entry_pattern: str
    # It matches code that is usually not compiled, as under `#ifdef TEST`. No `main` counts there.
    unused_pattern: str | None = None
    # It captures each path that a file imports. A file that imports a start is a start itself.
    import_pattern: str | None = None

    # The command that compiles a bot into `BUILT`, if it needs one, and the command that runs it.
    build: Callable[[Sources], list[str]] | None
    run: Callable[[Sources], list[str]] = lambda sources: [EXECUTABLE]
    # For both of those.
    environment: Mapping[str, str] = field(default_factory=dict)
    # Given the name and the text of a bot's only source file: a name that the compiler accepts.
    accepted_name: Callable[[str, str], str] = lambda name, text: name

    # For the messages about a bot's faults: see `arena_sdk._runtime.lines.Idioms`.
    flush: str
    log: str
    out_of_memory: str = ""

    # What must be on the PATH, and a command that prints the version.
    programs: tuple[str, ...]
    version: tuple[str, ...]
    debian_packages: tuple[str, ...]
    # Finds the files and folders that this machine's own copy of those programs needs.
    installation: Callable[[], Iterable[Path]]
    # A command that is run once in a new toolchain, so that builds are quick.
    warm_up: tuple[str, ...] = ()


def without_comments(text: str, *, keeps_strings: bool = True) -> str:
    """Take the comments out of code that is written like C's, as that of all these languages is."""

    def replacement(found: re.Match[str]) -> str:
        return found[0] if keeps_strings and found[0][0] != "/" else " "

    return _COMMENT_OR_STRING.sub(replacement, text)


def as_argument(path: str) -> str:
    """Write a file's path so that no compiler takes it for an option, or for a file of options."""
    return path if path[0].isalnum() else f"./{path}"
