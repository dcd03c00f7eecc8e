"""Which of the files in a folder or an archive are the bot. The same rules hold for both."""

import posixpath
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from referee.common.errors import Rejected
from referee.play.bundle.dependencies import PYPROJECT, REQUIREMENTS
from referee.play.bundle.ignore import IGNORE_FILE, IgnoreRules
from referee.play.bundle.manifest import DEFAULT_ENTRY, MANIFEST

T = TypeVar("T")

MAX_ENTRIES = 100_000
# See `referee.play.bundle.user_mark`.
USER_MARK = ".arena-user-code"
EXCLUDED = frozenset({
    ".git", ".hg", ".venv", "venv", "__pycache__", "__MACOSX", ".DS_Store", "Icon\r", "Thumbs.db",
    ".env", ".idea", ".vscode", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints",
    USER_MARK,
})  # fmt: skip
# A folder that holds one of these is a virtual environment, or conda's.
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta/history")


def find_bot(entries: Mapping[str, T], read: Callable[[T], bytes]) -> tuple[str, dict[str, T]]:
    """Find the bot's folder, as "" or "hw5/mybot/", and its files. `read` reads an ignore file."""
    folder = _bot_folder(entries)
    folder += enclosing_folder(inside(entries, folder))
    if not folder:
        return folder, dict(entries)
    own = inside(entries, folder)
    # A list of packages is often kept at the top of a project, above the bot.
    if not any(path.lower() in (REQUIREMENTS, PYPROJECT) for path in own):
        for name in (REQUIREMENTS, PYPROJECT):
            above = [p for p in entries if p.endswith(name) and _is_above(p[: -len(name)], folder)]
            own |= {name: entries[max(above, key=len)]} if above else {}
    return folder, without_ignored(own, read)


def enclosing_folder(paths: Collection[str]) -> str:
    """Find the deepest folder that holds all of these paths."""
    common = posixpath.commonpath([posixpath.dirname(path) for path in paths] or [""])
    return common and f"{common}/"


def inside(entries: Mapping[str, T], folder: str) -> dict[str, T]:
    return {path[len(folder) :]: each for path, each in entries.items() if path.startswith(folder)}


def without_ignored(entries: Mapping[str, T], read: Callable[[T], bytes]) -> dict[str, T]:
    ignored = IgnoreRules(read(entries[IGNORE_FILE]) if IGNORE_FILE in entries else b"")
    return {path: entry for path, entry in entries.items() if not ignored.excludes(path)}


def without_environments(entries: Mapping[str, T]) -> dict[str, T]:
    environments = {
        path.removesuffix(marker)
        for path in entries
        for marker in ENVIRONMENT_MARKERS
        if path.endswith(f"/{marker}")
    }
    kept, skipping = {}, None
    # In this order, all that is in a folder comes straight after it.
    for path in sorted({*entries, *environments}):
        if not (skipping and path.startswith(skipping)):
            if path in environments:
                skipping = path
            else:
                kept[path] = entries[path]
    return kept


def _is_above(outer: str, folder: str) -> bool:
    return outer[-1:] in ("", "/") and folder.startswith(outer)


def _bot_folder(paths: Collection[str]) -> str:
    manifests = _folders_with(MANIFEST, paths)
    plain = {_project_of(folder) for folder in _folders_with(DEFAULT_ENTRY, paths) - manifests}
    folders = sorted(manifests | plain)
    others = [folder for folder in folders if not folder.startswith(folders[0])]
    if others:
        raise Rejected(
            f"There is more than one bot, in {folders[0][:100]} and in {others[0][:100]}. "
            "Submit one of them."
        )
    return folders[0] if folders else ""


def _folders_with(name: str, paths: Collection[str]) -> set[str]:
    return {path[: -len(name)] for path in paths if posixpath.basename(path).lower() == name}


def _project_of(folder: str) -> str:
    """With a src layout, the bot is the whole project."""
    source = f"/{folder}".rfind("/src/")
    return folder if source < 0 else folder[:source]
