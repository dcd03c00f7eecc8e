"""Read a bot from a folder, a .py file or a zip, and refuse what is unsafe or too big."""

import io
import itertools
import lzma
import os
import posixpath
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.bundle import ignore
from referee.bundle.bundle import Bundle, File
from referee.bundle.ignore import IGNORE_FILE, IgnoreRules
from referee.errors import InputError, Rejected, TooLarge
from referee.limits import KB, MAX_LIMITS, MB, Limits

_MAX_PATH_BYTES = 900
_MAX_ZIP_ENTRIES = 100_000
_MAX_ZIP_NAME_CHARACTERS = 5_000_000
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_EXCLUDED = {
    ".git", ".hg", ".venv", "venv", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db", ".env",
    ".idea", ".vscode", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints",
}  # fmt: skip
_BROKEN_ZIP = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, NotImplementedError,
    OSError, OverflowError, ValueError,
)  # fmt: skip


def largest_zip(limits: Limits) -> int:
    """No zip of a bot within the limits is larger, even if nothing in it compresses."""
    return limits.submission_size + limits.submission_files * 2 * KB + MB


def pack(path: Path, limits: Limits) -> Bundle:
    try:
        if path.is_dir():
            folder = path.resolve()
            return Bundle(_read_folder(folder, limits), folder.name, folder)
        if not path.exists():
            raise InputError(f"There is no folder or file {path}. To start one: arena new {path}")
        if path.is_file() and path.suffix.lower() == ".zip":
            check_zip_size(path.stat().st_size, limits)
            return read_zip(path.read_bytes(), path.stem, limits)
        if path.is_file() and path.suffix.lower() == ".py":
            _SizeLimit(limits).spend(path.name, path.stat().st_size)
            file = path.resolve()
            name = file.parent.name if path.stem == "bot" else path.stem
            return Bundle({"bot.py": File(file.read_bytes())}, name, file)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    raise InputError(f"{path} is not a bot. Give a folder, a .py file or a .zip.")


def read_zip(data: bytes, name: str, limits: Limits) -> Bundle:
    with _open_zip(data, limits) as archive:
        return Bundle(_read_entries(archive, _wanted_entries(archive), limits), name)


def read_stored_zip(data: bytes, name: str) -> Bundle:
    """One that the arena made of a bot that it accepted. Nothing more is left out of it."""
    with _open_zip(data, MAX_LIMITS) as archive:
        return Bundle(_read_entries(archive, _list_entries(archive), MAX_LIMITS), name)


