"""Bots in other languages."""

import shutil
import textwrap

import pytest

from referee.contest.store.tables import AddedLanguage
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import starter
from referee.play.languages.known import LANGUAGES
from tests.support.marks import soak

# C and JavaScript stand for all six, except in the soak.
each_language = pytest.mark.parametrize(
    "language", ["c", "javascript", *map(soak, ("cpp", "java", "go", "rust"))]
)
LINES_COMMAND = 'command = ["python3", "-S", "lines.py"]\nprotocol = "lines"\n'


def starter_text(language):
    return starter(language).files[LANGUAGES[language].usual_file].data.decode()


def bundle_of(files):
    return Bundle({path: File(textwrap.dedent(text).encode()) for path, text in files.items()}, "b")


def line_bot(on_moves="", top="", on_line=""):
    """A script on the line protocol. It runs `on_moves`, and then answers with `pairs[0]`."""
    script = f"""
import os, sys, time
{textwrap.dedent(top)}
for line in sys.stdin:
    kind, *words = line.split()
{textwrap.indent(textwrap.dedent(on_line), " " * 4)}
    if kind == "moves":
        pairs = [" ".join(words[n : n + 2]) for n in range(0, len(words), 2)]
{textwrap.indent(textwrap.dedent(on_moves), " " * 8)}
        sys.stdout.write(pairs[0] + "\\n")
"""
    return bundle_of({"lines.py": script, "bot.toml": LINES_COMMAND})


def require_installed(language):
    if not all(map(shutil.which, LANGUAGES[language].programs)):
        pytest.skip(f"{LANGUAGES[language].title} is not installed.")


def take_languages(service, *names):
    """Have the arena take them, with no toolchain prepared."""
    with service.arena.database.write() as session:
        session.add_all(AddedLanguage(name=name) for name in names)
