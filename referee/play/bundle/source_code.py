"""Recognising a bot in another language: which file it starts from, and which are compiled."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from arena_sdk._text import NotText, decode_text
from referee.common.errors import Rejected, TooLarge
from referee.common.limits import MB
from referee.common.text import some_names
from referee.play.languages.known import language_of, suffix_of
from referee.play.languages.language import Language, Sources, without_comments

# Of all the source files of a bot in another language.
MAX_SOURCE_SIZE = 10 * MB
_USUAL_STEMS = ("bot", "main", "index")
# Tests, old copies, and what editors and build tools leave behind.
_NOT_THE_BOTS = re.compile(
    r"(^|/)(tests?|old|backups?|target|build|cmake-build-[^/]*|CMakeFiles|node_modules)/"
    r"|(^|/)(\.|test_|tempCodeRunnerFile)[^/]*$|(_test|\.test|[a-z]Tests?)\.\w+$"
)
_INCLUDED_FILE = re.compile(rb'#include *"(?:[^"/\n]*+/)*+([^"/\n]++)"')
_PYTHON_BOT = re.compile(rb"Bot\) *:")
_PROJECT_FILES = (
    "CMakeLists.txt", "Makefile", "pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml",
    "package.json",
)  # fmt: skip


def collect_sources(language: Language, entry: str, files: Mapping[str, bytes]) -> Sources:
    """Collect a bot's sources as a compiler wants them: in UTF-8, and rightly named."""
    compiled = (*language.suffixes, *language.also_compiles)
    own = {
        path: data
        for path, data in files.items()
        if suffix_of(path) in (*compiled, *language.headers)
        and (path == entry or not _NOT_THE_BOTS.search(path))
    }
    _check_size(own.values())
    tidied = {path: _in_utf8(path, data) for path, data in own.items()}
    included = {name for data in tidied.values() for name in _INCLUDED_FILE.findall(data)}
    separate = [
        path
        for path in files
        if path != entry
        and suffix_of(path) in compiled
        and posixpath.basename(path).encode() not in included
    ]
    others = [path for path in separate if path in tidied and not _can_start(path, tidied[path])]
    left_out = sorted(set(separate).difference(others))
    text, all_files = tidied[entry].decode(), {**files, **tidied}
    if not others:
        folder, name = posixpath.split(entry)
        entry = posixpath.join(folder, language.accepted_name(name, text))
        all_files[entry] = text.encode()
    return Sources(entry, text, [entry, *others], left_out, all_files)


def project_warnings(paths: Collection[str]) -> list[str]:
    return [
        f"The arena does not build by {name}. A bot gets its own source files, and the standard "
        "library."
        for name in _PROJECT_FILES
        if name in paths
    ]


def find_starts(files: Mapping[str, bytes]) -> list[str]:
    """List the source files that a bot in another language than Python could start from."""
    sources = [path for path in files if language_of(path)]
    scripts = [data for path, data in files.items() if suffix_of(path) == ".py"]
    sources = [path for path in sources if not _NOT_THE_BOTS.search(path)] or sources
    _check_size(files[path] for path in sources)
    starts = [path for path in sources if _can_start(path, files[path])]
    starts = _outermost(starts, {path: files[path] for path in sources})
    if any(map(_PYTHON_BOT.search, scripts)):
        return [path for path in starts if _stem(path) == "bot"]
    # With no start at all, the compiler is best placed to say what is missing.
    return starts if starts or scripts else sources


def choose_start(starts: list[str]) -> str:
    """Choose the file named bot, or else main or index. One in the top folder comes first."""
    for stem in _USUAL_STEMS:
        if named := [path for path in starts if _stem(path) == stem]:
            starts = [path for path in named if "/" not in path] or named
            break
    if len(starts) > 1:
        raise Rejected(
            f"The bot could start from any of {some_names(starts, 5)}. "
            'Name one in bot.toml, as in entry = "FILE".'
        )
    return starts[0]


def _outermost(starts: list[str], sources: Mapping[str, bytes]) -> list[str]:
    """Replace each start by the files that import it, as `input.js` by `player.js`.

    A file named bot, main or index gives way only to another of those, and not to a `tune.js`.
    """
    importers = defaultdict(list)
    for path, data in sources.items():
        language = language_of(path)
        if language and language.import_pattern:
            for imported in re.findall(language.import_pattern, without_comments(_text_of(data))):
                importers[_stem(imported)].append(path)
    outermost, seen, waiting = [], set(starts), list(starts)
    while waiting:
        path = waiting.pop()
        outer = importers.pop(_stem(path), [])
        if _stem(path) in _USUAL_STEMS:
            outer = [each for each in outer if _stem(each) in _USUAL_STEMS]
        if not outer:
            outermost.append(path)
        waiting += set(outer) - seen
        seen.update(outer)
    # Files that import each other have no outermost one.
    return sorted(outermost) or starts


def _check_size(sources: Iterable[bytes]) -> None:
    if sum(map(len, sources)) > MAX_SOURCE_SIZE:
        raise TooLarge(
            f"A bot may have {MAX_SOURCE_SIZE // MB} MB of source code. Put large tables in data "
            "files, and read them when it starts."
        )


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].lower()


def _can_start(path: str, data: bytes) -> bool:
    language = language_of(path)
    assert language
    text, pattern = _text_of(data), re.compile(language.entry_pattern, re.MULTILINE)
    if not pattern.search(text):
        return False
    code = without_comments(text)
    if language.unused_pattern:
        code = re.sub(language.unused_pattern, "", code, flags=re.MULTILINE)
    return bool(pattern.search(code))


def _text_of(data: bytes) -> str:
    """Read source well enough to search it, in any encoding. UTF-16 only has to lose its NULs."""
    return data.replace(b"\0", b"").decode("latin-1")


def _in_utf8(path: str, data: bytes) -> bytes:
    try:
        return decode_text(data).encode() if data else data
    except NotText as error:
        raise Rejected(f"{path} {error}") from None
