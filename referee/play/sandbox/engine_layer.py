"""The layer of a sandbox's image that has the compiled engine."""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from arena_sdk._engine import core
from arena_sdk._engine.core.build import BuildFailed
from referee.common.text import Notify
from referee.play.bundle.target import Target
from referee.play.sandbox.container import SDK_FOLDER
from referee.play.sandbox.engine_builds import EngineBuild, build_once, cross_compile, host_engine
from referee.play.sandbox.layers import (
    ScriptFailed,
    add_layer,
    files_in,
    image_tag,
    inspect_image,
    output_of,
)

_LOAD_IT = f"""
import sys
sys.path.insert(0, {SDK_FOLDER!r})
import arena_sdk
assert arena_sdk._engine.core.FORM == "compiled"
"""
# Debian keeps the real pyconfig.h in a folder for the processor.
_PRINT_HEADERS = """
import json, pathlib, sysconfig
own = pathlib.Path(sysconfig.get_path("include"))
folders = own, own.parent / (sysconfig.get_config_var("MULTIARCH") or "") / own.name
paths = [(folder, path) for folder in folders for path in folder.rglob("*.h")]
texts = {str(path.relative_to(folder)): path.read_text("utf-8") for folder, path in paths}
print(json.dumps(texts))
"""


def with_engine(image: str, target: Target, notify: Notify) -> tuple[str, EngineBuild]:
    """Add the compiled engine to an image that has the SDK. If that fails, give the image as it is.

    This machine's own binaries serve if the image can load them. Otherwise Zig compiles for it.
    """
    tag, on_host = image_tag("engine", image), host_engine(notify)

    def add(binaries: Path) -> None:
        folder = f"{SDK_FOLDER}/arena_sdk/_engine/core/{binaries.name}"
        add_layer(tag, image, lambda: files_in(binaries, folder), _LOAD_IT)

    def make() -> None:
        if on_host.form == "compiled" and sys.platform == "linux":
            with suppress(ScriptFailed):
                return add(Path(core.COMPILED_FOLDER))
        notify("Compiling the engine for the sandbox. This happens once.")
        try:
            headers = json.loads(output_of(image, _PRINT_HEADERS))
            with tempfile.TemporaryDirectory() as scratch:
                return add(cross_compile(target, headers, Path(scratch)))
        except ScriptFailed as failure:
            raise BuildFailed(str(failure)) from None

    engine = build_once(tag.replace(":", "-"), lambda: bool(inspect_image(tag)), make, notify)
    return tag if engine.form == "compiled" else image, engine
