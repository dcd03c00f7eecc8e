"""The mark on a user's code that the arena writes out. A marked bot runs only in Docker."""

from collections.abc import Mapping
from pathlib import Path

from referee.common.limits import MAX_LIMITS
from referee.play.bundle.archives import is_archive
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.layout import USER_MARK
from referee.play.bundle.pack import open_bot_archive

_TEXT = (
    b"A user sent this bot to an arena. While this file is here, arena runs it only in Docker.\n"
)


def marked(files: Mapping[str, File]) -> dict[str, File]:
    """Add the user mark to a bot's files, in place of anything of theirs that has its name."""
    own = {path: file for path, file in files.items() if path.partition("/")[0] != USER_MARK}
    return own | {USER_MARK: File(_TEXT)}


def is_marked(path: Path, bundle: Bundle) -> bool:
    """Say whether the bot that was read from this folder, file or archive is in a marked folder."""
    if path.is_file() and is_archive(path.name):
        with open_bot_archive(path.read_bytes(), MAX_LIMITS) as archive:
            if any(name.rpartition("/")[2] == USER_MARK for name in archive.namelist()):
                return True
    place = (path / bundle.found_in if path.is_dir() else path).resolve()
    return any((folder / USER_MARK).exists() for folder in (place, *place.parents))
