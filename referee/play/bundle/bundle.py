"""A bot's files, held in memory and addressed by their content."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from referee.common.text import some_names
from referee.play.bundle.dependencies import Dependencies, read_dependencies
from referee.play.bundle.manifest import Manifest, read_manifest
from referee.play.bundle.source_code import collect_sources, project_warnings
from referee.play.bundle.windows_paths import backslash_warnings
from referee.play.languages.language import Sources

_LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.executable else 0o644


class Bundle:
    """A bot's validated files. The constructor raises `Rejected` if they are not a bot.

    `origin` is the folder or source file that they came from, if it can be run where it is.
    `found_in` is where they were, if that was not the top of what the author gave.
    """

    def __init__(
        self, files: Mapping[str, File], name: str, origin: Path | None = None, found_in: str = ""
    ) -> None:
        self.files = dict(sorted(files.items()))
        self.origin = origin
        self.found_in = found_in
        contents = {path: file.data for path, file in self.files.items()}
        self.manifest: Manifest = read_manifest(contents)
        # Beside source in another language, a list of packages is for some script of the author's.
        self.dependencies: Dependencies = read_dependencies(
            {} if self.manifest.language else contents
        )
        self.name = self.manifest.name or name
        program = self.manifest.program
        if program and not self.files[program].executable:
            # It is run from a copy, so that the author's own file is left as it is.
            self.files[program], self.origin = File(contents[program], executable=True), None

    @property
    def warnings(self) -> list[str]:
        """The warnings that the bot's author should see, whether the bot plays or not."""
        pointers = [path for path, file in self.files.items() if file.data.startswith(_LFS_POINTER)]
        warnings = [
            f"{path} is a Git LFS pointer, and not the file itself. "
            "Run `git lfs pull` in a clone, and submit that folder."
            for path in pointers[:3]
        ]
        if others := self.manifest.other_starts:
            warnings.append(
                f"It starts from {self.manifest.entry}, and not from {some_names(others, 5)}. "
                'To choose for yourself, write entry = "FILE" in bot.toml.'
            )
        if self.manifest.language:
            return [*warnings, *project_warnings(self.files)]
        paths = backslash_warnings({path: file.data for path, file in self.files.items()})
        return [*warnings, *islice(paths, 3), *self.dependencies.warnings]

    @cached_property
    def sources(self) -> Sources:
        """What it is built from. Only a bot whose manifest has a language has that."""
        assert self.manifest.language
        contents = {path: file.data for path, file in self.files.items()}
        return collect_sources(self.manifest.language, self.manifest.entry, contents)

    @cached_property
    def files_to_run(self) -> dict[str, File]:
        """Its files. Source that is run with no build is in UTF-8 here, however it was saved."""
        if not self.manifest.language or self.manifest.language.build:
            return self.files
        tidied = self.sources.files
        return {path: File(tidied[path], file.executable) for path, file in self.files.items()}

    @cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for path, file in self.files.items():
            total.update(f"{path}\0{file.mode:o}\0{len(file.data)}\0".encode())
            total.update(file.data)
        return total.hexdigest()

    def to_zip(self) -> bytes:
        return zip_of(self.files)


def zip_of(files: Mapping[str, File]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, file in files.items():
            info = zipfile.ZipInfo(path)
            info.external_attr = (0o100000 | file.mode) << 16
            archive.writestr(info, file.data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(files: Mapping[str, File], folder: Path) -> None:
    for path, file in files.items():
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(file.data)
        target.chmod(file.mode)
