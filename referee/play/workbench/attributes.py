"""The class attributes that `--set` or `arena99.bot` override in one participant."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena_sdk._runtime.attributes import Typed
from referee.common.errors import InputError
from referee.common.limits import KB
from referee.play.workbench.bot_class import pickled

# They go to the bot as one argument in hex, and Linux allows an argument 128 KB.
_MAX_SIZE = 60 * KB


def parse_settings(settings: Sequence[str] | None) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not (equals and (name := name.strip()).isidentifier()):
            raise InputError(f"Write NAME=VALUE, as in near=12, not {setting!r:.60}.", field="set")
        if name in attributes:
            raise InputError(f"{name} is given twice.", field="set")
        attributes[name] = Typed(value)
    return attributes


def encode(attributes: Mapping[str, Any]) -> bytes:
    if len(data := pickled(_plain(attributes), "An attribute")) > _MAX_SIZE:
        raise InputError(
            f"The attributes come to {len(data) // KB:,} KB, and may have {_MAX_SIZE // KB} KB. "
            "Put larger data in a subclass, or in a file whose path is the attribute."
        )
    return data


def describe(attributes: Mapping[str, Any]) -> str:
    """Describe the overridden attributes in one short line."""
    shown = {
        name: value[:30] if isinstance(value, Typed) else reprlib.repr(value)
        for name, value in _plain(attributes).items()
    }
    text = " ".join(", ".join(f"{name}={value}" for name, value in shown.items()).split())
    return text if len(text) <= 40 else f"{text[:39]}…"


def _plain(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """NumPy's numbers become Python's, so that the bot needs no NumPy to read them."""
    return {k: v.item() if isinstance(v, np.generic) else v for k, v in attributes.items()}
