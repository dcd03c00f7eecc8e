"""Hatchling's build hook, which compiles the engine. If that fails, the wheel is plain Python."""

import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

_CORE = "arena_sdk/_engine/core"


class CompileEngine(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root, "sdk", _CORE)
        package = runpy.run_path(str(source / "__init__.py"), {"__path__": []})
        in_place, name = Path(package["COMPILED_FOLDER"]), package["compiled_name"]()
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            if not in_place.exists():
                self._compile(source, in_place)
        elif self._compile(source, built := Path(self._scratch.name, name)):
            build_data["force_include"][str(built)] = f"{_CORE}/{built.name}"
            # The manylinux and musllinux tags would promise more than a local build can.
            platform = next(tag for tag in platform_tags() if not tag.startswith(("many", "musl")))
            build_data |= {
                "pure_python": False,
                "tag": f"cp3{sys.version_info.minor}-abi3-{platform}",
            }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _compile(self, source: Path, destination: Path) -> bool:
        build = runpy.run_path(str(source / "build.py"))
        try:
            build["compile_for_this_python"](destination)
        except build["BuildFailed"] as failure:
            self.app.display_warning(f"The engine stays plain Python. {failure}")
        return destination.exists()
