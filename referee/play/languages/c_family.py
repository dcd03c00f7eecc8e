"""C and C++."""

import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from referee.play.languages import host
from referee.play.languages.language import EXECUTABLE, Language, Sources, as_argument

GCC = ("gcc", "-x", "c", "-std=gnu17", "-O2", "-pthread")
_GPP = ("g++", "-x", "c++", "-std=gnu++20", "-O2", "-pthread")
_HEADERS = (".h", ".hpp", ".hh", ".hxx")
_MAIN = r"(?:\b(?:int|void|auto|signed|int32_t)\s+|^)main\s*\("
# From a line such as `#ifdef TEST` to the next `#if`, `#else` or `#endif`.
_CONDITIONAL = r"^[ \t]*#[ \t]*if(?:def)?[ \t]+[^!\s](?s:.*?)(?=^[ \t]*#[ \t]*(?:if|el|endif)|\Z)"


def _build(compiler: tuple[str, ...], sources: Sources) -> list[str]:
    folders = {posixpath.dirname(path) for path in sources.files if path.endswith(_HEADERS)}
    # A header of the bot's own must not hide one of the system's, such as <time.h>.
    search = [f"-iquote./{folder}" for folder in sorted(folders)]
    files = map(as_argument, sources.to_compile)
    return [*compiler, "-Iinclude", *search, *files, "-o", EXECUTABLE, "-lm"]


def _cpp_installation() -> Iterator[Path]:
    for path in host.gcc_files(_GPP, "bits/stdc++.h"):
        # The library's folders are taken whole, since that one header does not include all others.
        library = (folder for folder in path.parents if folder.parent.name == "c++")
        yield next(library, path)


C = Language(
    name="c",
    title="C",
    usual_file="bot.c",
    suffixes=(".c",),
    headers=(".h",),
    entry_pattern=_MAIN,
    unused_pattern=_CONDITIONAL,
    build=partial(_build, GCC),
    flush="fflush(stdout)",
    log="fprintf(stderr, …)",
    programs=("gcc",),
    version=("gcc", "--version"),
    debian_packages=("gcc", "libc6-dev"),
    installation=partial(host.gcc_files, GCC),
)
CPP = Language(
    name="cpp",
    title="C++",
    usual_file="bot.cpp",
    suffixes=(".cpp", ".cc", ".cxx", ".c++"),
    also_compiles=(".c",),
    headers=_HEADERS,
    entry_pattern=_MAIN,
    unused_pattern=_CONDITIONAL,
    build=partial(_build, _GPP),
    flush="std::endl",
    log="std::cerr",
    programs=("g++",),
    version=("g++", "--version"),
    debian_packages=("g++",),
    installation=_cpp_installation,
)
