"""Building a bot: its sandbox, its limits and its cache."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from referee.common.errors import InputError, Rejected
from referee.common.limits import MB, Limits
from referee.play.bundle.bundle import Bundle, File
from referee.play.languages.known import LANGUAGES
from referee.play.match.pool import Cancelled
from referee.play.sandbox import build
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import bot, play
from tests.support.languages import bundle_of, each_language, require_installed, starter_text

# The assembler goes round these loops 10^12 times.
ENDLESS = 'asm(".rept 10000\\n.rept 10000\\n.rept 10000\\n.set x, 1\\n.endr\\n.endr\\n.endr");'
# The compiler reads from its own output.
BLOCKING = '#include "/proc/self/fd/2"'
RUNAWAYS = {
    "never ends": (ENDLESS, "Compiling it took over 1 s."),
    "blocks": (BLOCKING, "Compiling it took over 1 s."),
    "fills the memory": ('#include "/dev/zero"', "Compiling it took over 256 MB of memory."),
    "writes gigabytes": ('asm(".data\\n.skip 8000000000");', "Compiling it wrote over 100 MB."),
}


def c_bot(top=""):
    """No image or cache has it yet."""
    return bundle_of({"bot.c": f"{top}\n{starter_text('c')}// {secrets.token_hex(8)}\n"})


def refusal_of(provider, bundle, **limits):
    with pytest.raises(Rejected) as refusal:
        provider.prepare(bundle, Limits(**limits))
    return str(refusal.value)


@pytest.fixture(params=["docker", "process"])
def provider(request):
    if request.param == "docker":
        return request.getfixturevalue("docker")
    require_installed("c")
    return ProcessProvider(print)


@pytest.mark.parametrize("runaway", RUNAWAYS)
def test_a_runaway_build_is_stopped_at_its_limit(provider, runaway):
    code, summary = RUNAWAYS[runaway]
    limits = (
        {"build_time": 1, "build_memory": 4096 * MB}
        if "1 s" in summary
        else {"build_memory": 256 * MB}
    )
    assert refusal_of(provider, c_bot(code), **limits).partition("\n")[0] == summary


def test_an_endless_build_holds_up_no_other_and_can_be_abandoned(docker):
    has_begun, is_unwanted = threading.Event(), threading.Event()

    def tick():
        has_begun.set()
        if is_unwanted.is_set():
            raise Cancelled

    with ThreadPoolExecutor() as threads:
        endless = threads.submit(docker.prepare, c_bot(BLOCKING), Limits(build_time=200), tick=tick)
        has_begun.wait(100)
        other = play(docker, [c_bot(), bot("random")], 2)
        was_still_building = not endless.done()
        is_unwanted.set()

    assert (other.bots[0].fault_counts, was_still_building) == ({}, True)
    assert isinstance(endless.exception(), Cancelled)


def test_a_build_sees_no_file_of_the_host(docker, tmp_path):
    (tmp_path / "secret.h").write_text("the secret")
    for code in (f'#include "{tmp_path}/secret.h"', f'asm(".incbin \\"{__file__}\\"");'):
        said = refusal_of(docker, c_bot(code))
        assert "No such file" in said or "file not found" in said
        assert "the secret" not in said


def test_a_build_has_no_network_and_no_privileges(docker, monkeypatch):
    """A script stands in for the compiler, and reports what it finds."""
    script = "import os, socket, sys; sys.exit(f'{socket.if_nameindex()} {os.getuid()}')"
    looking = replace(LANGUAGES["c"], build=lambda sources: ["python3", "-c", script])
    monkeypatch.setattr("referee.play.bundle.manifest.language_of", lambda path: looking)
    assert refusal_of(docker, c_bot()).endswith("\n[(1, 'lo')] 65534")


def test_a_flood_of_errors_is_cut_in_the_middle():
    require_installed("c")
    errors = "\n".join(f"#error number {number}" for number in range(3000))
    said = refusal_of(ProcessProvider(print), c_bot(errors))
    assert len(said) < build.MAX_OUTPUT + 100
    assert all(words in said for words in ("number 0\n", "bytes cut", "number 2999"))


def test_a_failed_build_names_the_files_that_it_left_out():
    require_installed("c")
    files = {"bot.c": "int one(); int main() { one(); }", "test_aids.c": "int one() { return 1; }"}
    said = refusal_of(ProcessProvider(print), bundle_of(files))
    assert said.endswith("Left out as tests, old copies or other programs: test_aids.c.")


def test_a_build_that_succeeds_passes_on_its_warnings(provider):
    (warning,) = provider.prepare(c_bot("#warning mind the gap"), Limits()).launch.warnings
    assert "bot.c:1:2: warning: #warning mind the gap" in warning
    assert provider.prepare(c_bot(), Limits()).launch.warnings == []


def test_a_build_is_cached_by_its_content(provider, monkeypatch):
    builds, run = [], build._Build.run
    monkeypatch.setattr(build._Build, "run", lambda *given: builds.append(1) or run(*given))
    first = c_bot()

    for group in ("one", "another"):
        provider.prepare(Bundle(first.files, group), Limits(), group=group)
    assert len(builds) == 1
    provider.prepare(c_bot(), Limits())
    assert len(builds) == 2


def test_a_missing_compiler_is_named_with_the_way_out(monkeypatch, tmp_path):
    provider = ProcessProvider(print)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="in C cannot run outside Docker here, since gcc is not"):
        provider.prepare(c_bot(), Limits())


@each_language
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_source_plays_however_an_editor_saved_it(language, encoding):
    require_installed(language)
    text = f"// Zoë’s\n{starter_text(language)}".replace("\n", "\r\n").replace("  ", " \xa0")
    name = f"-my @bot (1){LANGUAGES[language].suffixes[0]}"
    saved = Bundle({name: File(text.encode(encoding))}, "b")
    assert play(ProcessProvider(print), [saved, bot("random")], 2).bots[0].fault_counts == {}


def with_helper(language, old, new, files, top=""):
    text = top + starter_text(language)
    assert old in text
    return {path: text.replace(old, new) if own is None else own for path, own in files.items()}


PROJECTS = {
    "c": lambda: with_helper(
        "c",
        "int main(void) {",
        '#include "search.h"\n#include "table.c"\nint main(void) { if (ready() != TABLE) return 1;',
        {
            "src/main.c": None,
            "src/table.c": "int TABLE = 1;",
            "lib/search.h": "int ready(void);",
            "lib/search.c": """
                #include <math.h>
                #include <stdio.h>
                int ready(void) { return fopen("data/w.txt", "r") && sqrt(fileno(stderr)); }
            """,
            "lib/cards.c": "#ifdef TEST\nint main() {}\n#endif\nint cards;",
            "lib/deck.c": "extern int cards; int *deck = &cards;",
            "data/w.txt": "1",
            "tests/check.c": "#include <check.h>",
            "tune.c": "int main() {}",
            "build/CMakeFiles/id.c": "int main() {}",
        },
    ),
    "javascript": lambda: with_helper(
        "javascript",
        'const { createInterface } = require("node:readline");',
        'import { createInterface } from "node:readline"; import "./lib/help.mjs";',
        {"player.mjs": None, "lib/help.mjs": "export {};"},
    ),
    "cpp": lambda: with_helper(
        "cpp",
        "int main() {",
        "#include <bits/stdc++.h>\nint one();\nint main() { std::thread(one).join();",
        {
            "bot.cpp": None,
            "one.cc": "int two(); int one() { return two() - 1; }",
            "two.c": "int two() { return int(2); }",
        },
    ),
    "java": lambda: with_helper(
        "java",
        "public class Bot {",
        """public class Bot { static {
            edu.cards.aid.Help.class.getResource("beside.txt").getPath();
            Bot.class.getResource("/weights.txt").getPath();
        }""",
        {
            "src/main/java/edu/cards/Bot.java": None,
            "src/main/java/edu/cards/aid/beside.txt": "",
            "src/main/resources/weights.txt": "",
            "src/main/java/edu/cards/aid/Help.java": """
                package edu.cards.aid;
                public class Help { public static void main(String[] args) {} }
            """,
            "src/test/java/edu/cards/BotTest.java": "import org.junit.Test;",
            "pom.xml": "",
        },
        top="package edu.cards;\n",
    ),
    "go": lambda: with_helper(
        "go",
        '"strings"\n)',
        '"strings"\n_ "cards/help"\n)\nvar _ = one',
        {
            "main.go": None,
            "one.go": "package main\nconst one = 1",
            "one_test.go": "broken",
            "help/help.go": "package help",
            "go.mod": "module cards\ngo 1.18",
        },
    ),
    "rust": lambda: with_helper(
        "rust",
        "use std::io",
        "mod help;\nuse std::io",
        {"src/main.rs": None, "src/help.rs": "", "Cargo.toml": 'edition = "2018"'},
    ),
}


@each_language
def test_a_project_of_several_files_plays(docker, language):
    own = play(docker, [bundle_of(PROJECTS[language]()), bot("random")], 2).bots[0]
    assert (own.fault_counts, own.log) == ({}, "")
