"""Override a bot's class attributes, for `--set` and `arena99.bot`."""

from __future__ import annotations

import ast
import functools
import pickle
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from arena_sdk._bot import Bot
from arena_sdk._runtime.errors import describe_error
from arena_sdk._runtime.loader import LoadError
from arena_sdk._text import suggest

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Typed(str):
    """A value typed on the command line. Its meaning depends on the value that it replaces."""


def read_attributes(pickled_hex: str) -> dict[str, Any]:
    try:
        return dict(pickle.loads(bytes.fromhex(pickled_hex)))
    except Exception as error:
        raise LoadError(describe_error("Reading the attributes", error)) from error


def set_attributes(cls: type[Bot], given: Mapping[str, Any]) -> None:
    defaults = {name: _default(cls, name) for name in given}
    values = {
        name: _parse(name, value, defaults[name]) if isinstance(value, Typed) else value
        for name, value in given.items()
    }
    for name, value in values.items():
        setattr(cls, name, staticmethod(value) if callable(value) else value)
    if values:
        _keep_through_init(cls, defaults, values)


def _is_setting(cls: type[Bot], name: str) -> bool:
    """Methods, properties and what `Bot` itself has are not."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), Bot)
    if owner in Bot.__mro__ or name.startswith("__"):
        return False
    value = vars(owner)[name]
    return isinstance(value, staticmethod) or not hasattr(value, "__get__")


def _default(cls: type[Bot], name: str) -> Any:
    if _is_setting(cls, name):
        return getattr(cls, name)
    known = [each for each in dir(cls) if _is_setting(cls, each)]
    advice = f"To have one, write `{name} = …` in the class, outside its methods."
    if name in vars(sys.modules.get(cls.__module__, Bot)) and not hasattr(cls, name):
        advice = f"Move {name} from the module into the class, and read it as self.{name}."
    elif known:
        advice = suggest(name, known)
    raise LoadError(f"{cls.__name__} has no class attribute {name} to set. {advice}")


def _parse(name: str, text: str, default: Any) -> Any:
    """A Python literal, or else plain text. A number or a truth value must stay one."""
    value: Any = str(text)
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        value = ast.literal_eval(text.strip())
    if isinstance(default, str):
        return value if isinstance(value, str) else str(text)
    if isinstance(default, bool):
        if text.strip().lower() not in _TRUTH:
            raise LoadError(f"{name} needs true or false, not {text!r:.60}.")
        return _TRUTH[text.strip().lower()]
    if isinstance(default, int | float) and not isinstance(value, int | float | None):
        try:
            return float(text)
        except ValueError:
            raise LoadError(
                f"{name} needs a number, such as {default}, not {text!r:.60}."
            ) from None
    if isinstance(value, str) and default is not None:
        raise LoadError(f"{name} needs a value such as {default!r:.60}, not {text!r:.60}.")
    return value


def _keep_through_init(
    cls: type[Bot], defaults: Mapping[str, Any], values: Mapping[str, Any]
) -> None:
    """A dataclass's `__init__`, for one, would put each default back."""
    original = cls.__init__

    @functools.wraps(original)
    def init(self: Bot, *arguments: Any, **keywords: Any) -> None:
        original(self, *arguments, **keywords)
        own = vars(self)
        for name in own.keys() & values.keys():
            if not (arguments or keywords) and own[name] is defaults[name]:
                own[name] = values[name]

    cls.__init__ = init  # type: ignore[method-assign,assignment]
