"""A wheel of the very code that is serving, so that authors need no package index to find it.

It suits any platform, since it leaves out the compiled engine. That is compiled at first use.
"""

import base64
import hashlib
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from referee.common.release import VERSION, wheel_name
from referee.play.bundle.bundle import File, zip_of
from referee.play.bundle.examples import bundled_files
from referee.play.sandbox.engine_builds import is_source

_RELEASE = f"arena99-{VERSION}"
WHEEL_NAME = wheel_name()
_PACKAGES = ("arena99", "arena_sdk", "referee")
_METADATA = ("METADATA", "entry_points.txt", "licenses/LICENSE")
_FOR_ANY_PLATFORM = (
    b"Wheel-Version: 1.0\nGenerator: arena99\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
)


@cache
def own_wheel() -> bytes:
    sources = {f"referee/bundled/{name}": path for name, path in bundled_files().items()}
    for package in filter(None, map(find_spec, _PACKAGES)):
        folder = Path(package.origin or "").parent
        for path in sorted(folder.rglob("*")):
            if path.is_file() and is_source(inside := path.relative_to(folder.parent)):
                sources[inside.as_posix()] = path
    files = {name: path.read_bytes() for name, path in sources.items()}
    for name in _METADATA:
        if text := distribution("arena99").read_text(name):
            files[f"{_RELEASE}.dist-info/{name}"] = text.encode()
    files[f"{_RELEASE}.dist-info/WHEEL"] = _FOR_ANY_PLATFORM
    record = f"{_RELEASE}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    return zip_of({name: File(data) for name, data in files.items()})


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
