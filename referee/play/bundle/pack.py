"""Read a bot from a folder, a source file or an archive, and refuse what is unsafe or too big."""

import io
import itertools
import os
import stat
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from referee.common.errors import InputError, Rejected, Remedy, TooLarge
from referee.common.limits import KB, MAX_LIMITS, MB, Limits
from referee.play.bundle import ignore, layout
from referee.play.bundle.archives import (
    archive_stem,
    is_archive,
    list_entries,
    open_archive,
    read_entry,
    safe_path,
)
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.ignore import IGNORE_FILE, IgnoreRules
from referee.play.bundle.manifest import DEFAULT_ENTRY, NOTEBOOK_ADVICE
from referee.play.languages.known import USUAL_SUFFIXES, language_of

_MAX_NAME_CHARACTERS = 5_000_000
# A tar has to be unpacked to be listed, with its .git and all else that the bot leaves out.
TAR_SIZE_FACTOR = 4
_IGNORE_ADVICE = f"List what the bot does not need in {IGNORE_FILE}."
_PROGRAM_STARTS = (b"#!", b"\x7fELF")


def largest_archive(limits: Limits) -> int:
    """Give the most bytes that an archive of a bot within the limits can have, uncompressed."""
    return limits.submission_size + limits.submission_files * 2 * KB + MB


def pack(path: Path, limits: Limits) -> Bundle:
    try:
        if path.is_dir():
            return _read_folder(path.resolve(), limits)
        if not path.exists():
            raise InputError(f"There is no folder or file {path}.", Remedy.NEW_BOT, path=str(path))
        if path.is_file() and is_archive(path.name):
            check_archive_size(path.stat().st_size, limits)
            return read_archive(path.read_bytes(), archive_stem(path.name), limits)
        if path.is_file() and _name_in_bundle(path.name):
            _SizeLimit(limits).spend(path.name, path.stat().st_size)
            file = path.resolve()
            own_name = _name_in_bundle(file.name) or DEFAULT_ENTRY
            name = file.parent.name if path.stem.lower() == "bot" else path.stem
            return Bundle({own_name: File(file.read_bytes())}, name, file)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    raise _not_a_bot(str(path), "a folder, a zip, a tar")


def read_file(filename: str, data: bytes, name: str, limits: Limits) -> Bundle:
    """Read a bot from a source file or an archive that is already in memory."""
    if is_archive(filename):
        return read_archive(data, name, limits)
    if own_name := _name_in_bundle(filename):
        _SizeLimit(limits).spend(filename[:200], len(data))
        return Bundle({own_name: File(data)}, name)
    raise _not_a_bot(filename[:200], "a zip, a tar")


def _name_in_bundle(filename: str) -> str | None:
    """Name the one file of a bot, unless it is no source file. A compiler's errors show that."""
    if language_of(filename):
        return safe_path(filename.replace("\\", "/").rpartition("/")[2])
    return DEFAULT_ENTRY if filename.lower().endswith(".py") else None


def _not_a_bot(filename: str, wanted: str) -> InputError:
    if filename.lower().endswith(".ipynb"):
        return InputError(NOTEBOOK_ADVICE)
    endings = ", ".join([".py", *USUAL_SUFFIXES])
    return InputError(f"{filename} is not a bot. Give {wanted} or a source file: {endings}.")


def read_archive(data: bytes, name: str, limits: Limits) -> Bundle:
    with open_bot_archive(data, limits) as archive:
        folder, entries = _wanted_entries(archive)
        return Bundle(_read_entries(archive, entries, limits), name, found_in=folder)


def read_stored_zip(data: bytes, name: str) -> Bundle:
    """Read a bot from the zip that the arena made on accepting it, leaving nothing more out."""
    with open_bot_archive(data, MAX_LIMITS) as archive:
        return Bundle(_read_entries(archive, list_entries(archive, frozenset()), MAX_LIMITS), name)


