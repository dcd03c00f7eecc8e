"""Every page in a browser."""

import re
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from referee.contest.people.roster_file import RosterFile
from referee.contest.tournaments.options import TournamentChanges
from referee.service.user_import import import_users
from referee.web import render
from tests.support.command import ROOT
from tests.support.games import create, enter, play_out, play_waiting
from tests.support.marks import soak
from tests.support.uploads import finish_check

PHONE, PROJECTOR = {"width": 360, "height": 740}, {"width": 1920, "height": 1080}


@pytest.fixture
def rendered(monkeypatch):
    """The templates that the server has used."""
    used, original = set(), render._templates.get_template
    monkeypatch.setattr(
        render._templates, "get_template", lambda name, *_: used.add(name) or original(name)
    )
    return used


def every_page(page, site, local, log_in, mail):
    """Opens each in turn, and gives the text full of markup that it must show, if any."""
    markup, bot = site.markup, f"/t/cup/bots/{quote(site.markup, safe='')}"
    description = f"### Marks\n\n{markup[:-5]}\n\n![a](http://127.0.0.1:1/a)\n\n|a|\n|-:|\n|b|"
    deadline = datetime(2099, 1, 1, tzinfo=UTC)
    local.edit_tournament(
        "cup", TournamentChanges(title=markup, description=description, deadline=deadline)
    )
    roster = f'Name,Section\nbob,"{markup.replace(chr(34), 2 * chr(34))}"\n'.encode()
    import_users(local, RosterFile(data=roster), lambda *_: None)
    game = next(f"/games/{n}-1" for n in (1, 2, 3) if markup in local.replay(f"{n}-1").seats)
    create(local, "ace", "spare", tournament="final", hidden=True)
    play_waiting(local, "final")
    bob, code = (
        site.visitor("bob"),
        local.arena.stock.bundle(local.show_bot("cup", markup).versions[0].digest, ""),
    )
    bob.post(
        httpx.URL("/api/v1/tournaments/cup/submissions", params={"name": markup, "note": markup}),
        content=code.to_zip(),
    )
    for _ in range(2):
        bob.send_form("/t/cup/enter", code="pass")
    finish_check(local, 2, refusal=f"{markup}\n{markup}")

    def visit(pages):
        for path, text in pages.items():
            page.goto(path)
            if not path.endswith("submissions/3"):
                expect(page.get_by_label("Working")).to_have_count(0, timeout=60_000)
            if path.endswith("present"):
                expect(page.get_by_role("button", name="Previous")).to_be_disabled(timeout=60_000)
            yield text

    yield from visit({"/t/cup/enter": "", "/guide": "", "/status": "", "/t/no": ""})
    yield from visit({"/login": ""})
    page.get_by_label("Email").fill("ada@example.edu")
    page.get_by_role("button", name="Mail me a link").click()
    yield "on its way"
    yield from visit({mail.link_for("ada@example.edu"): "Log in as", local.invite().path: "Join"})
    page.get_by_label("Name").fill(markup[:20])
    page.get_by_role("button", name="Join").click()
    yield markup[:20]
    local.for_token(site.tokens["boss"]).create_course(markup)
    local.announce(markup[:-5])
    local.release_marks("cup", f"# {markup}\n[points]\nentered = 7.5", confirm=True)
    local.for_token(site.tokens["bob"]).make_token(markup)
    log_in("bob")
    yield from visit({"/account": markup, "/confirm": "", "/t/cup/mark": "7.5 out of 7.5"})
    yield from visit(
        dict.fromkeys(["/", "/t/cup/games", "/t/cup/head-to-head", bot, f"{bot}/review"], markup)
        | dict.fromkeys([f"/t/cup/submissions/{id}" for id in (1, 2, 3)], markup)
        | {"/t/cup": markup[:-5], game: markup, f"{bot}/logs": site.log, "/t/cup/rules": ""}
        | {"/t/cup/enter": markup, "/t/cup/mine?attempts=true": markup, "/t/final": ""}
    )
    log_in("boss")
    console = "/t/cup/console"
    yield from visit(
        dict.fromkeys([console, f"{console}/record", f"{console}/integrity"], markup)
        | dict.fromkeys(["/new", f"{console}/settings", f"{console}/downloads"], "")
        | {f"{console}/workers": "other machines", f"{console}/languages": "Add Java"}
        | {"/courses": markup, f"{console}/announcements": markup[:-5], f"{console}/marks": markup}
        | {"/t/cup/present": markup}
    )
    for slide in range(1, 8):
        page.keyboard.press("ArrowRight")
        if slide in (1, 2, 3, 7):
            yield ""
    yield from visit({f"{console}/users/bob": markup})
    expect(page.locator("#roster")).to_contain_text(markup)
    page.get_by_role("button", name="Withdraw and ban").click()
    yield markup
    for tab, button in (("settings", "Check rejected uploads again"), ("roster", "Make a link")):
        page.goto(f"{console}/{tab}")
        page.get_by_role("button", name=button).click()
        yield ""
    yield from visit({f"{console}/roster": ""})
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": f"Name\n{markup[:28]}".encode()}
    page.get_by_label("Roster").set_input_files(file)
    for button in ("Preview", "Import"):
        page.get_by_role("button", name=button, exact=True).click()
        yield markup[:28]
    yield from visit({f"{console}/final?name=exam": ""})
    for id in (2, 3):
        local.reject_upload(id, confirm=True)
    local.start_final("cup", "exam", 1000, confirm=True)
    play_out(local, "exam")
    yield from visit({f"{console}/final?name=exam": "are verified"})


