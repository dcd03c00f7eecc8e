"""From a BOT on the command line to its files."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from arena_sdk._text import suggest
from referee.bundle.bundle import Bundle
from referee.bundle.examples import EXAMPLES, example
from referee.bundle.pack import pack
from referee.errors import InputError
from referee.limits import Limits

PERSON = "me"
# Gives a submitted version's files and the exact versions of its requirements.
Fetch: TypeAlias = Callable[[str], tuple[Bundle, list[str]]]


@dataclass(frozen=True)
class Guest:
    """A player in unrated games. A person has no bundle."""

    name: str
    kind: Literal["own", "zip", "submitted", "person"]
    bundle: Bundle | None = None
    pins: Sequence[str] = ()


def find_guest(spec: str, limits: Limits, fetch: Fetch) -> Guest:
    path = Path(os.path.expanduser(spec))
    word = spec.casefold()
    if word == PERSON:
        return Guest(PERSON, "person")
    if spec and os.path.exists(path) and (word not in EXAMPLES or _looks_like_a_bot(path)):
        bundle = pack(path, limits)
        return Guest(bundle.name, "own" if bundle.origin else "zip", bundle)
    if word in EXAMPLES:
        return Guest(word, "own", example(word))
    if "@" in spec and "/" not in spec:
        return Guest(spec, "submitted", *fetch(spec))
    raise InputError(
        f"{spec!r:.200} is not a folder, a file or an example. {suggest(spec, EXAMPLES)} "
        "A submitted bot is written NAME@VERSION."
    )


def find_guests(specs: Sequence[str], limits: Limits, fetch: Fetch) -> list[Guest]:
    """A repeated name becomes name#2."""
    found = {spec: find_guest(spec, limits, fetch) for spec in dict.fromkeys(specs)}
    seen: Counter[str] = Counter()
    guests = []
    for guest in map(found.__getitem__, specs):
        seen[guest.name] += 1
        copy = seen[guest.name]
        guests.append(guest if copy == 1 else replace(guest, name=f"{guest.name}#{copy}"))
    return guests


def default_sandbox(guests: Sequence[Guest]) -> str:
    return "process" if all(guest.kind in ("own", "person") for guest in guests) else "docker"


def _looks_like_a_bot(path: Path) -> bool:
    return (path / "bot.py").exists() or (path / "bot.toml").exists()
