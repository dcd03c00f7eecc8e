"""Resolve a BOT argument: a path, an example, a submitted version or `me`."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from arena_sdk._text import suggest
from referee.bundle.bundle import Bundle
from referee.bundle.examples import EXAMPLES, example
from referee.bundle.pack import pack, read_stored_zip
from referee.errors import InputError
from referee.limits import Limits
from referee.submissions.reports import Source

HUMAN = "me"
# Gives a submitted version's source.
Fetch: TypeAlias = Callable[[str], Source]


@dataclass(frozen=True)
class Participant:
    """A player in unrated games. A person has no bundle."""

    name: str
    kind: Literal["own", "example", "zip", "submitted", "human"]
    bundle: Bundle | None = None
    # Only a submitted version has them.
    pins: Sequence[str] | None = None
    owner: str | None = None


def find_participant(spec: str, limits: Limits, fetch: Fetch) -> Participant:
    path = Path(os.path.expanduser(spec))
    word = spec.casefold()
    if word == HUMAN:
        return Participant(HUMAN, "human")
    if spec and os.path.exists(path) and (word not in EXAMPLES or _looks_like_a_bot(path)):
        bundle = pack(path, limits)
        return Participant(bundle.name, "own" if bundle.origin else "zip", bundle)
    if word in EXAMPLES:
        return Participant(word, "example", example(word))
    if "@" in spec and "/" not in spec:
        archive, pins, owner = fetch(spec)
        bundle = read_stored_zip(archive, spec.partition("@")[0])
        return Participant(spec, "submitted", bundle, pins, owner)
    raise InputError(
        f"{spec!r:.200} is not a folder, a file or an example. {suggest(spec, EXAMPLES)} "
        "A submitted bot is written NAME@VERSION."
    )


def find_participants(specs: Sequence[str], limits: Limits, fetch: Fetch) -> list[Participant]:
    """A repeated name becomes name#2."""
    found = {spec: find_participant(spec, limits, fetch) for spec in dict.fromkeys(specs)}
    seen: Counter[str] = Counter()
    participants = []
    for participant in map(found.__getitem__, specs):
        seen[participant.name] += 1
        copy = seen[participant.name]
        participants.append(
            participant if copy == 1 else replace(participant, name=f"{participant.name}#{copy}")
        )
    return participants


def default_sandbox(participants: Sequence[Participant]) -> str:
    return (
        "process"
        if all(participant.kind in ("own", "example", "human") for participant in participants)
        else "docker"
    )


def _looks_like_a_bot(path: Path) -> bool:
    return (path / "bot.py").exists() or (path / "bot.toml").exists()
