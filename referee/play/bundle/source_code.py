"""Recognising a bot in another language: which file it starts from, and which are compiled."""

import posixpath
import re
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
# Tests, and what build tools leave behind.
_NOT_THE_BOTS = re.compile(
    r"(^|/)(tests?|target|build|cmake-build-[^/]*|CMakeFiles|node_modules)/"
    r"|(^|/)(\.|test_)[^/]*$|(_test|\.test|[a-z]Tests?)\.\w+$"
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
    others = [
        path
        for path, data in tidied.items()
        if path != entry
        and suffix_of(path) in compiled
        and posixpath.basename(path).encode() not in included
        and not _can_start(path, data)
    ]
    text, all_files = tidied[entry].decode(), {**files, **tidied}
    if not others:
        folder, name = posixpath.split(entry)
        entry = posixpath.join(folder, language.accepted_name(name, text))
        all_files[entry] = text.encode()
    return Sources(entry, text, [entry, *others], all_files)


def project_warnings(paths: Collection[str]) -> list[str]:
    return [
        f"The arena does not build by {name}. A bot gets its own source files, and the standard "
        "library."
        for name in _PROJECT_FILES
        if name in paths
    ]


def find_entry(files: Mapping[str, bytes]) -> str | None:
    """Find the source file that a bot starts from, if it is in another language than Python."""
    sources = [path for path in files if language_of(path)]
    scripts = [data for path, data in files.items() if suffix_of(path) == ".py"]
    sources = [path for path in sources if not _NOT_THE_BOTS.search(path)] or sources
    _check_size(files[path] for path in sources)
    candidates = [path for path in sources if _can_start(path, files[path])]
    if any(map(_PYTHON_BOT.search, scripts)):
        candidates = [path for path in candidates if _stem(path) == "bot"]
    elif not (candidates or scripts):
        # The compiler is best placed to say what is missing.
        candidates = sources
    for stem in _USUAL_STEMS:
        named = [path for path in candidates if _stem(path) == stem]
        candidates = named or candidates
    if len(candidates) > 1:
        raise Rejected(
            f"The bot could start from any of {some_names(candidates, 5)}. "
            f'Name one in bot.toml, as in entry = "{candidates[0]}".'
        )
    return candidates[0] if candidates else None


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
    # Without its NULs, UTF-16 reads well enough for this.
    text = data.replace(b"\0", b"").decode("latin-1")
    pattern = re.compile(language.entry_pattern, re.MULTILINE)
    return bool(pattern.search(text) and pattern.search(without_comments(text)))


def _in_utf8(path: str, data: bytes) -> bytes:
    try:
        return decode_text(data).encode() if data else data
    except NotText as error:
        raise Rejected(f"{path} {error}") from None
