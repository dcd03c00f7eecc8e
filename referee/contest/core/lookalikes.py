"""Names that look the same, by the skeletons of Unicode's security standard (UTS #39)."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from referee.common.errors import InputError

# Printable characters that show as nothing: fillers, variation selectors and the like.
_INVISIBLE = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    r"\U0001d159\U000e0100-\U000e01ef]"
)


class KnownNames:
    """The names in use, which a new name must not look like.

    With `trusts_ascii`, two ASCII names never clash: ml1 and m11 may both be real logins.
    """

    def __init__(self, names: Iterable[str], trusts_ascii: bool = False) -> None:
        self._trusts_ascii = trusts_ascii
        self._by_skeleton: dict[str, list[str]] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        for skeleton in _skeletons(name):
            self._by_skeleton.setdefault(skeleton, []).append(name)

    def require_distinct(self, name: str, what: str) -> None:
        """Refuse a new name that is blank or looks like a known one. Stored names stay valid."""
        if all(c == " " or unicodedata.category(c)[0] == "M" for c in _INVISIBLE.sub("", name)):
            raise InputError(f"A {what}'s name cannot be blank, as {name!a} is.")
        if other := self.lookalike_of(name):
            raise InputError(
                f"The name {name!a} looks like {other}, which is taken. Choose another."
            )

    def lookalike_of(self, name: str) -> str | None:
        for skeleton in _skeletons(name):
            for other in self._by_skeleton.get(skeleton, ()):
                if not (self._trusts_ascii and name.isascii() and other.isascii()):
                    return other
        return None


@lru_cache(maxsize=50_000)
def _skeletons(name: str) -> frozenset[str]:
    """Several, since I passes for both i and l, and an invisible character may leave a gap."""
    name = unicodedata.normalize("NFKC", name)
    visible = {_INVISIBLE.sub(gap, name) for gap in ("", " ")}
    folded = {form.casefold() for text in visible for form in (text, _prototypes_of(text))}
    return frozenset(" ".join(_prototypes_of(text).casefold().split()) for text in folded)


def _prototypes_of(text: str) -> str:
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).translate(_prototypes()))


@cache
def _prototypes() -> dict[int, str]:
    """The package lists each pair both ways round. The prototype is the one with more pairs."""
    from confusable_homoglyphs.confusables import confusables_data

    def rank(text: str) -> tuple[int, int, str]:
        return -len(confusables_data[text]), -len(text), text

    table = {}
    for listed, alike in confusables_data.items():
        prototype = min(listed, alike[0]["c"], key=rank)
        # Right-to-left characters come between direction marks.
        if len(character := listed.strip("\u200e")) == 1:
            table[ord(character)] = prototype.strip("\u200e")
    return table
