"""Names and untrusted text."""

import re
import shlex
import sys
import time
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeAlias

from referee.common.errors import InputError

# Tells the user what is going on, in one line.
Notify: TypeAlias = Callable[[str], None]
# Called with the games done, and the total if it is known.
ProgressCallback: TypeAlias = Callable[[float, int | None], None]

MAX_NAME = 64
MAX_NOTE = 500
MAX_TITLE, MAX_DESCRIPTION = 120, 20_000
# Control characters, the marks that reorder text or end a line, and lone surrogates.
_CONTROL_CHARACTERS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def occasionally(notify: Notify, seconds: float = 5) -> Notify:
    """For progress: it passes on one line in so many seconds, and none of a short wait."""
    due = time.monotonic() + seconds

    def report(text: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            notify(text)
            due = time.monotonic() + seconds

    return report


def printable(text: str) -> str:
    """The text with its control characters escaped, except newlines and tabs."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def excerpt(output: str, lines: int = 20, characters: int = 2000) -> str:
    """So much of each end: some languages print a crash's cause first, and others last."""
    head = "".join(output[:characters].splitlines(keepends=True)[:lines])
    rest = output[len(head) :]
    tail = "".join(rest[-characters:].splitlines(keepends=True)[-lines:])
    return output if tail == rest else f"{head.rstrip()}\n[…]\n{tail}"


def clean_name(name: str, what: str) -> str:
    """The name as it is stored and shown, or an error that says why it cannot be one."""
    name = re.sub(" +", " ", unicodedata.normalize("NFC", name).replace("\xa0", " ").strip())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"A {what}'s name needs 1 to {MAX_NAME} characters, not {len(name)}.")
    # Names go into paths and URLs, and a bot's is followed by @version or #copy.
    barred = "/\\@#" if what == "bot" else "/\\"
    for character in name:
        if character in barred or not character.isprintable():
            raise InputError(f"A {what}'s name cannot hold {character!r}, as {name!r} does.")
    if name[0] == "-" or not name.strip("."):
        raise InputError(f"A {what}'s name cannot start with a dash or be all dots: {name!r}.")
    return name


def as_name(text: str) -> str:
    """The nearest that a user or a team can be called."""
    shown = "".join(filter(str.isprintable, re.sub(r"[/\\]", "-", " ".join(text.split()))))
    return shown.lstrip("- ")[:MAX_NAME].rstrip()


def clean_note(note: str) -> str:
    """A version's note as it is stored: one line of text."""
    return printable(" ".join(_within(MAX_NOTE, note, "note").split()))


def clean_title(title: str) -> str:
    return printable(" ".join(_within(MAX_TITLE, title, "title").split()))


def clean_description(description: str) -> str:
    text = description.replace("\r\n", "\n").strip("\n").rstrip()
    return printable(_within(MAX_DESCRIPTION, text, "description"))


def _within(most: int, text: str, what: str) -> str:
    if len(text) > most:
        raise InputError(f"A {what} may have {most:,} characters, not {len(text):,}.")
    return text


def name_key(name: str) -> str:
    """Names with the same key are the same name."""
    return " ".join(unicodedata.normalize("NFKC", printable(name)).casefold().split())


def spreadsheet_safe(text: str) -> str:
    """Escape a CSV cell against formula injection, whichever separator the reader uses."""
    return re.sub(r"(^|[;,\t])(\s*[=+\-@])", r"\1'\2", text)


def install_extra(extra: str) -> str:
    """A command. Any other pip would lack the arena, and look for its name on an index."""
    return shlex.join([sys.executable, "-m", "pip", "install", f"arena99[{extra}]"])


def plural(number: int, noun: str, nouns: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def some_names(names: Sequence[str], most: int = 20, separator: str = ", ") -> str:
    more = len(names) - most
    return separator.join(names[:most]) + f" and {more:,} more" * (more > 0)


def some_people(names: Sequence[str], most: int = 20) -> str:
    """A person's name may have a comma in it."""
    return some_names(names, most, separator="; ")


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return plural(round(seconds), "second")
