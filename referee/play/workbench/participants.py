"""Resolve a BOT argument: a path, an example, a submitted version, a class or `me`."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from arena_sdk import Bot
from arena_sdk._text import suggest
from referee.common.errors import InputError
from referee.common.limits import Limits
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.examples import EXAMPLES, example
from referee.play.bundle.pack import pack, read_stored_zip
from referee.play.bundle.user_mark import is_marked
from referee.play.languages.known import LANGUAGES, PYTHON
from referee.play.workbench import attributes
from referee.play.workbench.bot_class import bundle_of_class
from referee.play.workbench.lending import Source

HUMAN = "me"
# Gives a submitted version's source.
Fetch: TypeAlias = Callable[[str], Source]


@dataclass(frozen=True)
class BotSpec:
    """A bot as it was named, and the class attributes to override."""

    source: str | type[Bot]
    attributes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Participant:
    """A player in unrated games. A person has no bundle."""

    name: str
    kind: Literal["own", "example", "zip", "submitted", "class", "human"]
    bundle: Bundle | None = None
    # Only a submitted version has them.
    pins: Sequence[str] | None = None
    # Set if it is known to be a user's code.
    owner: str | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)


def _find(spec: str | type[Bot], limits: Limits, fetch: Fetch) -> Participant:
    if not isinstance(spec, str):
        bundle = bundle_of_class(spec, limits)
        return Participant(bundle.name, "class", bundle)
    path = Path(os.path.expanduser(spec))
    word = spec.casefold()
    if word == HUMAN:
        return Participant(HUMAN, "human")
    if spec and os.path.exists(path) and (word not in EXAMPLES or _looks_like_a_bot(path)):
        bundle = pack(path, limits)
        owner = "a user" if is_marked(path, bundle) else None
        return Participant(bundle.name, "own" if bundle.origin else "zip", bundle, owner=owner)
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


def find_participants(specs: Sequence[BotSpec], limits: Limits, fetch: Fetch) -> list[Participant]:
    """Resolve each spec to a player with a name of its own.

    A repeated name becomes name(near=12) if it has attributes, and otherwise name#2.
    """
    sources = dict.fromkeys(spec.source for spec in specs)
    found = {source: _find(source, limits, fetch) for source in sources}
    uses = Counter(found[spec.source].name for spec in specs)
    seen: Counter[str] = Counter()
    participants = []
    for spec in specs:
        participant = found[spec.source]
        name, bundle = participant.name, participant.bundle
        if spec.attributes and (not bundle or bundle.manifest.language_name != PYTHON):
            raise InputError(f"{name} is not a Python bot, so it has no class attributes to set.")
        if spec.attributes and uses[name] > 1:
            name += f"({attributes.describe(spec.attributes)})"
        seen[name] += 1
        name += f"#{seen[name]}" * (seen[name] > 1)
        participants.append(replace(participant, name=name, attributes=spec.attributes))
    return participants


def default_sandbox(participants: Sequence[Participant]) -> str:
    is_packed = any(each.kind in ("zip", "submitted") for each in participants)
    return "docker" if is_packed else "process"


def _looks_like_a_bot(path: Path) -> bool:
    names = ("bot.py", "bot.toml", *(language.usual_file for language in LANGUAGES.values()))
    return any((path / name).exists() for name in names)