@pytest.mark.parametrize(
    ("size", "colours"),
    [(PHONE, "light"), soak(PROJECTOR, "light"), soak(PHONE, "dark"), soak(PROJECTOR, "dark")],
    ids=["light phone", "light projector", "dark phone", "dark projector"],
)
def test_every_page_passes_axe_fits_the_screen_and_keeps_markup_as_text(
    page, site, local, log_in, mail, university, rendered, size, colours
):
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=colours, reduced_motion="reduce")
    axe = Axe()
    for text in every_page(page, site, local, log_in, mail):
        expect(page.locator("main")).to_contain_text(text)
        page.wait_for_load_state()
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
        assert axe.run(page).response["violations"] == [], page.url
    folder = Path(render.__file__).with_name("templates")
    pages = {file for file in folder.rglob("*.html") if "extends" in file.read_text()}
    assert {folder / name for name in rendered} >= pages - {folder / "console/base.html"}


@pytest.mark.soak
def test_every_page_of_the_guide_passes_axe_on_a_phone(page):
    page.set_viewport_size(PHONE)
    for file in (ROOT / "docs").glob("*.md"):
        page.goto(f"/guide/{file.stem}")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], page.url
        assert Axe().run(page).response["violations"] == [], page.url


def test_the_standings_refresh_by_themselves(page, local):
    enter(local, "newcomer")
    page.goto("/t/cup")
    expect(page.locator("#round")).to_contain_text("This round is 50% played")
    play_waiting(local)
    expect(page.locator("#round")).to_contain_text("played all their games", timeout=15_000)
    expect(page.locator("#standings")).to_contain_text("newcomer", timeout=15_000)


def test_the_heat_map_leads_to_its_games_and_any_row_is_reachable(page, local):
    create(local, *(f"bot{n:02}" for n in range(26)), tournament="big", games=2, scoring="wins")
    play_waiting(local, "big")
    first, second, *_, last = local.standings("big").bots
    page.set_viewport_size(PHONE)
    page.goto("/")
    expect(page.locator(".featured .leader")).to_contain_text(f"{first.name} leads a field of 26")

    page.goto("/t/big")
    expect(
        page.locator("#rank-1").get_by_role("cell", name=first.places, exact=True)
    ).to_be_visible()
    expect(page.locator(".axis").get_by_text("1500")).to_be_visible()
    page.locator(".heat td a").first.click()
    page.wait_for_load_state()
    seats = page.locator("#games td:nth-child(2)").all_text_contents()
    assert [set(each.split(", ")) for each in seats] == [{first.name, second.name}] * 2

    page.goto("/t/big")
    page.get_by_role("link", name="any bot against the whole field").click()
    page.get_by_label("Bot").select_option(last.name)
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#opponents tbody tr")).to_have_count(25)
    expect(page.locator(".legend")).to_contain_text(last.name)


