"""Which languages an arena and a tournament take."""

import secrets

import pytest

from referee.common.errors import InputError, Rejected
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from referee.play.bundle.examples import starter
from referee.play.sandbox.daemon import NoDaemon
from referee.play.sandbox.providers import Isolation, Providers
from tests.support.bots import greedy_copy
from tests.support.cluster import set_address
from tests.support.games import create, enter, play_waiting
from tests.support.languages import line_bot, require_installed, starter_text, take_languages


def outcome(service, bundle, tournament="cup"):
    report = service.submit(tournament, Upload("otter"), bundle)
    return report.reason or report.state


def test_a_student_is_told_what_the_arena_takes_until_the_language_is_added(on_either):
    require_installed("c")
    create(on_either)
    take_languages(on_either, "java")

    refused = on_either.submit("cup", Upload("otter"), starter("c"))
    assert refused.reason == "This arena does not take C. It takes Python and Java."
    assert (refused.state, refused.missing_language) == ("rejected", "c")

    assert on_either.add_language(" C ").version == on_either.add_language("c").version
    listed = on_either.list_languages()
    assert [each.name for each in listed.languages] == ["python", "c", "java", "command"]
    assert listed.can_be_added == ["cpp", "javascript", "go", "rust"]
    assert outcome(on_either, starter("c")) == "waiting"


def test_play_and_submit_print_the_compilers_warnings(arena, local, tmp_path):
    require_installed("c")
    take_languages(local, "c")
    for command in (["play", "b.c", "random", "--games", 1], ["submit", "b.c", "--no-play"]):
        (tmp_path / "b.c").write_text(f"#warning {secrets.token_hex(8)}\n{starter_text('c')}")
        assert "The compiler says:\n  b.c:1:2: warning: " in arena(*command).stderr


def test_a_tournament_and_its_copy_take_only_the_chosen_languages(local):
    take_languages(local, "c", "cpp", "java")
    create(local, languages=["Java", "c++"], house_bots=True)
    local.create_tournament(TournamentOptions("copy", copy_of="cup"))

    assert local.show_tournament("copy").languages == ["cpp", "java"]
    assert [outcome(local, each) for each in (starter("c"), greedy_copy("a"), line_bot())] == [
        "cup takes only C++ and Java, and not C.",
        "cup takes only C++ and Java, and not Python.",
        "cup takes only C++ and Java, and not a command in bot.toml.",
    ]
    assert outcome(local, starter("java")) == "waiting"
    assert local.edit_tournament("cup", TournamentChanges(languages=[])).languages is None
    assert outcome(local, starter("c")) == "waiting"


def test_choosing_languages_keeps_the_entries_and_games_but_allows_no_way_back(local):
    take_languages(local, "c")
    create(local, "otter", "rival")
    enter(local, "otter", bundle=starter("c"))
    play_waiting(local)

    report = local.edit_tournament("cup", TournamentChanges(languages=["c"]))

    assert (len(report.entries), report.progress.games_done) == (2, 10)
    with pytest.raises(Rejected, match="cup takes only C, and not Python"):
        local.roll_back("cup", "otter")


@pytest.mark.parametrize(
    ("name", "cause"), [("go", "does not take Go yet"), ("jaav", "Did you mean java")]
)
def test_a_tournament_cannot_be_held_to_a_language_that_the_arena_lacks(local, name, cause):
    with pytest.raises(InputError, match=cause):
        create(local, languages=[name])


def test_a_server_with_no_docker_leaves_the_toolchain_to_its_workers(local):
    local.arena.providers = Providers(Isolation.STRICT, print)
    with pytest.raises(NoDaemon):
        local.add_language("go")
    set_address(local)
    assert local.add_language("go").version is None
    assert "go" not in local.list_languages().can_be_added
