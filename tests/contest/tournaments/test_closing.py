"""What closing and copying a tournament fix, and what they must not lose."""

import pytest

from referee.common.errors import Forbidden, InputError, NeedsConfirmation
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from tests.support.games import create, play_out
from tests.support.uploads import as_user, finish_check, set_aside, upload


@pytest.fixture
def ada(local, clock):
    """A student in `cup`, whose deadline is 100 s away. She has `ace`, and bob has no bot."""
    create(local, "rival", deadline=clock.after(100))
    ada, _ = as_user(local, "ada"), local.add_user("bob")
    finish_check(ada, upload(ada, "ace"))
    return ada


def copy(service, name="final", source="cup", **options):
    return service.create_tournament(TournamentOptions(name, copy_of=source, **options))


def graded(service, tournament="cup"):
    return {each.user: each.bot for each in service.grades(tournament).students}


def test_only_a_correction_that_names_a_closed_tournament_changes_its_teams(on_either):
    create(on_either, "rival")
    ada, _ = as_user(on_either, "ada"), on_either.add_user("bob")
    finish_check(ada, upload(ada, "ace"))
    on_either.close_tournament("cup")
    on_either.change_team("red", ["ada", "bob"])
    copy(on_either)
    assert graded(on_either) == graded(on_either, "final") == {"ada": "ace", "bob": None}

    team = on_either.change_team("red", ["ada", "bob"], tournament="cup")

    assert (graded(on_either)["bob"], graded(on_either, "final")["bob"]) == ("ace", None)
    assert (team.members, team.unchanged_in) == (["ada", "bob"], ["final"])
    assert "Put ada; bob in the team red" in on_either.list_actions("cup", 1).actions[0].action
    on_either.change_team("red", ["bob"], leave=True)
    assert graded(on_either)["bob"] == "ace"
    on_either.change_team("red", ["bob"], leave=True, tournament="cup")
    assert graded(on_either)["bob"] is None


def test_a_closed_tournaments_grades_outlast_rosters_removals_and_late_tries(local, ada):
    cyd = as_user(local, "cyd")
    local.change_team("red", ["ada", "bob"])
    play_out(local, "cup")
    local.close_tournament("cup")
    before = local.grades("cup").students

    with pytest.raises(InputError, match="is closed"):
        upload(cyd, "late")
    local.change_team("blue", ["ada", "cyd"])
    local.remove_user("ada", confirm=True)

    assert local.grades("cup").students == before[1:]
    assert [bot.team for bot in local.standings("cup").bots if bot.name == "ace"] == ["red"]


def test_starting_again_keeps_the_fixed_teams_and_reopening_lets_them_go(local, ada):
    local.change_team("red", ["ada", "bob"])
    local.close_tournament("cup")
    local.change_team("red", ["bob"], leave=True)
    local.edit_tournament("cup", TournamentChanges(games=2), confirm=True)
    assert graded(local)["bob"] == "ace"
    local.reopen_tournament("cup", None, confirm=True)
    assert graded(local)["bob"] is None