def test_the_presenter_goes_from_last_to_first_with_highlights_and_then_reveals(
    page, local, log_in
):
    create(
        local,
        *(f"bot{n:02}" for n in range(9)),
        tournament="final",
        copy_of="cup",
        games=6,
        hidden=True,
        hide_owners=True,
    )
    play_waiting(local, "final")
    names = [bot.name for bot in local.standings("final").bots]
    log_in("boss")
    page.goto("/")
    expect(page.locator(".featured")).not_to_contain_text(names[0])
    page.get_by_role("link", name="Present").click()
    forward, slides = page.get_by_role("button", name="Next"), []
    expect(page.get_by_role("button", name="Previous")).to_be_disabled(timeout=60_000)
    while forward.is_enabled():
        forward.click()
        slides.append(
            (page.locator("h1").text_content(), page.locator(".who b").all_text_contents())
        )
        expect(page.locator("#stage")).not_to_contain_text("ada")
        if slides[-1][0] == "The greatest comeback":
            assert set(page.locator(".seat .name").all_text_contents()) == set(names[:2])
            expect(page.get_by_role("button", name="Pause")).to_be_visible()
            page.keyboard.press("p")
            expect(page.get_by_role("button", name="Play")).to_be_visible()
            for key, title in (("PageUp", "Two are left"), ("PageDown", "The greatest comeback")):
                page.keyboard.press(key)
                expect(page.locator("h1")).to_have_text(title)

    assert [shown for _, shown in slides[:9]] == [
        names[10:],
        *(names[n:10] for n in range(9, 1, -1)),
    ]
    assert slides[9] == ("Two are left", sorted(names[:2], key=str.lower))
    assert slides[10][0] == "The greatest comeback"
    assert [shown for _, shown in slides[-3:]] == [names[1:2], names[:1], names[:10]]
    assert local.show_tournament("final").hidden
    page.get_by_role("button", name="Show everyone the results").click()
    expect(page.locator("#standings")).to_be_visible()
    assert not local.show_tournament("final").hidden


def test_a_deadline_is_typed_and_shown_in_the_readers_own_zone(site, local, open_page):
    page = open_page(site.url, timezone_id="Asia/Kolkata", locale="en-GB")
    page.goto("/t/cup/console/settings")
    page.get_by_label("Token").fill(site.tokens["boss"])
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_label("Time zone")).to_have_value(re.compile("Asia/(Kolkata|Calcutta)"))
    page.get_by_label("Deadline").fill("2099-05-01T17:00")
    for _ in range(2):
        page.get_by_role("button", name="Save").click()
        expect(page.locator("header .deadline")).to_contain_text("1 May 2099, 17:00")
        expect(page.get_by_label("Deadline")).to_have_value("2099-05-01T17:00")
        assert local.show_tournament("cup").deadline == datetime(2099, 5, 1, 11, 30, 59, tzinfo=UTC)


def test_a_deadline_that_comes_twice_in_the_readers_zone_needs_its_offset(site, local, open_page):
    page = open_page(site.url, timezone_id="Europe/Berlin")
    page.goto("/t/cup/console/settings")
    page.get_by_label("Token").fill(site.tokens["boss"])
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    page.get_by_label("Deadline").fill("2035-10-28T02:30")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#problem")).to_contain_text("2035-10-28 02:30+01:00 for after")
    expect(page.get_by_label("Deadline")).to_have_value("2035-10-28T02:30")

    page.get_by_label("Time zone").fill("+01:00")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    page.get_by_label("Title").fill("Autumn cup")
    page.get_by_role("button", name="Save").click()

    expect(page.locator("header")).to_contain_text("Autumn cup")
    assert local.show_tournament("cup").deadline == datetime(2035, 10, 28, 1, 30, 59, tzinfo=UTC)
