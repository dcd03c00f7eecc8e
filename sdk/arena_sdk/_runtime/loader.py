"""Import a bot as `python bot.py` would, but without its main guard, and find its class."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

from arena_sdk._bot import Bot, overrides
from arena_sdk._runtime import FOLDER_PACKAGE, FOLDER_VARIABLE, notebook
from arena_sdk._runtime.errors import describe_error
from arena_sdk._runtime.own_modules import OwnLoader, allow_notebook_exports


class LoadError(Exception):
    """The error for a bot that cannot be used. Its message is for the bot's author."""


def load_bot(entry: str) -> type[Bot]:
    """Import "file.py" or "file.py:Class" from the working directory, and return the bot class."""
    file, _, class_name = entry.partition(":")
    if not file.lower().endswith(".py"):
        raise LoadError(f"{file} is not a Python file.")
    folder = Path.cwd()
    os.environ[FOLDER_VARIABLE] = str(folder)
    sys.argv[:] = [file]
    allow_notebook_exports(folder)
    try:
        module = _import(folder, Path(file))
    except (Exception, SystemExit) as error:
        raise LoadError(describe_error(f"Importing {file}", error)) from error
    cls = _named_class(module, file, class_name) if class_name else _only_class(module, file)
    if not overrides(cls, "act") and not overrides(cls, "act_many"):
        raise LoadError(f"{cls.__name__} needs a method act(self, view).")
    return cls


def _import(folder: Path, file: Path) -> ModuleType:
    """The module stands in for `__main__`, where pickles and process pools look for its names."""
    path = folder / file
    relative = _relative_imports(path)
    # As in any package, `from .logging import LOG` leaves `import logging` to the standard library.
    for standard in filter(importlib.util.find_spec, relative & sys.stdlib_module_names):
        importlib.import_module(standard)
    sys.path.insert(0, str(folder))
    if (folder / "src").is_dir():
        # Where `pip install -e .` would have put it.
        sys.path.append(str(folder / "src"))
    is_taken = file.stem in sys.modules or (path.with_suffix("") / "__init__.py").exists()
    name = plain_name = f"bot_{file.stem}" if is_taken else file.stem
    if relative:
        package = _package_of(file)
        name = f"{package}.{file.stem}"
        importlib.import_module(package)
    elif path.parent != folder:
        sys.path.insert(1, str(path.parent))
    # Its package may have imported it just now.
    is_new = name not in sys.modules
    # Left to choose a loader, importlib finds none for bot.PY.
    loader = OwnLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    sys.modules.setdefault(plain_name, module)
    sys.modules["__main__"] = module
    if is_new:
        loader.exec_module(module)
    return module


def _relative_imports(path: Path) -> set[str]:
    nodes = ast.walk(notebook.parse(path.read_bytes(), str(path)))
    found = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.level)
    return {node.module or each.name for node in found for each in node.names}


def _package_of(file: Path) -> str:
    folders = file.parent.parts
    if folders[:1] == ("src",) and folders[1:] and not Path("src/__init__.py").exists():
        folders = folders[1:]
    return ".".join(folders) or FOLDER_PACKAGE


def _bot_classes(module: ModuleType) -> dict[str, type[Bot]]:
    return {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Bot) and value is not Bot
    }


def _named_class(module: ModuleType, file: str, name: str) -> type[Bot]:
    if not (cls := _bot_classes(module).get(name)):
        raise LoadError(f"{file} has no Bot subclass named {name}.")
    return cls


def _only_class(module: ModuleType, file: str) -> type[Bot]:
    """The one that the file defines. Or else the one that it imports, not counting base classes."""
    names = {cls: name for name, cls in _bot_classes(module).items()}
    bases = {base for cls in names for base in cls.__mro__[1:]}
    found = [cls for cls in names if cls.__module__ == module.__name__]
    found = found or [cls for cls in names if cls not in bases]
    if not found:
        advice = notebook.advice_on_cells(Path(module.__file__ or file).read_bytes())
        raise LoadError(
            f"{file} has no Bot subclass outside its main guard. "
            + (advice or "Start one with: class MyBot(Bot):")
        )
    if len(found) > 1:
        raise LoadError(
            f"{file} has {len(found)} Bot subclasses: {', '.join(names[c] for c in found)}. "
            f'Keep one, or choose in bot.toml: entry = "{file}:{names[found[-1]]}"'
        )
    return found[0]
