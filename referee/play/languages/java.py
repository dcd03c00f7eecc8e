"""Java."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from referee.play.languages import host
from referee.play.languages.language import (
    BUILT,
    CPUS,
    HEAP,
    Language,
    Sources,
    as_argument,
    without_comments,
)

_MAIN = r"\bvoid\s+main\s*\("
_OUTLINE = re.compile(
    rf"(?P<public>\bpublic\s+(?:final\s+|abstract\s+)?)?"
    rf"(?<![.\w])(?:class|interface|enum|record)\s+(?P<name>[\w$]+)|(?P<main>{_MAIN})|[{{}}]"
)
# Left alone, a JVM sizes itself by the machine, and prints its warnings among the bot's answers.
_JVM_OPTIONS = (
    f"-Xmx{HEAP}m", "-Xms16m", "-Xss8m", f"-XX:ActiveProcessorCount={CPUS}", "-XX:+UseSerialGC",
    "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr", "-Xlog:disable",
)  # fmt: skip


def _build(sources: Sources) -> list[str]:
    jvm = [f"-J{option}" for option in (*_JVM_OPTIONS, "-XX:TieredStopAtLevel=1")]
    # An annotation processor would be the bot's own code, run by the compiler.
    options = ["-proc:none", "-encoding", "UTF-8", "-cp", BUILT, "-d", BUILT]
    # A class that has a `main` of its own is found there, if the bot uses it.
    folders = ":".join(_folders_above(sources.entry))
    return ["javac", *jvm, *options, "-sourcepath", folders, *map(as_argument, sources.to_compile)]


def _run(sources: Sources) -> list[str]:
    encodings = [f"-D{stream}.encoding=UTF-8" for stream in ("file", "stdout", "stderr")]
    # `getResource` looks for data files in these, as it does in an IDE or under Maven.
    above = _folders_above(sources.entry)
    folders = [BUILT, *above, *(f"{folder}/resources" for folder in above)]
    return ["java", *_JVM_OPTIONS, *encodings, "-cp", ":".join(folders), _main_class(sources)]


def _folders_above(path: str) -> list[str]:
    return list(map(str, PurePosixPath(path).parents))


def _main_class(sources: Sources) -> str:
    code = without_comments(sources.entry_text, keeps_strings=False)
    package = re.search(r"\bpackage\s+([\w.$]+)\s*;", code)
    # With no class round it, `main` belongs to one that is named after the file.
    name = posixpath.basename(sources.entry).rpartition(".")[0]
    for found, around in _outline(code):
        if found["main"]:
            name = "$".join(filter(None, around)) or name
            break
    return f"{package[1]}.{name}" if package else name


def _accepted_name(name: str, text: str) -> str:
    """A public class must be in a file of its own name."""
    outline = _outline(without_comments(text, keeps_strings=False))
    classes = (found["name"] for found, around in outline if found["public"] and not around)
    return next((f"{each}.java" for each in classes if len(each.encode()) < 250), name)


def _outline(code: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Find each class and `main`, with the blocks round it: a class's name, or "" for another."""
    around: list[str] = []
    opening = ""
    for found in _OUTLINE.finditer(code):
        if found[0] == "{":
            around.append(opening)
        elif found[0] == "}":
            del around[-1:]
        else:
            yield found, around
        opening = found["name"] or ""


def _installation() -> list[Path]:
    home = host.real_path("javac").parent.parent
    return [home / "bin/java", home / "conf", home / "lib"]


JAVA = Language(
    name="java",
    title="Java",
    usual_file="Bot.java",
    suffixes=(".java",),
    entry_pattern=_MAIN,
    build=_build,
    run=_run,
    accepted_name=_accepted_name,
    flush="System.out.flush(), or your own writer's flush()",
    log="System.err.println",
    out_of_memory="java.lang.OutOfMemoryError",
    programs=("javac", "java"),
    version=("javac", "-version"),
    debian_packages=("default-jdk-headless",),
    installation=_installation,
)
