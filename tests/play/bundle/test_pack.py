"""Submissions as people really make them."""

import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.common.errors import InputError, Rejected
from referee.common.limits import MB, Limits
from referee.play.bundle.pack import pack, read_archive, read_stored_zip
from tests.support.bots import GREEDY, write_files, zip_of

FILES = {"bot.py": GREEDY, "données/été.txt": "1", "my helpers/utils.py": "X = 1"}


@pytest.fixture
def packed(tmp_path):
    return lambda files, **limits: pack(write_files(tmp_path / "my bót", files), Limits(**limits))


def test_a_zip_with_an_enclosing_folder_and_mac_litter_is_the_same_bot_as_the_folder(packed):
    entries = {f"mybot/{path}": content for path, content in FILES.items()}
    entries |= {"mybot/": "", "__MACOSX/mybot/._bot.py": "junk", "mybot/.DS_Store": "junk"}
    assert read_archive(zip_of(entries), "mybot", Limits()).digest == packed(FILES).digest


def test_a_zip_with_backslashes_and_decomposed_accents_is_the_same_bot(packed):
    entries = {path.replace("/", "\\").replace("é", "e\u0301"): c for path, c in FILES.items()}
    assert read_archive(zip_of(entries), "mybot", Limits()).digest == packed(FILES).digest


def test_tool_folders_and_what_arenaignore_lists_are_left_out(packed):
    litter = [".git/HEAD", ".venv/x", "__pycache__/bot.pyc", "env/pyvenv.cfg", "runs/1", "a.LOG"]
    ignore = {".arenaignore": b"\xef\xbb\xbfruns/\r\n\r\n*.LOG\r\n"}
    bundle = packed(FILES | dict.fromkeys(litter, "x") | ignore)
    assert (set(bundle.files), bundle.name) == ({*FILES, ".arenaignore"}, "my bót")


def test_patterns_that_would_make_a_regular_expression_backtrack_for_hours_are_matched():
    deep = "/".join(["a" * 220] * 4)
    files = {f"{deep}{number}{'b' * (number % 2)}": "" for number in range(180)}
    patterns = "*a*a*b\n" * 900 + "*a" * 40 + "*c"

    bundle = read_archive(zip_of(FILES | files | {".arenaignore": patterns}), "slow", Limits())

    assert len(bundle.files) == len(FILES) + 1 + 90


def test_a_stored_bot_keeps_every_file_whatever_its_ignore_file_says():
    archive = zip_of(FILES | {".arenaignore": "data/\n!data/keep", "data/keep": ""})
    assert "data/keep" in read_stored_zip(archive, "stored").files


def test_settings_and_requirements_may_have_a_bom_and_crlf(packed):
    bundle = packed(
        {
            "src/main.py": GREEDY,
            "bot.toml": '\ufeffName = "Zoë"\r\nentry = "src\\\\main.py:Greedy"\r\n'.encode(),
            "Requirements.txt": "NumPy>=2  # maths\r\n\r\narena99\r\n".encode("utf-16"),
        }
    )
    assert (bundle.name, bundle.manifest.entry) == ("Zoë", "src/main.py:Greedy")
    assert bundle.dependencies.requirements == ("numpy>=2",)


@pytest.mark.parametrize(("mode", "programs"), [(0o644, ["run"]), (None, ["helper", "run"])])
def test_a_commands_program_is_executable_and_with_no_unix_modes_so_is_any_other(mode, programs):
    files = {"run": "#!/bin/sh", "helper": b"\x7fELF", "bot.toml": 'command = ["./run"]'}
    uploaded = read_archive(zip_of(files, **dict.fromkeys(files, mode)), "shell", Limits())
    stored = read_stored_zip(uploaded.to_zip(), "shell")
    assert [path for path, file in stored.files.items() if file.executable] == programs


LITTER = {"env/pyvenv.cfg": "", "env/lib/bot.py": "", "conda/conda-meta/history": "", "Icon\r": ""}


