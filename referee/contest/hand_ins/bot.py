"""The bot among the files of a hand-in."""

import hashlib
import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from contextlib import suppress

from referee.common.errors import Rejected, TooLarge
from referee.common.limits import MB, Limits
from referee.contest.course_systems.hand_in import HandIn
from referee.play.bundle.archives import is_archive
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.manifest import DEFAULT_ENTRY, MANIFEST
from referee.play.bundle.pack import largest_archive, read_archive
from referee.play.bundle.source_code import find_starts
from referee.play.languages.known import SOURCE_SUFFIXES, language_of

# As a browser names a file that is saved a second time.
_COPY_OF_ENTRY = re.compile(r"(^|/)bot ?\(\d+\)\.py$", re.IGNORECASE)
# Beside source code, such a file is its data.
_COMPRESSED_DATA = re.compile(r"(?!.*\.tar\b).*\.(gz|bz2|xz|zst)", re.IGNORECASE)


def digest_of(hand_in: HandIn, limits: Limits) -> str:
    """Hash a hand-in, alike in every download. A file too large or broken counts by its size."""
    total = hashlib.sha256(b"late" if hand_in.marked_late else b"")
    for path, file in sorted(hand_in.files.items()):
        total.update(f"\0{path}\0{file.size}\0".encode())
        with suppress(Rejected):
            total.update(file.read() if file.size <= largest_archive(limits) else b"")
    return total.hexdigest()


def bot_in(hand_in: HandIn, limits: Limits) -> Bundle:
    """Find a hand-in's bot, or raise `Rejected`. It has a name only if its bot.toml gives one."""
    if not hand_in.files:
        raise Rejected("It has no files.")
    if (size := sum(file.size for file in hand_in.files.values())) > largest_archive(limits):
        most = limits.submission_size // MB
        raise TooLarge(f"Its files have {size // MB:,} MB, and a bot may have {most} MB.")
    names = [posixpath.basename(path).lower() for path in hand_in.files]
    sources = [path for path in hand_in.files if path.lower().endswith(SOURCE_SUFFIXES)]
    scripts = [path for path in sources if path.lower().endswith(".py")]
    renamed = {}
    if DEFAULT_ENTRY not in names and MANIFEST not in names:
        archives = {
            path: file.read()
            for path, file in hand_in.files.items()
            if is_archive(path) and not (sources and _COMPRESSED_DATA.fullmatch(path))
        }
        is_source = _is_in_another_language(hand_in, sources)
        if archives and (packed := _only_bot(archives, limits, must_have_one=not is_source)):
            return packed
        entries = list(filter(_COPY_OF_ENTRY.search, scripts)) or scripts
        if len(entries) == 1 and not is_source:
            renamed[entries[0]] = posixpath.join(posixpath.dirname(entries[0]), DEFAULT_ENTRY)
    return read_archive(_zip_of(hand_in, renamed), "", limits)


def _is_in_another_language(hand_in: HandIn, sources: list[str]) -> bool:
    """Say whether the loose files are such a bot. Then a Python script or an archive is not."""
    if not any(map(language_of, sources)):
        return False
    return bool(find_starts({path: hand_in.files[path].read() for path in sources}))


def _only_bot(
    archives: Mapping[str, bytes], limits: Limits, *, must_have_one: bool
) -> Bundle | None:
    """Beside the bot there may be an archive of something else, such as a report."""
    bots, refusals = dict[str, Bundle](), list[Rejected]()
    for path, data in archives.items():
        try:
            bots[path] = read_archive(data, "", limits)
        except Rejected as refusal:
            refusals.append(refusal)
        # Beside a Python bot, an archive with some source in it may be a report, with its scripts.
        bots = {path: each for path, each in bots.items() if not each.manifest.language} or bots
        if len({bundle.digest for bundle in bots.values()}) > 1:
            raise Rejected(f"There is more than one bot, in {' and in '.join(bots)}.")
    if must_have_one and not bots:
        raise refusals[0]
    return next(iter(bots.values()), None)


def _zip_of(hand_in: HandIn, renamed: Mapping[str, str]) -> bytes:
    """So that loose files are read by the same rules as an upload."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, file in hand_in.files.items():
            info = zipfile.ZipInfo(renamed.get(path, path))
            # With no mode, it has only the archive flag of Windows.
            info.external_attr = file.mode << 16 or 0x20
            archive.writestr(info, file.read())
    return buffer.getvalue()
