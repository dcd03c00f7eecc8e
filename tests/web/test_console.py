"""Two organisers in the console at once, and what only its pages do."""

import io
import re
import zipfile
from datetime import UTC, datetime
from html import unescape

import pytest

from referee.common.errors import InputError
from referee.contest.tournaments.options import TournamentChanges
from tests.support.command import wait_until
from tests.support.games import play_out
from tests.support.site import words_of
from tests.support.uploads import finish_check, set_aside, upload

CONSOLE = "/t/cup/console"
MAY, JUNE = datetime(2099, 5, 1, tzinfo=UTC), datetime(2099, 6, 1, tzinfo=UTC)


@pytest.fixture
def boss(site):
    return site.visitor("boss")


def untouched_form(page):
    """The fields that a browser would send back from a page in which nothing was edited."""
    loaded = re.findall(r'name="loaded_(\w+)" value="(.*?)"', page.text, re.DOTALL)
    return {f"{p}{name}": unescape(value) for name, value in loaded for p in ("", "loaded_")}


def test_saving_settings_that_were_opened_earlier_keeps_a_colleagues_change(boss, local):
    local.edit_tournament("cup", TournamentChanges(hide_owners=False))
    form = untouched_form(boss.get(f"{CONSOLE}/settings"))
    local.edit_tournament("cup", TournamentChanges(deadline=MAY, hide_owners=True, bots_per_user=2))

    assert boss.send_form(f"{CONSOLE}/settings", **form | {"title": "Mine"}).status_code == 303

    cup = local.show_tournament("cup")
    assert (cup.title, cup.deadline, cup.hide_owners, cup.bots_per_user) == ("Mine", MAY, True, 2)


def test_two_changes_to_one_setting_save_nothing_and_keep_what_was_typed(boss, local):
    form = untouched_form(boss.get(f"{CONSOLE}/settings")) | {"title": "Mine", "description": "Hi"}
    local.edit_tournament("cup", TournamentChanges(title="Theirs"))

    answer = boss.send_form(f"{CONSOLE}/settings", **form)

    assert "Someone else has changed the title" in words_of(answer)
    assert 'value="Mine"' in answer.text
    assert (local.show_tournament("cup").title, local.show_tournament("cup").description) == (
        "Theirs",
        "",
    )


def test_a_students_page_that_was_opened_earlier_undoes_no_extension_team_or_name(boss, local):
    local.set_deadline("cup", MAY)
    form = untouched_form(boss.get(page := f"{CONSOLE}/users/ada"))
    local.set_deadline("cup", JUNE, "ada")
    local.change_team("red", ["ada"])

    for action, edit in (("extension", {"deadline": "2099-05-09T12:00"}), ("team", {"team": "x"})):
        assert boss.send_form(f"{page}/{action}", **form).status_code == 303
        assert "Someone else" in words_of(boss.send_form(f"{page}/{action}", **form | edit))

    assert (local.show_tournament("cup").extensions, local.list_users(None).users[0].team) == (
        {"ada": JUNE},
        "red",
    )
    local.rename_user("ada", "Ada")
    assert boss.send_form(f"{page}/rename", name="ada").status_code == 404


def test_a_team_in_a_closed_tournament_changes_only_by_the_form_that_corrects_it(boss, local):
    local.close_tournament("cup")
    for fields, graded_with in (({}, None), ({"correct": "yes"}, "red")):
        boss.send_form(f"{CONSOLE}/users/ada/team", team="red", **fields)
        assert local.grades("cup").students[0].team == graded_with


def test_the_last_organiser_cannot_revoke_their_own_token(boss, local, site):
    local.revoke_token(local.add_user("former", organiser=True).name)
    answer = boss.delete("/api/v1/users/boss/token")
    assert (answer.status_code, "the last organiser" in answer.text) == (400, True)

    local.add_user("deputy", organiser=True)
    assert boss.delete("/api/v1/users/boss/token").status_code == 204


def test_submitted_is_when_the_upload_arrived(site, local, clock):
    ada = local.for_token(site.tokens["ada"])
    clock.set(MAY)
    id = upload(ada, "ace", "new")
    clock.set(JUNE)
    finish_check(local, id)

    page = site.visitor("ada").get("/t/cup/bots/ace").text

    assert ("2099-05-01" in page, "2099-06-01" in page) == (True, False)


def test_code_that_an_organiser_downloads_is_marked_as_a_users(site):
    def marks(who, path):
        archive = zipfile.ZipFile(io.BytesIO(site.visitor(who).get(path).content))
        return sum(name.endswith(".arena-user-code") for name in archive.namelist())

    one = "/t/cup/bots/ace/code.zip?version=1"
    assert (marks("boss", one), marks("ada", one)) == (1, 0)
    assert marks("boss", f"{CONSOLE}/code.zip") == 3


def test_a_final_waits_for_an_upload_and_then_leads_to_the_grades(boss, site, local):
    set_aside(local, id := upload(local.for_token(site.tokens["ada"]), "ace", "new"))
    assert "Play a final" in words_of(boss.get(f"{CONSOLE}/grades.csv"))
    assert "not final" in words_of(boss.get(f"{CONSOLE}/downloads"))
    fields = {"name": "final", "precision": "1000", "confirm": "yes"}
    assert f"ada (submission {id}, waiting)" in words_of(
        boss.send_form(f"{CONSOLE}/final", **fields)
    )
    finish_check(local, id)

    page = boss.send_form(f"{CONSOLE}/final", **fields).headers["location"]

    assert "It plays in rounds" in words_of(boss.get(page))
    play_out(local, "final")
    wait_until(lambda: "are verified" in words_of(boss.get(page)))
    assert "\nace," in boss.get("/t/final/console/grades.csv").text


def test_an_upload_that_was_set_aside_can_be_rejected_from_the_status_page(boss, site, local):
    set_aside(local, id := upload(local.for_token(site.tokens["ada"]), "ace", "new"))
    assert "keeps the time" in words_of(site.visitor("ada").get(f"/t/cup/submissions/{id}"))
    with pytest.raises(InputError, match="set aside"):
        local.close_tournament("cup")

    boss.send_form(re.search(r'action="([^"]*/reject)"', boss.get("/status").text)[1], confirm="y")

    assert local.close_tournament("cup").closed
