"""The cache's folders: each is made once, and the least recently used go when over the budget.

A folder that some process holds is never removed. Neither are the folders that it needs.
"""

import fcntl
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.common import settings
from referee.common.locks import file_lock

_NEEDS = ".arena-needs"
# This file is there while the cache may be over its budget, since measuring that is slow.
_GROWN = "grown"
# Linux may delete files in /var/tmp that have long been unused. This one is made first and never
# used, so while it is there, nothing else has been deleted.
_OLDEST = "oldest"
# ARENA_HOME may have had a folder of this name already, and what was in it must stay.
_OWN_FOLDER = re.compile(r"(bot|built|packages|pinned|resolved|scratch|wheel)-.+")


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    """Keep a folder and those it needs from removal. Raise `FileNotFoundError` if one is gone."""
    with _locked():
        for each in (*needs_of(folder), folder):
            os.utime(each)
        descriptor = _share(folder)
    try:
        yield
    finally:
        os.close(descriptor)


@contextmanager
def scratch() -> Iterator[Path]:
    """Make and hold a temporary cache folder. If its process is killed, it is trimmed as usual."""
    with _locked():
        folder = Path(tempfile.mkdtemp(prefix="scratch-", dir=settings.cache()))
        descriptor = _share(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(descriptor)


def add(source: Path, folder: Path) -> None:
    """Move a folder in from a scratch folder, unless another process was quicker."""
    with _locked():
        if not folder.exists():
            (settings.cache() / _GROWN).touch()
            source.rename(folder)


def needs_of(folder: Path) -> list[Path]:
    with suppress(FileNotFoundError):
        return [folder.parent / name for name in (folder / _NEEDS).read_text().split()]
    return []


def set_needs(folder: Path, needs: Iterable[Path]) -> None:
    """Record which other folders a folder needs. The folder is made if it is missing."""
    with _locked():
        folder.mkdir(exist_ok=True)
        (draft := folder / f"{_NEEDS}.new").write_text("\n".join(need.name for need in needs))
        draft.replace(folder / _NEEDS)


def keep_to_budget() -> None:
    """Trim the cache if it grew. Call it after matches, not between preparing and starting bots."""
    if (settings.cache_path() / _GROWN).exists():
        trim(settings.cache_budget())


def trim(budget: int) -> int:
    """Delete unused folders, longest unused first, down to `budget`. Return the bytes freed."""
    with _locked():
        sizes = {folder: size_of(folder) for folder in _folders()}
        total, freed = sum(sizes.values()), 0
        for folder in sorted(_unused() & sizes.keys(), key=os.path.getmtime):
            if total - freed > budget:
                _delete(folder)
                freed += sizes[folder]
        if total - freed <= budget:
            (settings.cache() / _GROWN).unlink(missing_ok=True)
    return freed


def remove(folders: Iterable[Path]) -> None:
    with _locked():
        for folder in _unused().intersection(folders):
            _delete(folder)


@contextmanager
def _locked() -> Iterator[None]:
    with file_lock(settings.cache() / "cache.lock"):
        if settings.cache_path().parent == settings.LOCAL_DISK:
            _start_afresh_if_cleaned()
        yield


def _start_afresh_if_cleaned() -> None:
    """Empty the cache if the system has deleted its old files, which leaves wheels incomplete."""
    oldest = settings.cache() / _OLDEST
    if not oldest.exists():
        for folder in _unused():
            _delete(folder)
        oldest.touch()


def _share(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    return descriptor


def _folders() -> list[Path]:
    found = settings.cache().iterdir()
    return [path for path in found if _OWN_FOLDER.fullmatch(path.name) and path.is_dir()]


def _unused() -> set[Path]:
    free = set(filter(_is_free, folders := _folders()))
    return free - {need for held in folders if held not in free for need in needs_of(held)}


def _is_free(folder: Path) -> bool:
    """Whether it still exists, and no process holds it."""
    with suppress(BlockingIOError, FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return folder.exists()
        finally:
            os.close(descriptor)
    return False


def size_of(folder: Path) -> int:
    size = 0
    for parent, _, files in os.walk(folder):
        for name in (".", *files):
            with suppress(FileNotFoundError):
                size += os.lstat(os.path.join(parent, name)).st_size
    return size


def _delete(folder: Path) -> None:
    """It is renamed first, so that a half-deleted folder is never taken for a whole one."""
    doomed = folder.rename(folder.with_name(f"scratch-{secrets.token_hex(8)}"))
    shutil.rmtree(doomed, ignore_errors=True)
