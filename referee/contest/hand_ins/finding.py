"""Which files of a download are one hand-in, by the names that course systems give them."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import yaml

from referee.common.errors import InputError
from referee.common.limits import MB
from referee.contest.hand_ins.download import DownloadedFile
from referee.play.bundle.layout import inside

# Canvas puts a number after the name of a file that was handed in again.
_CANVAS = re.compile(
    r"(?P<name>[^/]*?)_(?P<late>late_)?(?P<id>\d+)_(?:(?P<number>\d+)_|(?=(?:text|link)\.html))"
    r"(?P<stem>[^/]+?)(?:-\d+)?(?P<rest>(?:\.\w+)?(?:/.*)?)",
    re.IGNORECASE,
)
# Its number belongs to the assignment, and says nothing of the student.
_MOODLE = re.compile(r"(?P<who>(?P<name>[^/]+)_\d+)_assignsubmission_[a-z]+_?/?(?P<rest>.+)")
_GRADESCOPE_INDEX = "submission_metadata.yml"
_MAX_INDEX_SIZE = 20 * MB
_MAX_DIGITS = 18


@dataclass
class HandIn:
    # Its first file or folder in the download.
    path: str
    # What the download says of its student.
    identifiers: Sequence[str] = ()
    name: str = ""
    canvas_id: str = ""
    late: bool = False
    # Canvas numbers all files in the order in which they came. This is its newest file's.
    number: int = 0
    # By the names that the student gave them.
    files: dict[str, DownloadedFile] = field(default_factory=dict)


def find_hand_ins(
    files: Mapping[str, DownloadedFile], is_user: Callable[[str], bool]
) -> list[HandIn]:
    files = _unwrapped(files, is_user)
    submitters = (
        _gradescope_submitters(files[_GRADESCOPE_INDEX]) if _GRADESCOPE_INDEX in files else {}
    )
    found: dict[str, HandIn] = {}
    for path, file in files.items():
        if path != _GRADESCOPE_INDEX:
            key, hand_in, own_name = _read_path(path, submitters)
            kept = found.setdefault(key, hand_in)
            kept.late |= hand_in.late
            kept.number = max(kept.number, hand_in.number)
            # Both of bot.py and bot-1.py may be the student's own names.
            kept.files[path if own_name in kept.files else own_name] = file
    return list(found.values())


def _read_path(path: str, submitters: Mapping[str, Mapping[str, str]]) -> tuple[str, HandIn, str]:
    """A key that one hand-in's files share, the hand-in, and the file's name within it."""
    top, _, below = path.partition("/")
    if person := submitters.get(top):
        identifiers = [str(person.get(key, "")) for key in (":sid", ":email")]
        return top, HandIn(top, identifiers, str(person.get(":name", ""))), below or top
    if moodle := _MOODLE.fullmatch(path):
        return moodle["who"], HandIn(top, name=moodle["name"]), moodle["rest"]
    if canvas := _CANVAS.fullmatch(path):
        hand_in = HandIn(
            top, name=canvas["name"], canvas_id=canvas["id"], late=bool(canvas["late"])
        )
        hand_in.number = int((canvas["number"] or "0")[:_MAX_DIGITS])
        return canvas["id"], hand_in, canvas["stem"] + canvas["rest"]
    label = top if below else posixpath.splitext(top)[0]
    return label, HandIn(top, [label], label), below or top


def _unwrapped(
    files: Mapping[str, DownloadedFile], is_user: Callable[[str], bool]
) -> Mapping[str, DownloadedFile]:
    """Without the folders that hold all of it, down to one that is a student's own."""
    while len(tops := {path.partition("/")[0] for path in files}) == 1 and tops != files.keys():
        key, hand_in, _ = _read_path(next(iter(files)), {})
        if key != hand_in.path or is_user(key):
            break
        files = inside(files, f"{hand_in.path}/")
    return files


def _gradescope_submitters(index: DownloadedFile) -> dict[str, Mapping[str, str]]:
    """The first of each submission's, by its folder."""
    if index.size > _MAX_INDEX_SIZE:
        raise InputError(f"{_GRADESCOPE_INDEX} is larger than {_MAX_INDEX_SIZE // MB} MB.")
    try:
        listed = yaml.load(index.read(), yaml.BaseLoader)
        return {folder: dict(each[":submitters"][0]) for folder, each in listed.items()}
    except (yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError, ValueError):
        raise InputError(f"{_GRADESCOPE_INDEX} is not as Gradescope writes it.") from None
