"""An error is data, and each interface words the way out for itself."""

import ast
import pickle
import re

import pytest

import arena99
from referee.cli import remedies
from referee.common.errors import InputError, PlatformError, Remedy
from referee.contest.core.access import LOCAL_ORGANISER, Caller
from referee.web.remedies import links_out
from tests.support.command import ROOT

FLAG_OR_COMMAND = re.compile(
    r"(^|[ (`])--[a-z]+(-[a-z]+)*($|[ .,])|(: |`)arena [a-z]|^arena [a-z]+ [a-z]*$"
)
# What is meant for a shell: the options of other programs, and commands that replay a game.
FOR_A_SHELL = {
    "contest/dispatch/watching.py",
    "contest/dispatch/worker.py",
    "contest/results/stored_games.py",
    "contest/submissions/reports.py",
    "play/bundle/index.py",
    "play/bundle/requirements.py",
    "play/languages/c_family.py",
    "play/languages/javascript.py",
    "play/languages/rust.py",
    "play/review/summary.py",
    "play/sandbox/installer.py",
    "play/tasks/check.py",
}


def texts_in(path):
    """Every string but the docstrings. For a file of FOR_A_SHELL, only those that are raised."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    if path.relative_to(ROOT / "referee").as_posix() in FOR_A_SHELL:
        nodes = [each for node in nodes if isinstance(node, ast.Raise) for each in ast.walk(node)]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant))
    return [each.value for each in constants if type(each.value) is str and each not in docstrings]


@pytest.mark.parametrize("wing", ["common", "contest", "play"])
def test_no_message_below_the_interfaces_names_a_flag_or_a_command(wing):
    texts = [text for path in (ROOT / "referee" / wing).rglob("*.py") for text in texts_in(path)]
    assert len(texts) > 50
    assert list(filter(FLAG_OR_COMMAND.search, texts)) == []


def test_the_command_line_has_words_for_every_remedy():
    assert set(remedies.WORDS) == set(Remedy)


def test_the_command_line_names_the_flag_and_quotes_the_names():
    error = InputError("No.", Remedy.PLAY_MATCHES, field="copy_of", tournament="a; rm b")
    said = remedies.explain(error, ["--from"])
    assert said == "--from: No.\nTo play what is left: arena run -t 'a; rm b'"


def test_a_flag_is_named_only_by_a_command_that_has_it(arena):
    for name in ("cup", "other"):
        arena("tournament", "create", name)

    assert arena("tournament", "create", "cup", status=2).stderr.startswith("There is already")
    renaming = arena("tournament", "edit", "other", "--name", "cup", status=2)
    assert renaming.stderr.startswith("--name: There is already")


def test_the_site_links_only_to_pages_that_the_visitor_may_open():
    error = InputError("No.", Remedy.REPLACE_BOT, Remedy.MOVE_DEADLINE, Remedy.NEW_BOT, bot="a?b")

    assert list(links_out(error, Caller(1, "ada"), "cup").values()) == ["/t/cup/bots/a%3Fb"]
    assert "/t/cup/console/settings" in links_out(error, LOCAL_ORGANISER, "cup").values()
    assert links_out(error, LOCAL_ORGANISER, None) == {}


def test_the_library_names_the_argument():
    with pytest.raises(arena99.ArenaError, match=r"^max_games: The games must be from 1 to"):
        arena99.compare("greedy", "random", max_games=0)


def test_an_error_keeps_its_data_through_json_a_pickle_and_a_wrapper():
    error = InputError("No.", Remedy.REOPEN, field="games", tournament="cup")
    copies = [
        InputError.from_json(error.to_json()),
        pickle.loads(pickle.dumps(error)),
        PlatformError.caused_by(error),
    ]
    assert [each.to_json() for each in copies] == [error.to_json()] * 3
