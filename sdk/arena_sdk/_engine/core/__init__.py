"""The part of the engine that Cython compiles. Each `.pxd` file gives the C types of a `.py` file.

The compiled modules are in a folder that is named after their source, so a stale build is never
loaded. Without that folder, or with ARENA_ENGINE=python, the same files run as plain Python.
"""

import os
import sys
import zlib
from typing import Final, Literal, TypeAlias

Form: TypeAlias = Literal["compiled", "python"]

FORM_VARIABLE: Final = "ARENA_ENGINE"
_FOLDER: Final = os.path.dirname(__file__)


def compiled_name(platform: str) -> str:
    """Name the folder of compiled modules, for a platform as `sys.platform` gives it."""
    checksum = 0
    for types in sorted(name for name in os.listdir(_FOLDER) if name.endswith(".pxd")):
        for name in (types, types.replace(".pxd", ".py")):
            with open(os.path.join(_FOLDER, name), "rb") as file:
                checksum = zlib.crc32(file.read(), checksum)
    return f"compiled-{platform}-{checksum:08x}"


def wants_python() -> bool:
    return os.environ.get(FORM_VARIABLE) == "python"


COMPILED_FOLDER: Final = os.path.join(_FOLDER, compiled_name(sys.platform))
# The form that this process uses.
FORM: Final[Form] = (
    "compiled" if os.path.isdir(COMPILED_FOLDER) and not wants_python() else "python"
)
if FORM == "compiled":
    __path__.insert(0, COMPILED_FOLDER)
