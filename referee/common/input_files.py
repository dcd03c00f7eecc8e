"""Reading a file that a command is given."""

from pathlib import Path

from referee.common.errors import InputError


def read_up_to(path: Path, size: int, field: str | None = None) -> bytes:
    """Read at most `size` bytes. One more than a limit shows whether a file is over it."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", field=field) from None
