"""Other languages on the site, and through a server and its worker."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.cluster import Cluster
from tests.support.games import create
from tests.support.languages import require_installed, starter_text, take_languages
from tests.support.site import Visitor, words_of
from tests.support.uploads import finish_check


def test_the_console_adds_a_language_and_holds_the_tournament_to_it(site, local):
    require_installed("c")
    boss, ada, page = site.visitor("boss"), site.visitor("ada"), "/t/cup/console/languages"

    assert boss.send_form(f"{page}/c").status_code == 303
    assert boss.send_form(page, c="on").status_code == 303

    assert local.show_tournament("cup").languages == ["c"]
    assert "Add C " not in words_of(boss.get(page))
    assert "A bot is a few lines of C that" in words_of(ada.get("/t/cup/enter?language=java"))
    refused = ada.send_form("/t/cup/enter", code="pass")
    assert "cup takes only C, and not Python" in words_of(ada.get(refused.headers["location"]))


def test_the_starter_and_the_editor_keep_to_a_language(site, local):
    take_languages(local, "java")
    ada, code = site.visitor("ada"), starter_text("java")

    starter = zipfile.ZipFile(io.BytesIO(ada.get("/starter.zip?language=java").content))
    ada.send_form("/t/cup/enter", files={"file": ("Otter.java", code)})
    finish_check(local, 1)

    assert starter.read("mybot/Bot.java").decode() == code
    assert ada.get("/starter.zip?language=..").status_code == 404
    assert 'name="filename" value="Otter.java"' in ada.get("/t/cup/enter?edit=ace@2").text


@pytest.mark.usefixtures("docker")
def test_a_student_enters_c_in_the_browser_and_a_worker_builds_it(arena, local, open_page):
    cluster, soon = Cluster(arena, None), {"timeout": 120_000}
    create(local, "rival", tournament="main")
    take_languages(local, "c")
    server = cluster.server()
    cluster.worker("docker", join=cluster.invite())
    cluster.service.arena.database.close()
    page = open_page(server.url)
    with Visitor(server.url, local.add_user("ada").token) as ada:
        ada.log_in_browser(page)

    page.goto("/t/main/enter")
    page.get_by_role("link", name="C", exact=True).click()
    editor = page.get_by_label("bot.c")
    expect(editor).to_have_value(starter_text("c"))
    editor.fill(broken := starter_text("c").replace("return 0;", "return <b>;"))
    page.get_by_role("button", name="Enter this code").click()
    expect(page.get_by_role("alert")).to_have_text("It does not compile.", **soon)
    expect(page.locator("pre.log")).to_contain_text("return <b>;")

    page.get_by_role("link", name="Try again").click()
    expect(editor).to_have_value(broken)
    editor.fill(broken.replace("<b>", "1"))
    page.get_by_role("button", name="Enter this code").click()
    expect(page.locator("#rank")).to_contain_text("It is ranked", **soon)
