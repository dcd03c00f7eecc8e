import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from arena_sdk import load_rules
from referee.cli.main import app
from tests.support.command import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    """The language, the file name if any, and the text of each."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_tutorial_ends_with_a_bot_that_is_better_than_greedy(arena, tmp_path):
    printed = ""
    for language, file, text in blocks(ROOT / "docs/tutorial.md"):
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
    assert "mybot is better than greedy" in printed


@each_page
def test_the_python_runs_and_the_house_rules_load(page, tmp_path):
    for language, file, text in blocks(page):
        if language == "python" and not file:
            exec(text, {})
        elif text.startswith("base ="):
            (tmp_path / "house.toml").write_text(text)
            assert load_rules(tmp_path / "house.toml").name == "house"


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w ]", "", h).replace(" ", "-") for h in headings]


@each_page
def test_every_command_and_flag_exists(page):
    for line in re.findall(r"(?:^|`)arena ([^`\n#]+)", page.read_text(), re.MULTILINE):
        command, words = get_command(app), line.split()
        while hasattr(command, "commands") and words and words[0].islower() and words[0][0] != "-":
            command = command.commands[words.pop(0).rstrip(",")]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", line)) <= flags | {"--help"}, line
