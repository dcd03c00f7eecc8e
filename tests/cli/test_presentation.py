"""A tournament's title and description, and hiding its results or its owners."""

import pytest

from referee.cli.tournament_flags import _read_description
from referee.common.errors import InputError
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from tests.support.bots import GREEDY, write_files
from tests.support.command import Command
from tests.support.games import create, play_waiting
from tests.support.site import Visitor, words_of
from tests.support.uploads import as_user, finish_check, upload

TEXT = "# Café\n\n- one\n    - two"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_description_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "about.md").write_bytes(f"\n{TEXT}\n\n".replace("\n", "\r\n").encode(encoding))
    assert _read_description(tmp_path / "about.md") == TEXT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"x" * 20_001, "20,000"),
        (b"x" * 2**21, "20,000"),
        (b"\0\n" * 9 + b"\0", "not text"),
        (None, "Cannot read"),
    ],
    ids=["long", "huge", "binary", "missing"],
)
def test_one_that_cannot_be_used_says_why(tmp_path, data, cause):
    if data:
        (tmp_path / "about.md").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        _read_description(tmp_path / "about.md")


def test_a_copy_hides_what_its_source_hides_and_starting_again_keeps_it_all(local):
    create(local, "a", "b", title="Cup", description=TEXT, hidden=True, hide_owners=True)
    play_waiting(local)

    def shown(report):
        return report.title, report.description, report.hidden, report.hide_owners

    assert shown(local.create_tournament(TournamentOptions("b", copy_of="cup"))) == (
        "",
        "",
        True,
        True,
    )
    with pytest.raises(InputError, match="would be given away"):
        local.create_tournament(TournamentOptions("c", copy_of="cup", top=1))
    again = local.edit_tournament("cup", TournamentChanges(seats=3), confirm=True)
    assert shown(again) == ("Cup", TEXT, True, True)
    changes = TournamentChanges(title="", hide_owners=False)
    assert shown(local.edit_tournament("cup", changes)) == ("", TEXT, True, False)


def test_a_new_tournament_hides_its_owners_and_says_where_they_are_shown(arena, local):
    ada, bob = as_user(local, "ada"), as_user(local, "bob")
    assert local.open_tournament("main").hide_owners
    create(local, "rival", hide_owners=False)
    finish_check(ada, upload(ada, "ace"))

    said = arena("tournament", "create", "again", "--from", "cup").stderr

    assert "cup shows whose each bot is" in said
    assert [entry.owner for entry in bob.show_tournament("again").entries] == [None, None]
    assert {entry.owner for entry in bob.show_tournament("cup").entries} == {"ada", None}
    local.edit_tournament("cup", TournamentChanges(hide_owners=True))
    assert "whose" not in arena("tournament", "create", "third", "--from", "cup").stderr


@pytest.mark.slow
def test_an_author_can_enter_a_hidden_tournament_and_sees_it_after_the_reveal(
    arena, local, tmp_path
):
    create(local, "rival")
    write_files(tmp_path, {"ace/bot.py": GREEDY, "about.md": "Win.\x1b[2J"})
    flags = ["--title", "The final", "--description", "about.md", "--hide-owners", "--hidden"]
    shown = arena("tournament", "create", "final", "--from", "cup", *flags).stdout
    assert all(each in shown for each in ("The final", "open, hidden", "Win.\\x1b[2J"))
    url = arena.serve("--sandbox", "process", "--install-from", "our arena.whl").url
    assert "pip install 'our arena.whl'" in words_of(Visitor(url).get("/t/final/enter"))
    arena("login", url, "--token", local.add_user("boss", organiser=True).token, "--organiser")

    with Command(tmp_path, ARENA_HOME=str(tmp_path / "laptop")) as ada:
        ada("login", url, "--token", local.add_user("ada").token)
        assert "hidden until the organiser reveals" in ada("submit", "ace", "-t", "final").stdout
        assert "hidden until" in ada("replay", "1-1", status=1).stderr
        assert not arena.json("tournament", "reveal", "final")["hidden"]
        assert [bot["games"] for bot in ada.json("standings", "-t", "final")["bots"]] == [10, 10]
