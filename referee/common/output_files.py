"""The check on a file that a command is told to write."""

import os
from collections.abc import Callable
from pathlib import Path

from referee.common.errors import InputError


def require_replaceable(path: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse a path that cannot be written, or whose file holds anything but `kind`."""
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else "its folder is missing, or it is read-only"
        raise InputError(f"Cannot write {path}: {cause}.")
    if path.is_file() and path.stat().st_size and not is_of_kind(path):
        raise InputError(
            f"{path} exists and is not {kind}, so it was left as it is. Name another file."
        )