STEPS = {
    "close": lambda service: service.close_tournament("cup"),
    "copy": copy,
    "final": lambda service: service.start_final("cup", "final", None, confirm=True),
    "add": lambda service: service.edit_tournament("other", TournamentChanges(copy_of="cup")),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.parametrize("state", ["receiving", "waiting", "set aside"])
def test_an_upload_that_is_not_checked_yet_stops_it_and_is_named(local, ada, clock, step, state):
    create(local, tournament="other")
    if state == "receiving":
        ada.allow_upload("cup", Upload("ace"), 20, clock.now)
    elif (id := upload(ada, "ace", "better")) and state == "set aside":
        set_aside(local, id)
    clock.now += 101

    with pytest.raises(InputError, match=rf"ada \(submission 2, {state}\)"):
        step(local)

    assert [each.state for each in local.list_tournaments().tournaments][1:] == ["open"]
    assert not local.show_tournament("cup").closed


def test_an_upload_that_a_crash_cut_off_stops_nothing_for_long(local, ada, clock):
    ada.allow_upload("cup", Upload("ace"), 20, clock.now)
    clock.now += 301
    assert local.close_tournament("cup").closed


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_an_extension_that_still_runs_stops_it_and_is_named(local, ada, clock, step):
    create(local, tournament="other")
    local.set_deadline("cup", clock.after(200), "bob")
    clock.now += 150
    with pytest.raises(InputError, match=r"cut off 1 extension in cup: bob \(until"):
        step(local)
    local.set_deadline("cup", clock.after(0), "bob")
    step(local)


def test_an_upload_that_can_never_be_checked_is_given_up_on_record(local, ada):
    set_aside(local, id := upload(ada, "ace", "better"))
    with pytest.raises(NeedsConfirmation, match="upload of ada"):
        local.reject_upload(id)
    assert local.reject_upload(id, confirm=True).state == "rejected"
    assert "Rejected the upload of ada" in local.list_actions("cup", 1).actions[0].action
    assert local.close_tournament("cup").closed
    with pytest.raises(InputError, match="not waiting"):
        local.reject_upload(id, confirm=True)


def test_an_older_upload_that_was_set_aside_counts_if_the_newer_one_fails(local, ada):
    older, newer = upload(ada, "ace", "good"), upload(ada, "ace", "bad")
    set_aside(local, older)
    set_aside(local, newer)
    assert local.retry("cup").retried == 2
    finish_check(local, newer, refusal="It crashed.")
    assert finish_check(local, older).version == 2


def test_a_name_is_kept_for_the_upload_that_waits_under_it(local, ada):
    cyd, dev = as_user(local, "cyd"), as_user(local, "dev")
    first = upload(cyd, "mybot")
    with pytest.raises(Forbidden, match="someone else's"):
        upload(dev, "MyBot")
    assert finish_check(local, first).state == "accepted"


@pytest.mark.parametrize("newest_first", [False, True])
def test_of_two_names_that_wait_for_one_place_the_newer_gets_it(local, ada, newest_first):
    cyd = as_user(local, "cyd")
    for id in sorted([upload(cyd, "draft"), upload(cyd, "polished")], reverse=newest_first):
        finish_check(local, id)
    assert local.list_users("cup").users[-1].bots == ["polished"]


def test_a_copy_inherits_the_deadline_and_the_extensions(local, ada, clock):
    source = local.set_deadline("cup", clock.after(200), "ada")
    made = copy(local)
    assert (made.deadline, made.extensions) == (source.deadline, source.extensions)
    clock.now += 150
    assert upload(ada, "ace", "in time", "final")
    with pytest.raises(Forbidden, match="deadline of final passed"):
        upload(as_user(local, "cyd"), "late", tournament="final")


def test_the_copy_of_a_closed_tournament_takes_only_organisers_changes(local, ada, clock):
    local.close_tournament("cup")
    copy(local)
    assert copy(local, "prizes", "final").state == "closed to users"
    for change in (
        lambda: upload(ada, "ace", "new", "final"),
        lambda: ada.withdraw("final", "ace"),
    ):
        with pytest.raises(Forbidden, match="only an organiser"):
            change()
    with pytest.raises(InputError, match="would do nothing"):
        local.set_deadline("final", clock.after(500), "ada")
    finish_check(local, upload(local, "bee", tournament="final", owner="bob"))
    assert local.close_tournament("final").closed
    assert graded(local, "final") == {"ada": "ace", "bob": "bee"}


@pytest.mark.parametrize("by", ["create", "edit", "extend"])
def test_a_new_deadline_opens_that_copy_to_users_and_to_their_teams(local, ada, clock, by):
    local.close_tournament("cup")
    deadline = clock.after(500)
    copy(local, deadline=deadline if by == "create" else None)
    if by == "edit":
        local.edit_tournament("final", TournamentChanges(deadline=deadline))
    elif by == "extend":
        local.set_deadline("final", deadline)
    local.change_team("red", ["ada", "bob"])
    assert upload(ada, "ace", "new", "final")
    assert graded(local, "final")["bob"] == "ace"


def test_an_extension_in_the_final_or_in_its_source_excuses_a_late_bot(local, ada, clock):
    local.add_user("cyd")
    clock.now += 150
    for owner in ("bob", "cyd"):
        finish_check(local, upload(local, f"of-{owner}", owner=owner))
    local.start_final("cup", "final", None, confirm=True)
    assert [each.late for each in local.grades("final").students] == [False, True, True]
    local.set_deadline("cup", clock.after(0), "bob")
    local.set_deadline("final", clock.after(0), "cyd")
    assert not any(each.late for each in local.grades("final").students)


def test_a_removed_users_waiting_upload_stays_with_their_team(local, ada):
    local.change_team("red", ["ada", "bob"])
    id = upload(ada, "ace", "better")
    local.remove_user("ada", confirm=True)
    assert (finish_check(local, id).version, graded(local)) == (2, {"bob": "ace"})