@pytest.mark.parametrize(
    ("given", "entry", "files"),
    [
        ({"hw5/my/bot.py": "", "hw5/my/old/bot.py": "", "hw5/report.pdf": ""}, "bot.py", 2),
        ({"a/bot.py": "", "a/.arenaignore": "*.log", "a/x.log": "", "report.pdf": ""}, "bot.py", 2),
        ({"a/b/bot.py": "", "a/requirements.txt": "six", "report.pdf": ""}, "bot.py", 2),
        ({"a/src/heron/bot.py": "", "a/README": "", "report.pdf": ""}, "src/heron/bot.py", 2),
        ({"src/bot.py": "", "src/bot.toml": "", "README": ""}, "bot.py", 2),
        ({"src/bot.py": "", "src/tactics.py": ""}, "bot.py", 2),
        ({"bot.py": ""} | LITTER, "bot.py", 1),
        ({"my/bot.py": ""} | LITTER, "bot.py", 1),
    ],
)
def test_the_one_bot_is_found_and_the_same_is_left_out_of_a_zip_as_of_a_folder(
    packed, given, entry, files
):
    bundle = packed(given)
    zipped = read_archive(
        zip_of({f"top/{path}": text for path, text in given.items()}), "", Limits()
    )

    assert (bundle.manifest.entry, len(bundle.files)) == (entry, files)
    assert (bundle.origin / entry).exists()
    assert zipped.digest == bundle.digest == read_archive(bundle.to_zip(), "", Limits()).digest


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"player.py": GREEDY}, "no bot.py.*Rename player.py"),
        (FILES | {"bot.toml": 'nmae = "x"'}, "Did you mean.*name"),
        (FILES | {"bot.toml": '```toml\nname = "x"\n```'}, "Markdown, so delete them"),
        (FILES | {"bot.toml": "name = x"}, "not valid TOML"),
        (FILES | {"bot.toml": 'entry = "../bot.py"'}, "there is no"),
        (FILES | {"bot.toml": b"\0\0\0"}, "bot.toml is not text in UTF-8"),
        (FILES | {"requirements.txt": "numpy 2"}, "cannot be read"),
        ({"a/bot.py": "", "b/c/bot.toml": ""}, "more than one bot, in a/ and in b/c/"),
        ({"bot.ipynb": "{}"}, "A notebook cannot be run"),
        ({"bot.toml": 'command = ["target/bot"]'}, "Build it first"),
        (
            {"bot.toml": 'command = ["target/bot"]', "target/bot": "", ".arenaignore": "target/"},
            "target/bot, which .arenaignore leaves out",
        ),
        (FILES | {"big": "x" * (MB + 1)}, "1 MB unpacked"),
        (FILES | {str(number): "" for number in range(10)}, "may have 10 files"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(packed, files, cause):
    with pytest.raises(Rejected, match=cause):
        packed(files, submission_size=MB, submission_files=10)


def test_a_link_that_leaves_the_folder_is_refused(tmp_path):
    write_files(tmp_path, {"bot/bot.py": GREEDY, "outside": "x"})
    (tmp_path / "bot/link").symlink_to(tmp_path / "outside")
    with pytest.raises(Rejected, match="link that leaves"):
        pack(tmp_path / "bot", Limits())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zip_of(FILES | {"../up.py": ""}), "leaves the bot's folder"),
        (zip_of(FILES | {"/etc/x": ""}), "leaves the bot's folder"),
        (zip_of(FILES | {"C:\\x": ""}), "leaves the bot's folder"),
        (zip_of(FILES | {"link": "/"}, link=stat.S_IFLNK | 0o777), "is a link"),
        (zip_of(FILES | {"bot.py/x": ""}), "both as a file and as a folder"),
        (zip_of(FILES | {"zeros": bytes(5 * MB)}), "1 MB unpacked"),
        (zip_of(FILES)[:-30], "zip is broken"),
        (b"", "zip is broken"),
        (zip_of({f"{number:x<60000}": "" for number in range(90)}), "5,000,000 characters"),
    ],
    ids=range(9),
)
def test_a_bad_zip_is_refused_with_its_cause(data, cause):
    with pytest.raises(Rejected, match=cause):
        read_archive(data, "bad", Limits(submission_size=MB))


def test_a_path_that_is_no_bot_is_wrong_usage(tmp_path):
    with pytest.raises(InputError, match="There is no folder or file"):
        pack(tmp_path / "missing", Limits())


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_read_or_refused_and_nothing_else(changes):
    data = bytearray(zip_of(FILES | {"bot.toml": 'name = "x"', ".arenaignore": "*.log"}))
    for place, byte in changes:
        data[place % len(data)] = byte
    try:
        bundle = read_archive(bytes(data), "damaged", Limits())
    except Rejected:
        return
    assert not any(path.startswith("/") or ".." in path.split("/") for path in bundle.files)
