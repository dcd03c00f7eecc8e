"""Names and untrusted text."""

import re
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
MAX_ANNOUNCEMENT = 5000
MAX_EMAIL = 254
# Control characters, the marks that reorder text or end a line, and lone surrogates.
_CONTROL_CHARACTERS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def occasionally(notify: Notify, seconds: float = 5) -> Notify:
    """Wrap `notify` to pass on at most one line every `seconds`, and none of a shorter wait."""
    due = time.monotonic() + seconds

    def report(text: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            notify(text)
            due = time.monotonic() + seconds

    return report


def printable(text: str) -> str:
    """Escape the control characters in a text, except newlines and tabs."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def excerpt(output: str, lines: int = 20, characters: int = 2000) -> str:
    """Cut long output to its two ends, since a crash's cause may be printed first or last."""
    head = "".join(output[:characters].splitlines(keepends=True)[:lines])
    rest = output[len(head) :]
    tail = "".join(rest[-characters:].splitlines(keepends=True)[-lines:])
    return output if tail == rest else f"{head.rstrip()}\n[…]\n{tail}"


def clean_name(name: str, what: str) -> str:
    """Tidy a name into the form that is stored and shown, or say in an error why it is invalid."""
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
    """Turn any text into the nearest name that a user or a team may have."""
    shown = "".join(filter(str.isprintable, re.sub(r"[/\\]", "-", " ".join(text.split()))))
    return shown.lstrip("- ")[:MAX_NAME].rstrip()


def clean_note(note: str) -> str:
    """Tidy a version's note into the one line of text that is stored."""
    return printable(" ".join(_within(MAX_NOTE, note, "note").split()))


def clean_title(title: str) -> str:
    return printable(" ".join(_within(MAX_TITLE, title, "title").split()))


def clean_description(description: str) -> str:
    text = description.replace("\r\n", "\n").strip("\n").rstrip()
    return printable(_within(MAX_DESCRIPTION, text, "description"))


def clean_announcement(text: str) -> str:
    return printable(_within(MAX_ANNOUNCEMENT, text.replace("\r\n", "\n").strip(), "text"))


def clean_email(email: str) -> str:
    """Tidy one email address, or say in an error that it is none."""
    email = email.strip()
    is_plain = len(email) <= MAX_EMAIL and email.isprintable()
    if not (is_plain and re.fullmatch(r'[^@\s,;:<>()"\\]+@[\w.-]+', email)):
        raise InputError(f"An email looks like ada@example.org, not {email!r:.80}.", field="email")
    return email


def _within(most: int, text: str, what: str) -> str:
    if len(text) > most:
        raise InputError(f"A {what} may have {most:,} characters, not {len(text):,}.")
    return text


def name_key(name: str) -> str:
    """Make the key by which names are compared. Names with the same key are the same name."""
    return " ".join(unicodedata.normalize("NFKC", printable(name)).casefold().split())


def spreadsheet_safe(text: str) -> str:
    """Escape a CSV cell against formula injection, whichever separator the reader uses."""
    return re.sub(r"(^|[;,\t])(\s*[=+\-@])", r"\1'\2", text)


def plural(number: int, noun: str, nouns: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else nouns or noun + 's'}"


def some_names(names: Sequence[str], most: int = 20, separator: str = ", ") -> str:
    more = len(names) - most
    return separator.join(names[:most]) + f" and {more:,} more" * (more > 0)


def some_people(names: Sequence[str], most: int = 20) -> str:
    """List the first few people, with semicolons between them, since a name may hold a comma."""
    return some_names(names, most, separator="; ")


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return plural(round(seconds), "second")
