"""The list of languages, and their names."""

import posixpath
from collections.abc import Iterable

from arena_sdk._text import suggest
from referee.common.errors import InputError
from referee.play.languages.c_family import CPP, C
from referee.play.languages.go import GO
from referee.play.languages.java import JAVA
from referee.play.languages.javascript import JAVASCRIPT
from referee.play.languages.language import Language
from referee.play.languages.rust import RUST

LANGUAGES = {language.name: language for language in (C, CPP, JAVA, JAVASCRIPT, GO, RUST)}
# Every arena takes these two: a bot on the SDK, and one that brings its own command.
PYTHON, COMMAND = "python", "command"
TITLES = {
    PYTHON: "Python",
    **{name: language.title for name, language in LANGUAGES.items()},
    COMMAND: "a command in bot.toml",
}
USUAL_SUFFIXES = [language.suffixes[0] for language in LANGUAGES.values()]
# Of every file that holds code, in Python too.
SOURCE_SUFFIXES = (
    ".py",
    *(suffix for each in LANGUAGES.values() for suffix in (*each.suffixes, *each.headers)),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}
_OTHER_SPELLINGS = {"c++": "cpp", "js": "javascript", "node": "javascript", "golang": "go"}


def suffix_of(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def language_of(path: str) -> Language | None:
    """Tell a source file's language by its name."""
    return _BY_SUFFIX.get(suffix_of(path))


def usual_spelling(typed: str) -> str:
    """Turn a language's name as someone typed it, such as C++, into the arena's own."""
    word = typed.strip().lower()
    return _OTHER_SPELLINGS.get(word, word)


def find_name(typed: str, field: str | None = None) -> str:
    """Give the key of `TITLES` that someone meant, or raise an error that offers the nearest."""
    if (name := usual_spelling(typed)) not in TITLES:
        raise InputError(
            f"There is no language {typed!r:.60}. {suggest(typed, TITLES)}", field=field
        )
    return name


def in_words(names: Iterable[str]) -> str:
    """List languages in a sentence, as in "Python, C and Java"."""
    *others, last = (TITLES[name] for name in names)
    return f"{', '.join(others)} and {last}" if others else last