@contextmanager
def open_bot_archive(data: bytes, limits: Limits) -> Iterator[zipfile.ZipFile]:
    check_archive_size(len(data), limits)
    # Listing costs far more memory than the entries take in the file, so count them first.
    if data.count(b"PK\x01\x02") > layout.MAX_ENTRIES:
        raise TooLarge(f"The zip has more than {layout.MAX_ENTRIES:,} entries.")
    with open_archive(io.BytesIO(data), TAR_SIZE_FACTOR * largest_archive(limits)) as archive:
        yield archive


class _SizeLimit:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._files = self._bytes = 0

    def spend(self, path: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        advice = f"(reached at {path}). {_IGNORE_ADVICE}"
        if self._files > self._limits.submission_files:
            raise TooLarge(f"A bot may have {self._limits.submission_files:,} files {advice}")
        if self._bytes > self._limits.submission_size:
            most = self._limits.submission_size // MB
            raise TooLarge(f"A bot may have {most} MB unpacked {advice}")


def check_archive_size(size: int, limits: Limits) -> None:
    if size > largest_archive(limits):
        most = limits.submission_size // MB
        raise TooLarge(f"The archive has {size // MB:,} MB, and a bot may have {most} MB unpacked.")


def _read_folder(top: Path, limits: Limits) -> Bundle:
    def read_rules(path: Path) -> bytes:
        return path.read_bytes() if path.is_file() else b""

    walk = _walk(top, top, IgnoreRules(read_rules(top / IGNORE_FILE)))
    listed = dict(itertools.islice(walk, layout.MAX_ENTRIES + 1))
    if len(listed) > layout.MAX_ENTRIES:
        raise TooLarge(f"The folder has more than {layout.MAX_ENTRIES:,} files. {_IGNORE_ADVICE}")
    folder, entries = layout.find_bot(listed, read_rules)
    budget = _SizeLimit(limits)
    for path, source in entries.items():
        _check_ordinary(path, source, top)
        budget.spend(path, source.stat().st_size)
    files = {
        safe_path(path): File(source.read_bytes(), bool(source.stat().st_mode & stat.S_IXUSR))
        for path, source in entries.items()
    }
    return Bundle(files, top.name, top / folder, folder)


def _walk(top: Path, folder: Path, ignored: IgnoreRules) -> Iterator[tuple[str, Path]]:
    for source in sorted(folder.iterdir()):
        path = unicodedata.normalize("NFC", source.relative_to(top).as_posix())
        if source.name in layout.EXCLUDED or ignored.excludes(path, source.is_dir()):
            continue
        if source.is_symlink() or not source.is_dir():
            yield path, source
        elif not any((source / marker).exists() for marker in layout.ENVIRONMENT_MARKERS):
            yield from _walk(top, source, ignored)


def _check_ordinary(path: str, source: Path, top: Path) -> None:
    if not Path(os.path.realpath(source)).is_relative_to(top):
        raise Rejected(f"{path} is a link that leaves the bot's folder. Copy the file in.")
    if not source.is_file():
        kind = "a link to something that is not a" if source.is_symlink() else "not an ordinary"
        raise Rejected(f"{path} is {kind} file.")


def _wanted_entries(archive: zipfile.ZipFile) -> tuple[str, dict[str, zipfile.ZipInfo]]:
    def read_rules(info: zipfile.ZipInfo) -> bytes:
        return read_entry(archive, info, ignore.MAX_BYTES + 1)

    if sum(map(len, archive.namelist())) > _MAX_NAME_CHARACTERS:
        raise TooLarge(f"The archive's paths have over {_MAX_NAME_CHARACTERS:,} characters in all.")
    entries = list_entries(archive, layout.EXCLUDED)
    entries = layout.without_environments(layout.inside(entries, layout.enclosing_folder(entries)))
    return layout.find_bot(layout.without_ignored(entries, read_rules), read_rules)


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
            raise Rejected(f"The archive has {path} both as a file and as a folder.")
    return {path: _read_file(archive, info) for path, info in entries.items()}


def _read_file(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    """A zip that was made on Windows has no modes, so its programs are known by their start."""
    data, mode = read_entry(archive, info, info.file_size), info.external_attr >> 16
    return File(data, bool(mode & stat.S_IXUSR) if mode else data.startswith(_PROGRAM_STARTS))
