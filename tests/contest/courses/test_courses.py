"""Courses keep their people, bots and results apart."""

import pytest

from referee.common.errors import Forbidden, InputError, NotFound
from referee.contest.core.operations import all_operations
from referee.contest.membership import UserRole
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from tests.support.games import create, play_out, play_waiting
from tests.support.rosters import enrol, roster_file
from tests.support.uploads import finish_check, upload


def open_course(service, course, tournament):
    """Give its organiser, and its student Ada, who has entered `ace`."""
    if course != "main":
        service.create_course(course)
    boss = service.for_token(service.add_user("boss", organiser=True, course=course).token)
    create(boss, "rival", tournament=tournament)
    ada = service.for_token(boss.add_user("ada", email="ada@example.edu").token)
    finish_check(service, upload(ada, "ace", f"of {course}", tournament))
    play_waiting(service, tournament)
    return boss, ada


def test_each_course_has_its_own_users_teams_bots_record_and_grades(on_either):
    autumn, _ = open_course(on_either, "main", "cup")
    spring, ada = open_course(on_either, "spring", "shield")
    enrol(autumn, "Name,Team\nOld Hand,Owls\nada,Owls\n", team_column="Team")
    enrol(spring, "Name,Team\nNew Face,Owls\n", team_column="Team")

    graded = {each.user: each.bot for each in spring.grades("shield").students}
    assert graded == {"ada": "ace", "New Face": None}
    assert {each.bot for each in autumn.grades("cup").students} == {"ace"}
    assert [user.name for user in spring.list_users().users] == ["boss", "ada", "New Face"]
    assert {each.tournament for each in spring.list_submissions().submissions} == {"shield"}
    assert {each.tournament for each in spring.list_actions().actions} == {None, "shield"}
    assert [each.name for each in ada.list_tournaments().tournaments] == ["shield"]
    assert ada.source("ace@1") == spring.source("ace") != autumn.source("ace")


def test_staff_cannot_reach_into_another_course(local):
    open_course(local, "main", "cup")
    boss, _ = open_course(local, "spring", "shield")
    local.add_user("only-in-main")

    for attempt in (
        lambda: boss.create_tournament(TournamentOptions("copy", copy_of="cup")),
        lambda: boss.edit_tournament("shield", TournamentChanges(copy_of="cup")),
        lambda: boss.list_users("cup", course="spring"),
        lambda: boss.change_team("red", ["ada"], tournament="cup", course="spring"),
        lambda: boss.reissue_token("only-in-main"),
        lambda: boss.backup(local.arena.database.location + ".copy"),
        lambda: boss.invite_worker("mine"),
    ):
        with pytest.raises((Forbidden, InputError)):
            attempt()
    # Giving oneself the email of someone elsewhere does not make one's token theirs.
    local.edit_user("boss", email="boss@example.edu")
    boss.edit_user("boss", email="boss@example.edu")
    token = boss.make_token().token
    assert [each.course for each in local.for_token(token).me().courses] == ["spring"]


def test_someone_in_several_courses_names_one_unless_it_is_main(local):
    token = local.add_user("boss", organiser=True).token
    for name in ("autumn", "spring"):
        local.for_token(token).create_course(name)
    local.for_token(token).add_user("ada")
    assert len(local.list_users().users) == 2

    local.archive_course("main")
    with pytest.raises(InputError, match="several courses: autumn, spring"):
        local.for_token(token).add_user("bob")
    local.archive_course("autumn")
    local.for_token(token).add_user("bob")
    assert [user.name for user in local.list_users(course="SPRING").users] == ["boss", "bob"]
    with pytest.raises(NotFound, match="Did you mean"):
        local.list_users(course="sprint")


def test_each_course_gets_a_final_without_naming_it(local):
    for course, tournament in (("main", "cup"), ("spring", "shield")):
        open_course(local, course, tournament)
    for _ in range(2):
        finals = [
            local.start_final(each, precision=1000, confirm=True) for each in ("cup", "shield")
        ]
        assert [(f.name, f.course) for f in finals] == [
            ("final", "main"),
            ("spring-final", "spring"),
        ]
    play_out(local, "spring-final")
    assert local.grades("spring-final").provisional == []


def test_an_archived_course_can_be_read_and_takes_nothing_until_it_is_restored(local):
    boss, ada = open_course(local, "spring", "shield")
    waiting = upload(ada, "ace", "last", "shield")
    with pytest.raises(InputError, match="ada"):
        boss.archive_course("spring")
    finish_check(local, waiting)
    before = boss.grades("shield"), ada.source("ace")
    boss.archive_course("spring")

    for attempt in (
        lambda: upload(ada, "ace", "more", "shield"),
        lambda: ada.withdraw("shield", "ace"),
        lambda: boss.delete_tournament("shield", confirm=True),
        lambda: local.import_roster(roster_file("Name\nBo"), "spring"),
        lambda: local.create_tournament(TournamentOptions("new", course="spring")),
        lambda: local.play_all("shield", 50, lambda *_: None),
    ):
        with pytest.raises(Forbidden, match="spring is archived"):
            attempt()
    assert (boss.grades("shield"), ada.source("ace")) == before
    boss.archive_course("spring", archived=False)
    assert finish_check(local, upload(ada, "ace", "more", "shield")).is_entered


def test_only_these_requests_change_an_archived_course():
    allowed = {
        name
        for name, each in all_operations().items()
        if each.has_course and each.route and each.route.method != "GET" and not each.changes
    }
    assert allowed == {"archive_course", "erase_user", "reissue_token", "revoke_token"}


def test_an_assistant_gives_extensions_on_record_and_cannot_move_everyones_deadline(local, clock):
    boss, _ = open_course(local, "main", "cup")
    boss.edit_tournament("cup", TournamentChanges(deadline=clock.after(60), hidden=True))
    helper = local.for_token(boss.add_user("helper", role=UserRole.ASSISTANT).token)

    with pytest.raises(Forbidden):
        helper.set_deadline("cup", clock.after(600))
    helper.set_deadline("cup", clock.after(600), "ada")

    last = boss.list_actions().actions[-1]
    assert (last.organiser, "ada" in last.action) == ("helper", True)
    assert [each.user for each in helper.grades("cup").students] == ["ada"]
    clock.now += 601
    assert boss.close_tournament("cup").seed
    assert helper.show_tournament("cup").seed is None
