"""Bots with the same code, or with much of it in common after renaming and reformatting."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from referee.common.limits import KB
from referee.common.text import plural, some_names
from referee.contest.integrity.fingerprints import fingerprints_of
from referee.contest.integrity.groups import linked_groups
from referee.contest.integrity.reports import Finding
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import EXAMPLES, example, rust_grpc_project
from referee.play.bundle.manifest import MANIFEST
from referee.play.languages.known import LANGUAGES, SOURCE_SUFFIXES

# Of one bot's source files, its entry point first.
MAX_SOURCE_SIZE = 200 * KB
_SOURCES = (*SOURCE_SUFFIXES, ".ts", ".cs")
# They make no difference to how a bot plays.
_DOCUMENTS = (".md", ".pdf", ".docx", ".ipynb", ".gitignore", ".arenaignore", MANIFEST)
# Similar bots share this many runs, and this much of the smaller one's.
_LEAST_SHARED, _SIMILAR_SHARE = 60, 0.6
# Code that more bots have, by both counts, was handed out or is an idiom.
_COMMON_BOTS, _COMMON_SHARE = 5, 0.1
# Two authors may well write a plain strategy in the very same few lines.
_OBVIOUS_LINES, _OBVIOUS_RUNS = 3, 150


@dataclass(frozen=True)
class Code:
    """A summary of a bot's own code, without all that the scaffold and the examples have."""

    name: str
    # Its team or owner. One author's bots may be alike.
    author: object
    digest: str
    lines: int
    has_data: bool
    fingerprints: frozenset[int]

    @property
    def is_an_example(self) -> bool:
        return not (self.lines or self.has_data)


def read_code(bundle: Bundle, name: str, author: object) -> Code:
    examples = _example_code()
    files = {p: f for p, f in bundle.files.items() if not p.lower().endswith(_DOCUMENTS)}
    hashes = {path: _hash(file) for path, file in files.items()}
    own = {path: file for path, file in files.items() if hashes[path] not in examples.hashes}
    sources = _sources(own, bundle.manifest.entry)
    return Code(
        name,
        author,
        digest=hashlib.sha256(b"".join(sorted(hashes[path] for path in own))).hexdigest(),
        lines=len(_lines(sources) - examples.lines),
        has_data=any(not p.lower().endswith((*_SOURCES, ".txt", ".toml")) for p in own),
        fingerprints=fingerprints_of(sources) - examples.fingerprints,
    )


def same_code(codes: Sequence[Code], plain_players: Set[str]) -> Iterator[Finding]:
    """Find groups of bots by different authors whose own code is identical.

    `plain_players` are the bots that follow a strategy that many find for themselves.
    """
    for group in _identical(codes):
        if len({code.author for code in group}) > 1:
            first, bots = group[0], [code.name for code in group]
            own = plural(first.lines, "line") + " and data" * first.has_data
            is_obvious = first.lines <= _OBVIOUS_LINES and not first.has_data
            yield Finding(
                kind="same-code",
                bots=bots,
                evidence=f"Their own files are identical, with {own} that no example has.",
                common=(is_obvious and first.name in plain_players)
                or _is_common(len(group), len(codes)),
            )


def similar_code(codes: Sequence[Code], plain_players: Set[str]) -> Iterator[Finding]:
    """Find groups of bots that have much of their code in common. Identical bots count as one."""
    sets = _identical(codes)
    shared = _shared_runs([each[0].fingerprints for each in sets])
    sizes = shared.diagonal()
    shares = shared / np.maximum(np.minimum.outer(sizes, sizes), 1)
    is_plain = np.array([each[0].name in plain_players for each in sets], bool)
    least = np.where(np.logical_and.outer(is_plain, is_plain), _OBVIOUS_RUNS, _LEAST_SHARED)
    is_similar = (shared >= least) & (shares >= _SIMILAR_SHARE)
    np.fill_diagonal(is_similar, False)
    for numbers in linked_groups(is_similar):
        group = [code for number in numbers for code in sets[number]]
        if len({code.author for code in group}) > 1:
            pairs = [(a, b) for a in numbers for b in numbers if a < b and is_similar[a, b]]
            pairs.sort(key=lambda pair: -shares[pair])
            details = [
                f"{sets[a][0].name} and {sets[b][0].name} {shares[a, b]:.0%}" for a, b in pairs
            ]
            yield Finding(
                kind="similar-code",
                bots=[code.name for code in group],
                evidence="With names, comments and layout taken out, this much of the shorter "
                f"one's own code is in the other: {some_names(details, 5)}.",
            )


def _identical(codes: Sequence[Code]) -> list[list[Code]]:
    by_digest = defaultdict(list)
    for code in codes:
        if not code.is_an_example:
            by_digest[code.digest].append(code)
    return list(by_digest.values())


def _is_common(holders: int, bots: int) -> bool:
    return holders > max(_COMMON_BOTS, _COMMON_SHARE * bots)


def _shared_runs(fingerprints: Sequence[frozenset[int]]) -> NDArray[np.int64]:
    """For each pair, and on the diagonal for each bot, without the common ones."""
    holders = defaultdict(list)
    for number, own in enumerate(fingerprints):
        for fingerprint in own:
            holders[fingerprint].append(number)
    shared = np.zeros((len(fingerprints), len(fingerprints)), np.int64)
    for numbers, runs in Counter(map(tuple, holders.values())).items():
        if not _is_common(len(numbers), len(fingerprints)):
            shared[np.ix_(numbers, numbers)] += runs
    return shared


@dataclass(frozen=True)
class _ExampleCode:
    hashes: frozenset[bytes]
    lines: frozenset[str]
    fingerprints: frozenset[int]


@cache
def _example_code() -> _ExampleCode:
    names = ("starter", *EXAMPLES, *LANGUAGES)
    projects = [rust_grpc_project(), *(example(name).files for name in names)]
    sources = [source for files in projects for source in _sources(files, "")]
    hashes = frozenset(_hash(file) for files in projects for file in files.values())
    return _ExampleCode(hashes, _lines(sources), fingerprints_of(sources))


def _hash(file: File) -> bytes:
    return hashlib.sha256(file.data.replace(b"\r\n", b"\n")).digest()


def _sources(files: Mapping[str, File], entry: str) -> list[tuple[str, str]]:
    """The extension and the text of each."""
    sources, room = [], MAX_SOURCE_SIZE
    for path in sorted(files, key=lambda path: (not entry.startswith(path), path.count("/"))):
        if room > 0 and (extension := posixpath.splitext(path)[1].lower()) in _SOURCES:
            sources.append((extension, files[path].data[:room].decode("utf-8-sig", "replace")))
            room -= len(files[path].data)
    return sources


def _lines(sources: Sequence[tuple[str, str]]) -> frozenset[str]:
    lines = ("".join(line.split()) for _, text in sources for line in text.splitlines())
    return frozenset(filter(None, lines))
