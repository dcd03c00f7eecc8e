"""Send a bot's class from a script or a notebook to a process of its own."""

import io
import os
import sys
import threading
from functools import lru_cache
from typing import Any

import cloudpickle

from arena_sdk import Bot
from referee.common.errors import InputError
from referee.common.limits import MB, Limits
from referee.common.text import MAX_NAME
from referee.play.bundle.bundle import Bundle, File

_ENTRY = """\
import os
import pickle
import sys
from pathlib import Path

data = Path(__file__).with_name("class.pickle").read_bytes()
sys.path[:0] = {path!r}
os.chdir({folder!r})
Sent = pickle.loads(data)
"""
_CACHED_FUNCTION = type(lru_cache(len))
# cloudpickle keeps one list of modules for the whole process.
_LOCK = threading.Lock()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Pickle a `functools.cache` function by value. cloudpickle would send only its name."""
        if isinstance(value, _CACHED_FUNCTION):
            module, by_value = value.__module__, cloudpickle.list_registry_pickle_by_value()
            if module in ("__main__", *by_value):
                settings = value.cache_parameters()
                return lambda function: lru_cache(**settings)(function), (value.__wrapped__,)
        return super().reducer_override(value)


def bundle_of_class(cls: type[Bot], limits: Limits) -> Bundle:
    """Pack a class as a bot, just as it is in memory, with the functions and data that it uses."""
    data = _pickle_by_value(cls)
    if len(data) > limits.submission_size:
        raise InputError(
            f"{cls.__name__} and the data that it uses come to {len(data) // MB:,} MB, and a bot "
            f"may have {limits.submission_size // MB:,} MB."
        )
    entry = _ENTRY.format(path=list(map(os.path.abspath, sys.path)), folder=os.getcwd())
    files = {
        "bot.toml": b'entry = "arena99_sent_class.py:Sent"',
        "arena99_sent_class.py": entry.encode(),
        "class.pickle": data,
    }
    return Bundle({name: File(content) for name, content in files.items()}, cls.__name__[:MAX_NAME])


def pickled(value: Any, what: str) -> bytes:
    file = io.BytesIO()
    try:
        _Pickler(file).dump(value)
    except Exception as error:
        raise InputError(
            f"{what} cannot be sent to the bot's process: {error!s:.200}. Open files, connections "
            "and models when the bot first acts, or save the bot as a file and give its path."
        ) from None
    return file.getvalue()


def _pickle_by_value(cls: type[Bot]) -> bytes:
    """Otherwise a class from a module would be read from its file again, which may have changed."""
    module = sys.modules.get(cls.__module__)
    with _LOCK:
        if module is None or module.__name__ in cloudpickle.list_registry_pickle_by_value():
            return pickled(cls, cls.__name__)
        cloudpickle.register_pickle_by_value(module)
        try:
            return pickled(cls, cls.__name__)
        finally:
            cloudpickle.unregister_pickle_by_value(module)
