"""Turning a tar into a zip, so that one set of rules and limits holds for both."""

import bz2
import gzip
import lzma
import posixpath
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable
from typing import IO, Any, cast

from referee.common.errors import Rejected, TooLarge
from referee.common.limits import KB, MB
from referee.play.bundle import layout

# By the first bytes of the file.
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_MARK_OFFSET = 257
_CHUNK = 64 * KB
_MAX_HEADER = 256 * KB
# These are copied to every member. `git archive` writes one.
_MAX_GLOBAL_HEADERS = 16


def is_tar(start: bytes) -> bool:
    """Say whether a file with these first 512 bytes is a tar, or may be a compressed one."""
    return start.startswith(tuple(_DECOMPRESSORS)) or start.startswith(b"ustar", _MARK_OFFSET)


def copy_tar(file: IO[bytes], start: bytes, target: zipfile.ZipFile, most_bytes: int) -> None:
    """Copy a tar's files into a zip. With all that is skipped, it may unpack to `most_bytes`."""
    decompress = next(
        (open_ for mark, open_ in _DECOMPRESSORS.items() if start.startswith(mark)), None
    )
    stream = _BoundedStream(decompress(file) if decompress else file, most_bytes)
    with tarfile.open(
        fileobj=cast(IO[bytes], stream), mode="r:", encoding="utf-8", errors="replace"
    ) as archive:
        names, size = set[str](), 0
        for count, member in enumerate(archive, start=1):
            size += member.size
            stream.require_within_limit(size)
            if count > layout.MAX_ENTRIES:
                raise TooLarge(f"The tar has more than {layout.MAX_ENTRIES:,} entries.")
            if member.size < 0 or len(archive.pax_headers) > _MAX_GLOBAL_HEADERS:
                raise tarfile.ReadError("a header makes no sense")
            member.pax_headers = {}
            if member.name in names and not member.isdir():
                raise Rejected(f"The tar has {member.name[:200]} twice.")
            names.add(member.name)
            _copy_member(archive, member, target)
    stream.require_proper_end()


def _copy_member(
    archive: tarfile.TarFile, member: tarfile.TarInfo, target: zipfile.ZipFile
) -> None:
    # A Mac keeps the attributes of bot.py in a file called ._bot.py.
    if member.isdir() or posixpath.basename(member.name).startswith("._"):
        return
    info = zipfile.ZipInfo(member.name)
    info.file_size = member.size
    # All that is no ordinary file is marked as a link, which is then refused or left out.
    kind = stat.S_IFREG if member.isreg() else stat.S_IFLNK
    info.external_attr = (kind | member.mode & 0o777) << 16
    is_wanted = member.isreg() and layout.EXCLUDED.isdisjoint(member.name.split("/"))
    with target.open(info, "w") as copy:
        if is_wanted:
            shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), copy, _CHUNK)


class _BoundedStream:
    """A tar's bytes, with the checks that `tarfile` leaves out.

    It would read a header of any size into memory, and take a damaged header for the tar's end.
    """

    def __init__(self, stream: IO[bytes], most_bytes: int) -> None:
        self._stream = stream
        self._most_bytes = most_bytes
        self._last_read = b""

    def tell(self) -> int:
        return self._stream.tell()

    def seek(self, position: int) -> int:
        self.require_within_limit(position)
        return self._stream.seek(position)

    def seekable(self) -> bool:
        return True

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MAX_HEADER:
            raise tarfile.ReadError("a header is too large")
        self._last_read = self._stream.read(size)
        self.require_within_limit(self.tell())
        return self._last_read

    def require_within_limit(self, size: int) -> None:
        if size > self._most_bytes:
            raise TooLarge(
                f"The tar unpacks to more than {self._most_bytes // MB:,} MB. "
                "Leave out what is not needed, such as .git and .venv."
            )

    def require_proper_end(self) -> None:
        if self._last_read != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it ends too early")
        # A compressed stream is checked against its checksum when its end is read.
        while self.read(_CHUNK):
            pass
