"""A new bot's folder."""

import os
from pathlib import Path

from arena_sdk._text import suggest
from referee.common.errors import InputError
from referee.play.bundle.bundle import File, unpack
from referee.play.bundle.examples import EXAMPLES, example, rust_grpc_project, starter
from referee.play.languages.known import LANGUAGES, PYTHON, usual_spelling

RUST_GRPC = "rust-grpc"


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
    name = usual_spelling(template or PYTHON)
    if name == RUST_GRPC:
        return rust_grpc_project()
    if name == PYTHON or name in LANGUAGES:
        return starter(name).files
    if name not in EXAMPLES:
        known = suggest(name, (*EXAMPLES, PYTHON, *LANGUAGES, RUST_GRPC))
        raise InputError(f"There is no example or language {template!r:.60}. {known}")
    return example(name).files
