"""A new bot's folder."""

import os
from pathlib import Path

from arena_sdk._text import suggest
from referee.common.errors import InputError
from referee.play.bundle.bundle import File, unpack
from referee.play.bundle.examples import EXAMPLES, example, rust_project

RUST = "rust"


def write_bot(folder: Path, template: str | None = None) -> list[str]:
    """Write a new bot's files into a folder, and return their names. No file is overwritten."""
    files = _files(template)
    try:
        if taken := [name for name in files if os.path.lexists(folder / name)]:
            raise InputError(f"{folder / taken[0]} exists already. Choose another folder.")
        unpack(files, folder)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    return list(files)


def _files(template: str | None) -> dict[str, File]:
    if template is None:
        return example("starter").files
    if template.lower() == RUST:
        return rust_project()
    if template.lower() not in EXAMPLES:
        known = suggest(template, (*EXAMPLES, RUST))
        raise InputError(f"There is no example {template!r:.60}. {known}")
    return example(template.lower()).files
