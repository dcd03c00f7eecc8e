"""The files of a course system's download, which is a folder or a zip."""

import os
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from referee.common.errors import InputError, Rejected
from referee.play.bundle import layout
from referee.play.bundle.pack import BROKEN_ZIP, list_entries, read_entry


@dataclass(frozen=True)
class DownloadedFile:
    size: int
    # Its type and permissions, or 0 if they are not known.
    mode: int
    # Raises `Rejected` if it cannot be read.
    read: Callable[[], bytes]


@contextmanager
def open_download(path: Path) -> Iterator[dict[str, DownloadedFile]]:
    """List a download's files by path.

    Symbolic links are skipped, since one could lead to a file of the organiser's.
    """
    try:
        archive = None if path.is_dir() else zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is neither a folder nor a whole zip.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    with archive or nullcontext():
        files: dict[str, DownloadedFile] = {}
        for name, file in _in_zip(archive) if archive else _in_folder(path):
            if not stat.S_ISLNK(file.mode):
                files[name] = file
            if len(files) > layout.MAX_ENTRIES:
                raise InputError(f"{path} has more than {layout.MAX_ENTRIES:,} files.")
        yield dict(sorted(files.items()))


def _in_zip(archive: zipfile.ZipFile) -> Iterator[tuple[str, DownloadedFile]]:
    for name, info in list_entries(archive, layout.EXCLUDED).items():
        read = partial(_read, partial(read_entry, archive, info, info.file_size), name)
        yield name, DownloadedFile(info.file_size, info.external_attr >> 16, read)


def _in_folder(top: Path) -> Iterator[tuple[str, DownloadedFile]]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = set(subfolders) - layout.EXCLUDED
        for path in (Path(folder, name) for name in set(names) - layout.EXCLUDED):
            if stat.S_ISREG((status := path.lstat()).st_mode):
                relative = os.fsencode(path.relative_to(top)).decode(errors="replace")
                name = unicodedata.normalize("NFC", relative)
                read = partial(_read, path.read_bytes, name)
                yield name, DownloadedFile(status.st_size, status.st_mode, read)


def _read(read: Callable[[], bytes], name: str) -> bytes:
    try:
        return read()
    except BROKEN_ZIP as error:
        raise Rejected(f"Cannot read {name}: {str(error)[:200]}.") from None
