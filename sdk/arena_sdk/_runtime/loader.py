"""Find the bot's class in its folder, and say clearly when that fails."""

from __future__ import annotations

import importlib.util
import os
import sys
import traceback
from pathlib import Path

from arena_sdk._bot import Bot, overrides

_SDK = str(Path(__file__).parent.parent)


class LoadError(Exception):
    """The bot cannot be used. The message is for its author."""


def load_bot(entry: str) -> type[Bot]:
    """Import "file.py" or "file.py:Class" from the working directory."""
    file, _, class_name = entry.partition(":")
    path = Path(file).absolute()
    sys.path.insert(0, os.getcwd())
    name = path.stem if path.stem not in sys.modules else f"bot_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise LoadError(f"{file} is not a Python file.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise LoadError(describe_error(f"Importing {file}", error)) from error

    classes = {k: v for k, v in vars(module).items() if isinstance(v, type) and issubclass(v, Bot)}
    if class_name:
        if class_name not in classes:
            raise LoadError(f"{file} has no Bot subclass named {class_name}.")
        return _checked(classes[class_name])
    own = list(dict.fromkeys(cls for cls in classes.values() if cls.__module__ == name))
    if not own:
        raise LoadError(f"{file} defines no Bot subclass. Start one with: class MyBot(Bot):")
    if len(own) > 1:
        raise LoadError(
            f"{file} defines {len(own)} Bot subclasses: {', '.join(c.__name__ for c in own)}. "
            f'Keep one, or choose in bot.toml: entry = "{file}:{own[-1].__name__}"'
        )
    return _checked(own[0])


def _checked(cls: type[Bot]) -> type[Bot]:
    if not overrides(cls, "act") and not overrides(cls, "act_many"):
        raise LoadError(f"{cls.__name__} needs a method act(self, view).")
    return cls


def describe_error(doing: str, error: BaseException) -> str:
    """One line on what was raised, and then the bot's own part of the traceback."""
    if isinstance(error, SyntaxError) and error.filename:
        where = f"{os.path.relpath(error.filename)}, line {error.lineno}"
        summary = f"Syntax error in {where}: {error.msg}."
    elif isinstance(error, ModuleNotFoundError):
        summary = (
            f"{doing} needs the module {error.name!r}, which is not installed here. "
            "List its package in requirements.txt, or put the module in the bot's folder."
        )
    else:
        last_line = traceback.format_exception_only(error)[0].strip().partition("\n")[0]
        summary = f"{doing} raised {last_line[:300]}"
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith((_SDK, "<frozen"))]
    return f"{summary}\n{''.join(report.format())[-3000:]}".rstrip()
