"""Recognising a bot in another language."""

import pytest

from referee.common.errors import InputError, Rejected
from referee.common.limits import MB, Limits
from referee.play.bundle.pack import pack, read_archive, read_file
from tests.support.bots import GREEDY, write_files, zip_of
from tests.support.languages import bundle_of

MAIN, STDIN = "int main() {}", "process.stdin"
JAVA_MAIN = "public static void main(String[] args) {}"


@pytest.mark.parametrize(
    ("files", "language", "entry"),
    [
        ({"otter.CPP": ""}, "cpp", "otter.CPP"),
        ({"MyTest.java": ""}, "java", "MyTest.java"),
        ({"a.c": "// int main()", "b.c": MAIN, "b.h": ""}, "c", "b.c"),
        ({"main.cc": MAIN, "tune.cpp": MAIN, "old.c": ""}, "cpp", "main.cc"),
        ({"main.c": MAIN, "bot.c": MAIN}, "c", "bot.c"),
        ({"a.c": MAIN, "b.c": MAIN, "bot.toml": 'entry = "B.c"'}, "c", "b.c"),
        (
            {"src/main.rs": "fn main() {}", "target/x/main.rs": "fn main() {}"},
            "rust",
            "src/main.rs",
        ),
        ({"play.js": "process.stdin", "help.js": ""}, "javascript", "play.js"),
        ({"a.js": "require('./b')", "b.js": "require('./c')", "c.js": STDIN}, "javascript", "a.js"),
        ({"index.js": 'import x from "./bot.js"', "bot.js": STDIN}, "javascript", "index.js"),
        ({"index.js": f"{STDIN}; require('./bot')", "bot.js": ""}, "javascript", "index.js"),
        ({"tune.js": "require('./bot')", "bot.js": STDIN}, "javascript", "bot.js"),
        ({"a.js": f"{STDIN}; require('./b')", "b.js": "require('./a')"}, "javascript", "a.js"),
        ({"a.c": MAIN, "b.c": f"#ifdef TEST\n{MAIN}\n#endif"}, "c", "a.c"),
        ({"a.c": "", "b.c": f"#if X\n#endif\n#if !defined(TEST)\n{MAIN}\n#endif"}, "c", "b.c"),
        ({"a.c": MAIN, "tempCodeRunnerFile.c": MAIN, "old/bot.c": MAIN}, "c", "a.c"),
        ({"bot.c": MAIN, "v1/bot.c": MAIN}, "c", "bot.c"),
        ({"a.go": "func main() {}", "train.py": "", "requirements.txt": "numpy 2"}, "go", "a.go"),
        ({"bot.c": MAIN, ".arenaignore": "*.py"}, "c", "bot.c"),
        ({"bot.c": MAIN, "opponent.py": GREEDY}, "c", "bot.c"),
        ({"bot.py": GREEDY, "bot.c": MAIN}, "python", "bot.py"),
        ({"bot.c": MAIN, "run": "", "bot.toml": 'command = ["./run"]'}, "command", "bot.py"),
    ],
)
def test_the_language_and_the_entry_are_found_in_a_folder_and_in_a_zip(
    tmp_path, files, language, entry
):
    files |= {"README.md": ""}
    zipped = zip_of({f"hw5/{path}": text for path, text in files.items()})
    for bundle in (
        pack(write_files(tmp_path / "b", files), Limits()),
        read_archive(zipped, "b", Limits()),
    ):
        assert (bundle.manifest.language_name, bundle.manifest.entry) == (language, entry)
        assert bundle.dependencies.requirements == ()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.c": MAIN, "b.go": "func main() {}"}, 'any of a.c, b.go. Name one .* entry = "FILE"'),
        ({"player.py": GREEDY, "fast.c": MAIN}, "Rename player.py"),
        ({"a.c": MAIN, "b.c": "1," * 5 * MB}, "may have 10 MB of source"),
        (
            {"Bot.cs": ""},
            "no source file that ends in .c, .cpp, .java, .js, .go, .rs. .* only Bot.cs",
        ),
        ({"bot.c": "", "bot.toml": 'entry = "bot.cc"'}, "Did you mean bot.c?"),
        ({"bot.c": "", "bot.toml": 'protocol = "line"'}, 'must be "lines" or "grpc", not'),
        ({"bot.c": "", "bot.toml": 'protocol = "grpc"'}, "needs a command"),
        ({"bot.py": "", "bot.toml": 'protocol = "lines"'}, "needs a command"),
    ],
)
def test_what_is_no_bot_is_refused_with_its_cause(files, cause):
    with pytest.raises(Rejected, match=cause):
        bundle_of(files)


def test_one_file_is_a_bot_and_keeps_its_name(tmp_path):
    write_files(tmp_path, {"otter/Bot.java": "", "otter/lynx.rs": ""})
    found = [pack(tmp_path / "otter" / name, Limits()) for name in ("Bot.java", "lynx.rs")]
    assert [(each.name, *each.files) for each in found] == [
        ("otter", "Bot.java"),
        ("lynx", "lynx.rs"),
    ]
    assert list(read_file("C:\\work\\a.c", b"", "a", Limits()).files) == ["a.c"]
    with pytest.raises(InputError, match=r"a\.kt is not a bot.*source file: \.py, \.c, "):
        read_file("a.kt", b"", "a", Limits())


@pytest.mark.parametrize(
    ("code", "file", "main_class"),
    [
        (f"public class Main {{ {JAVA_MAIN} }}", "Main.java", "Main"),
        (f"class A {{}} /* class C {{ */ class B {{ {JAVA_MAIN} }}", "bot (1).java", "B"),
        (
            f"package a.b; public final class A {{ static class B {{ {JAVA_MAIN} }} }}",
            "A.java",
            "a.b.A$B",
        ),
        (
            f"class A {{ char c = '}}'; String s = \"}}\"; public class B {{}} {JAVA_MAIN} }}",
            "bot (1).java",
            "A",
        ),
    ],
)
def test_a_lone_java_file_is_named_after_its_public_class(code, file, main_class):
    bundle = bundle_of({"bot (1).java": code})
    assert bundle.sources.to_compile == [file]
    assert bundle.manifest.language.run(bundle.sources)[-1] == main_class


def test_the_author_is_told_which_of_several_starts_was_chosen():
    files = {"Bot.java": JAVA_MAIN, "Main.java": JAVA_MAIN}
    (warning,) = bundle_of(files).warnings
    assert warning.startswith("It starts from Bot.java, and not from Main.java.")
    assert bundle_of(files | {"bot.toml": 'entry = "Main.java"'}).warnings == []


def test_a_build_file_gets_a_warning_that_it_is_not_used():
    (warning,) = bundle_of({"bot.c": "", "Makefile": ""}).warnings
    assert "does not build by Makefile" in warning
