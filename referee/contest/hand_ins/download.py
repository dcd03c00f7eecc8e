"""The files of a course system's download, which is a folder, a zip or a tar."""

import os
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from referee.common.errors import InputError, Rejected
from referee.common.limits import MB
from referee.contest.course_systems.hand_in import DownloadedFile
from referee.play.bundle import layout
from referee.play.bundle.archives import list_entries, open_archive, read_entry

# A tar is unpacked into a temporary file.
MAX_TAR_SIZE = 20_000 * MB


@contextmanager
def open_download(path: Path) -> Iterator[dict[str, DownloadedFile]]:
    """List a download's files by path.

    Symbolic links are skipped, since one could lead to a file of the organiser's.
    """
    files: dict[str, DownloadedFile] = {}
    with ExitStack() as stack:
        try:
            if path.is_dir():
                listed = _in_folder(path)
            else:
                file = stack.enter_context(path.open("rb"))
                listed = _in_archive(stack.enter_context(open_archive(file, MAX_TAR_SIZE)))
            for name, downloaded in listed:
                if not stat.S_ISLNK(downloaded.mode):
                    files[name] = downloaded
                if len(files) > layout.MAX_ENTRIES:
                    raise InputError(f"{path} has more than {layout.MAX_ENTRIES:,} files.")
        except Rejected as error:
            raise InputError(f"Cannot read {path}. {error}") from None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        yield dict(sorted(files.items()))


def _in_archive(archive: zipfile.ZipFile) -> Iterator[tuple[str, DownloadedFile]]:
    for name, info in list_entries(archive, layout.EXCLUDED).items():
        read = partial(_read, partial(read_entry, archive, info, info.file_size), name)
        yield name, DownloadedFile(info.file_size, info.external_attr >> 16, read)


def _in_folder(top: Path) -> Iterator[tuple[str, DownloadedFile]]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = set(subfolders) - layout.EXCLUDED
        for path in (Path(folder, name) for name in set(names) - layout.EXCLUDED):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                relative = os.fsencode(path.relative_to(top)).decode(errors="replace")
                name = unicodedata.normalize("NFC", relative)
                read = partial(_read, path.read_bytes, name)
                yield name, DownloadedFile(status.st_size, status.st_mode, read)


def _read(read: Callable[[], bytes], name: str) -> bytes:
    try:
        return read()
    except OSError as error:
        raise Rejected(f"Cannot read {name}: {error.strerror}.") from None