@contextmanager
def _open_zip(data: bytes, limits: Limits) -> Iterator[zipfile.ZipFile]:
    check_zip_size(len(data), limits)
    # Listing costs far more memory than the entries take in the file, so count them first.
    if data.count(b"PK\x01\x02") > _MAX_ZIP_ENTRIES:
        raise TooLarge(f"The zip has more than {_MAX_ZIP_ENTRIES:,} entries.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except _BROKEN_ZIP as error:
        raise Rejected(f"The zip is broken: {str(error)[:200]}. Make it again.") from None


class _SizeLimit:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._files = self._bytes = 0

    def spend(self, path: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        advice = f"(reached at {path}). List what the bot does not need in {IGNORE_FILE}."
        if self._files > self._limits.submission_files:
            raise TooLarge(f"A bot may have {self._limits.submission_files:,} files {advice}")
        if self._bytes > self._limits.submission_size:
            most = self._limits.submission_size // MB
            raise TooLarge(f"A bot may have {most} MB unpacked {advice}")


def check_zip_size(size: int, limits: Limits) -> None:
    if size > largest_zip(limits):
        most = limits.submission_size // MB
        raise TooLarge(f"The zip has {size // MB:,} MB, and a bot may have {most} MB unpacked.")


def _safe_path(name: str) -> str:
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or name[0] in "/\\" or ".." in parts or parts[0][1:2] == ":":
        raise Rejected(f"The path {name[:200]!r} leaves the bot's folder.")
    path = unicodedata.normalize("NFC", "/".join(parts))
    if _NOT_TEXT.search(path):
        raise Rejected(f"The path {name[:200]!r} has a character that is not text.")
    sizes = [len(part.encode()) for part in path.split("/")]
    if max(sizes) > 255 or sum(sizes) + len(sizes) > _MAX_PATH_BYTES:
        raise Rejected(f"The path {name[:100]!r}… is too long.")
    return path


def _read_folder(folder: Path, limits: Limits) -> dict[str, File]:
    rules = folder / IGNORE_FILE
    ignored = IgnoreRules(rules.read_bytes() if rules.is_file() else b"")
    budget = _SizeLimit(limits)
    found = {}
    for path, source in _walk(folder, folder, ignored):
        budget.spend(path, source.stat().st_size)
        found[path] = source
    return {
        path: File(source.read_bytes(), bool(source.stat().st_mode & stat.S_IXUSR))
        for path, source in found.items()
    }


def _walk(root: Path, folder: Path, ignored: IgnoreRules) -> Iterator[tuple[str, Path]]:
    for source in sorted(folder.iterdir()):
        path = unicodedata.normalize("NFC", source.relative_to(root).as_posix())
        if source.name in _EXCLUDED or ignored.excludes(path, source.is_dir()):
            continue
        if source.is_symlink():
            target = Path(os.path.realpath(source))
            if not target.is_relative_to(root):
                raise Rejected(f"{path} is a link that leaves the bot's folder. Copy the file in.")
            if not target.is_file():
                raise Rejected(f"{path} is a link to something that is not a file.")
        if source.is_dir():
            if not (source / "pyvenv.cfg").exists():
                yield from _walk(root, source, ignored)
        elif source.is_file():
            yield _safe_path(path), source
        else:
            raise Rejected(f"{path} is not an ordinary file.")


def _wanted_entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    if sum(map(len, archive.namelist())) > _MAX_ZIP_NAME_CHARACTERS:
        raise TooLarge(f"The zip's paths have over {_MAX_ZIP_NAME_CHARACTERS:,} characters in all.")
    entries = _list_entries(archive)
    rules = entries.get(IGNORE_FILE)
    ignored = IgnoreRules(_read_entry(archive, rules, ignore.MAX_BYTES + 1) if rules else b"")
    return {path: info for path, info in entries.items() if not ignored.excludes(path)}


def _read_entries(
    archive: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo], limits: Limits
) -> dict[str, File]:
    budget = _SizeLimit(limits)
    for path, info in entries.items():
        budget.spend(path, info.file_size)
        if stat.S_ISLNK(info.external_attr >> 16):
            raise Rejected(f"{path} is a link, which could leave the bot's folder.")
    # In this order, a file comes just before whatever is inside a folder of its name.
    for path, after in itertools.pairwise(sorted(entries, key=lambda path: path.split("/"))):
        if after.startswith(f"{path}/"):
            raise Rejected(f"The zip has {path} both as a file and as a folder.")
    return {
        path: File(_read_entry(archive, info, info.file_size), bool(info.external_attr >> 22 & 1))
        for path, info in entries.items()
    }


def _list_entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    entries: dict[str, zipfile.ZipInfo] = {}
    for info in archive.infolist():
        name = info.filename
        if name.endswith(("/", "\\")):
            continue
        if not info.flag_bits & 0x800:
            # macOS and Linux write UTF-8 names without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        path = _safe_path(name)
        if path in entries:
            raise Rejected(f"The zip has {path} twice.")
        if _EXCLUDED.isdisjoint(path.split("/")):
            entries[path] = info
    # Look inside any enclosing folders.
    enclosing = posixpath.commonpath([posixpath.dirname(path) for path in entries] or [""])
    return {path[len(enclosing) :].removeprefix("/"): info for path, info in entries.items()}


def _read_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, most: int) -> bytes:
    if info.flag_bits & 1:
        raise Rejected("The zip has a password. Make it again without one.")
    # Only these two methods can be decompressed in bounded memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Rejected("The zip uses an unusual compression. Make it again with Deflate.")
    with archive.open(info) as file:
        return file.read(most)
