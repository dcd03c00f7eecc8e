"""A new bot's folder."""

from pathlib import Path

from arena_sdk._text import suggest
from referee.bundle.examples import EXAMPLES, example
from referee.errors import InputError


def write_bot(folder: Path, template: str | None = None) -> list[str]:
    """Returns the files written. It overwrites none."""
    if template is not None and template.lower() not in EXAMPLES:
        raise InputError(f"There is no example {template!r:.60}. {suggest(template, EXAMPLES)}")
    bundle = example((template or "starter").lower())
    try:
        if taken := [name for name in bundle.files if (folder / name).exists()]:
            raise InputError(f"{folder / taken[0]} exists already. Choose another folder.")
        bundle.unpack(folder)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    return list(bundle.files)
