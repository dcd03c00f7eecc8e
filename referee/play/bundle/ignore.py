""".arenaignore, read as git reads .gitignore, and matched in time linear in the path's length.

Regular expressions backtrack, and an upload chooses both the patterns and the paths. So all the
patterns run at once as one automaton (the Shift-And algorithm), whose states are the bits of an
integer. Each pattern has a bit for each of its tokens, and a last one that means a match.
"""

import itertools
import operator
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from referee.common.limits import KB
from referee.play.bundle.settings_files import read_text

IGNORE_FILE = ".arenaignore"
MAX_BYTES = 8 * KB
_ANY_FOLDERS = "**/"
_TOKEN = re.compile(r"\*+|\[[!^]?+\]?+(?:\\.|[^\]\\])*+\]|\\.|.")
_RANGE = re.compile(r"\\?(.)(?:-\\?(.))?")
_MANY_STARS = re.compile(r"\*\*+")


class IgnoreRules:
    def __init__(self, data: bytes = b"") -> None:
        text = read_text(IGNORE_FILE, data, MAX_BYTES)
        self._next_bit = 1
        self._starts = self._stars = self._any_folders = self._slashes = 0
        # The last bits: of all patterns, of those that also match files, and of those with a "!".
        self._folder_ends = self._file_ends = self._negated = 0
        # By code point: the tokens that begin or cease to match there.
        self._changes: defaultdict[int, int] = defaultdict(int, {0: 0})
        for line in unicodedata.normalize("NFC", text).split("\n"):
            if (pattern := line.strip()) and not pattern.startswith("#"):
                self._add(pattern)
        self._bounds = sorted(self._changes)
        self._masks = list(
            itertools.accumulate((self._changes[bound] for bound in self._bounds), operator.xor)
        )

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        """Say whether a path is ignored.

        The last pattern that matches decides, but nothing in an excluded folder comes back.
        """
        states, names = self._starts, path.split("/")
        for depth, name in enumerate(names if states else (), start=1):
            states = self._read(states | (states & self._any_folders) << 1, name)
            is_file = depth == len(names) and not is_folder
            matched = states & (self._file_ends if is_file else self._folder_ends)
            if matched and not self._negated >> matched.bit_length() - 1 & 1:
                return True
            states = (states & self._slashes) << 1 | states & self._any_folders
        return False

    def _read(self, states: int, name: str) -> int:
        stars, loops = self._stars, self._stars | self._any_folders
        states |= (states & stars) << 1
        for character in name:
            mask = self._masks[bisect_right(self._bounds, ord(character)) - 1]
            states = (states & mask) << 1 | states & loops
            states |= (states & stars) << 1
        return states

    def _add(self, pattern: str) -> None:
        self._starts |= self._next_bit
        for token in _tokens(pattern.removeprefix("!").removesuffix("/")):
            bit, self._next_bit = self._next_bit, self._next_bit << 1
            if token == _ANY_FOLDERS:
                self._any_folders |= bit
            elif token == "/":
                self._slashes |= bit
            elif token[0] == "*":
                self._stars |= bit
            else:
                for bound in _bounds(token):
                    self._changes[bound] ^= bit
        end, self._next_bit = self._next_bit, self._next_bit << 1
        self._folder_ends |= end
        self._file_ends |= 0 if pattern.endswith("/") else end
        self._negated |= end if pattern.startswith("!") else 0


def _tokens(pattern: str) -> Iterator[str]:
    """A pattern with no slash matches at any depth."""
    *folders, name = pattern.removeprefix("/").split("/") if "/" in pattern else ("**", pattern)
    was_any = False
    for folder in folders:
        if not (is_any := bool(_MANY_STARS.fullmatch(folder))):
            yield from (*_TOKEN.findall(folder), "/")
        elif not was_any:
            yield _ANY_FOLDERS
        was_any = is_any
    if _MANY_STARS.fullmatch(name) and not was_any:
        yield _ANY_FOLDERS
    yield from _TOKEN.findall(name)


def _bounds(token: str) -> Iterator[int]:
    """The code points at which the token begins and ceases to match, in any order."""
    if token == "?":
        yield 0
    elif token[0] != "[" or token == "[":
        yield from (ord(token[-1]), ord(token[-1]) + 1)
    else:
        if is_negated := token[1] in "!^":
            yield 0
        reached = 0
        for low, high in sorted(_RANGE.findall(token[1 + is_negated : -1])):
            start, end = max(ord(low), reached), ord(high or low) + 1
            if start < end:
                yield from (start, reached := end)
