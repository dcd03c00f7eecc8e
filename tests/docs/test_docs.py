import re
import shlex
import subprocess
import sys
import tomllib

import pytest
from typer.main import get_command

from arena_sdk import load_rules
from arena_sdk._rulefile import rules_json
from referee.cli.main import app
from tests.support.command import ROOT
from tests.support.languages import require_installed
from tests.support.marks import soak
from tests.support.pages import blocks

PAGES = [ROOT / "README.md", ROOT / "SECURITY.md", *sorted(ROOT.glob("docs/*.md"))]
ARENA = get_command(app)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def follow(steps, arena, tmp_path):
    """Write each file and run each command, and check the output that is shown."""
    printed = ""
    for language, file, text in steps:
        if file:
            (tmp_path / file).write_text(text)
        elif language == "text":
            assert text in printed
        else:
            for program, *words in map(shlex.split, text.splitlines()):
                if program == "python":
                    subprocess.run([sys.executable, *words], cwd=tmp_path, check=True)
                else:
                    printed += arena(*words).stdout
    return printed


@pytest.mark.slow
def test_the_tutorial_ends_with_a_bot_that_is_better_than_hoarder(arena, tmp_path):
    printed = follow(blocks(ROOT / "docs/tutorial.md"), arena, tmp_path)
    assert "mybot is better than greedy" in printed
    assert "mybot is better than hoarder" in printed
    assert "note: a safe card must go" in printed
    assert re.search(r"mybot@1 +entry .* spends its tens first", printed)


def test_the_review_is_as_its_page_shows(arena, tmp_path):
    assert "the reference player's opinion" in follow(
        blocks(ROOT / "docs/review.md"), arena, tmp_path
    )


@pytest.mark.slow
@pytest.mark.parametrize("trials", [2, soak(20)])
def test_the_librarys_scripts_hold_what_they_assert(arena, tmp_path, trials):
    steps = [
        (language, file, text.replace("n_trials=20", f"n_trials={trials}"))
        for language, file, text in blocks(ROOT / "docs/library.md")
    ]
    scripts = "python first.py\npython tune.py"
    assert "searcher(near=3, samples=5)" in follow([*steps, ("sh", "", scripts)], arena, tmp_path)


def test_the_bot_with_more_wins_ranks_lower_as_the_page_on_luck_shows(arena, tmp_path):
    commands, standings, *_ = blocks(ROOT / "docs/luck.md")
    assert "Raw Elo" in follow([commands, standings], arena, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["cpp", soak("java")])
def test_a_student_gets_from_nothing_to_an_entry_in_another_language(arena, tmp_path, language):
    require_installed(language)
    page = blocks(ROOT / "docs/languages.md")
    first, better, _ = (text for kind, _, text in page if kind == "sh")
    (choose,) = (text for kind, _, text in page if kind == language)
    arena("languages", "add", language)
    arena("tournament", "create", "main", "--house-bots", "--games", 20)

    printed = follow([("sh", "", first.replace("java", language))], arena, tmp_path)
    (file,) = (tmp_path / "mybot").iterdir()
    old = re.compile(r"^( *)(static )?Move choose.*?^\1}\n", re.MULTILINE | re.DOTALL)
    file.write_text(old.sub(choose, file.read_text()))
    printed += follow([("sh", "", better)], arena, tmp_path)

    assert "mybot is better than greedy" in printed
    assert "otter@2 is entered in main" in printed
    game = arena.json("games", "--bot", "otter")["games"][0]["id"]
    assert arena.json("debug", game, "mybot")["differences"] == 0


def each_block(wanted):
    found = {
        f"{page.name}-{number}": text
        for page in PAGES
        for number, (language, file, text) in enumerate(blocks(page))
        if wanted(language, file, text)
    }
    assert found
    return pytest.mark.parametrize("text", found.values(), ids=list(found))


@each_block(lambda language, file, text: language == "python" and "(Bot):" in text and not file)
def test_each_bot_plays_without_a_fault(text, arena, tmp_path):
    (tmp_path / "shown.py").write_text(text)
    shown = arena.json("play", "shown.py", "random", "--games", 100)["bots"][0]
    assert (shown["faults"], shown["wins"] > 50) == ({}, True)


@each_block(lambda language, file, text: language == "python" and "(Bot):" not in text and not file)
def test_each_other_example_holds_what_it_asserts(text):
    assert re.search(r"^assert ", text, re.MULTILINE)
    exec(text, {})


@each_block(lambda language, file, text: text.startswith("base ="))
def test_each_set_of_house_rules_loads_as_written(text, tmp_path):
    (tmp_path / "house.toml").write_text(text)
    written, loaded = tomllib.loads(text), rules_json(load_rules(tmp_path / "house.toml"))
    assert loaded != rules_json(load_rules(written.pop("base"))) | {"name": "house"}
    assert all(loaded[key] == value for key, value in written.items() if key != "cards")


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@each_page
def test_every_command_and_flag_exists(page):
    for line in re.findall(r"(?:^|`)arena ([^`\n#]+)", page.read_text(), re.MULTILINE):
        command, words = ARENA, line.split()
        while hasattr(command, "commands") and words and words[0].islower() and words[0][0] != "-":
            command = command.commands[words.pop(0).rstrip(",")]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= flags | {"--help"}, line
