"""A folder in which a route makes the file that it sends."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import Depends

from referee.play import cache


def _scratch_folder() -> Iterator[Path]:
    """Beside the database, since /tmp may be too small. It lasts until the response is sent."""
    with cache.scratch() as folder:
        yield folder


ScratchFolder = Annotated[Path, Depends(_scratch_folder)]
