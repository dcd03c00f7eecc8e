"""Opening a zip or a tar, and listing its files. Its kind is told by its bytes, not its name."""

import lzma
import re
import struct
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from referee.common.errors import Rejected
from referee.play.bundle.tars import copy_tar, is_tar

# How the name of an archive may end, also of one that can only be refused.
_SUFFIX = re.compile(r"\.(zip|7z|rar|t[gx]z|tbz2?|tar([-.]\w+)*|gz|bz2|xz|zst)$", re.IGNORECASE)
# By the first bytes of the file.
_UNREADABLE = {
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
}
_MAX_PATH_BYTES = 900
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BROKEN = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error, EOFError,
    NotImplementedError, OSError, OverflowError, RecursionError, ValueError,
)  # fmt: skip


def is_archive(filename: str) -> bool:
    return bool(_SUFFIX.search(filename[-100:]))


def archive_stem(filename: str) -> str:
    """Give a file's name without its ending, which for mybot.tar.gz is mybot."""
    ending = _SUFFIX.search(filename[-100:])
    return filename.removesuffix(ending[0]) if ending else filename.rsplit(".", 1)[0]


@contextmanager
def open_archive(file: IO[bytes], most_tar_bytes: int) -> Iterator[zipfile.ZipFile]:
    """Open a zip, or a tar as if it were one. Anything else raises `Rejected`."""
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    for mark, what in _UNREADABLE.items():
        if start.startswith(mark):
            raise Rejected(
                f"This is {what}, and only a zip or a tar can be read. "
                "Unpack it, and make a zip of its files."
            )
    kind = "tar" if is_tar(start) else "zip"
    with ExitStack() as stack:
        with _refusing_broken(kind):
            if kind == "tar":
                copy = stack.enter_context(tempfile.TemporaryFile())
                with zipfile.ZipFile(copy, "w") as target:
                    copy_tar(file, start, target, most_tar_bytes)
                file = copy
            archive = stack.enter_context(zipfile.ZipFile(file))
        yield archive


@contextmanager
def _refusing_broken(kind: str = "zip") -> Iterator[None]:
    try:
        yield
    except _BROKEN as error:
        raise Rejected(f"The {kind} is broken: {str(error)[:200]}. Make it again.") from None


def list_entries(archive: zipfile.ZipFile, excluded: frozenset[str]) -> dict[str, zipfile.ZipInfo]:
    entries: dict[str, zipfile.ZipInfo] = {}
    for info in archive.infolist():
        name = info.filename
        if name.endswith(("/", "\\")) or excluded.intersection(re.split(r"[/\\]", name)):
            continue
        if not info.flag_bits & 0x800:
            # macOS and Linux write UTF-8 names without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        path = safe_path(name)
        if path in entries:
            raise Rejected(f"The archive has {path} twice.")
        entries[path] = info
    return entries


def read_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, most: int) -> bytes:
    if info.flag_bits & 1:
        raise Rejected("The zip has a password. Make it again without one.")
    # Only these two methods can be decompressed in bounded memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Rejected("The zip uses an unusual compression. Make it again with Deflate.")
    with _refusing_broken(), archive.open(info) as file:
        return file.read(most)


def safe_path(name: str) -> str:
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
