"""The part of the engine that Cython compiles. Each `.pxd` file gives the C types of a `.py` file.

The compiled modules are in a folder that is named after their source, so a stale build is never
loaded. Without that folder, or with ARENA_ENGINE=python, the same files run as plain Python.
"""

import os
import sys
import zlib
from typing import Final, Literal, TypeAlias

Form: TypeAlias = Literal["compiled", "python"]

_FOLDER: Final = os.path.dirname(__file__)


def _checksum() -> int:
    checksum = 0
    for types in sorted(name for name in os.listdir(_FOLDER) if name.endswith(".pxd")):
        for name in (types, types.replace(".pxd", ".py")):
            with open(os.path.join(_FOLDER, name), "rb") as file:
                checksum = zlib.crc32(file.read(), checksum)
    return checksum


_CHECKSUM: Final = _checksum()


def compiled_name(platform: str = sys.platform, minor: int = sys.version_info.minor) -> str:
    """Name the folder of the modules that are compiled with the headers of Python 3.`minor`."""
    return f"compiled-{platform}-3.{minor}-{_CHECKSUM:08x}"


def _compiled_folder() -> str:
    """Find a build for this Python or an older one, or else say where one belongs.

    One for a newer Python would load too, but would count references wrongly, and crash.
    """
    names = [compiled_name(minor=minor) for minor in range(sys.version_info.minor, 10, -1)]
    folders = [os.path.join(_FOLDER, name) for name in names]
    return next(filter(os.path.isdir, folders), folders[0])


COMPILED_FOLDER: Final = _compiled_folder()
_WANTS_PYTHON: Final = os.environ.get("ARENA_ENGINE") == "python"
# The form that this process uses.
FORM: Final[Form] = "compiled" if os.path.isdir(COMPILED_FOLDER) and not _WANTS_PYTHON else "python"
if FORM == "compiled":
    __path__.insert(0, COMPILED_FOLDER)
