"""A bot's files, held in memory and addressed by their content."""

from __future__ import annotations

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from referee.bundle.manifest import Manifest, read_manifest
from referee.bundle.requirements import read_requirements


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.executable else 0o644


class Bundle:
    """A bot's validated files. The constructor raises `Rejected` if they are not a bot.

    `origin` is the folder or .py file that they came from, if it can be run where it is.
    """

    def __init__(self, files: Mapping[str, File], name: str, origin: Path | None = None) -> None:
        self.files = dict(sorted(files.items()))
        self.origin = origin
        self.manifest: Manifest = read_manifest(
            self._special("bot.toml"), {path: file.executable for path, file in self.files.items()}
        )
        self.requirements = read_requirements(self._special("requirements.txt"))
        self.name = self.manifest.name or name

    @cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for path, file in self.files.items():
            total.update(f"{path}\0{file.mode:o}\0{len(file.data)}\0".encode())
            total.update(file.data)
        return total.hexdigest()

    def to_zip(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, file in self.files.items():
                info = zipfile.ZipInfo(path)
                info.external_attr = (0o100000 | file.mode) << 16
                archive.writestr(info, file.data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    def unpack(self, folder: Path) -> None:
        for path, file in self.files.items():
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.data)
            target.chmod(file.mode)

    def _special(self, name: str) -> bytes:
        """A file that the arena reads itself, in whatever letter case it was saved."""
        found = [file for path, file in self.files.items() if path.lower() == name]
        return found[-1].data if found else b""
