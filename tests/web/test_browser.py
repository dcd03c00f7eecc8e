import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.support.games import enter, play_waiting


def hand(page, seat):
    cards = page.locator(f'.seat[data-seat="{seat}"] .card').all_text_contents()
    return [card.translate(str.maketrans("♣♦♥♠", "CDHS")) for card in cards]


def test_stepping_through_a_replay_shows_each_count_and_ends_at_its_winner(page, local):
    game = local.replay("1-1").to_json()
    page.goto("/games/1-1")
    assert [hand(page, seat) for seat in (0, 1)] == [deal["cards"] for deal in game["events"][1:3]]

    counts = []
    while not page.locator(".result").text_content():
        page.keyboard.press("ArrowRight")
        counts += re.findall(r" plays \S+ for (-?\d+)", page.locator(".caption").text_content())

    assert counts == [str(event["count"]) for event in game["events"] if event["type"] == "play"]
    expect(page.locator(".winner .name")).to_have_text(game["seats"][game["winner"]])


def test_a_seats_view_shows_no_other_hand(page, local):
    page.goto("/games/1-1")
    page.get_by_label("Whose view").select_option("1")
    assert hand(page, 1) == local.replay("1-1").to_json()["events"][2]["cards"]
    for _ in range(15):
        assert hand(page, 0) == ["", "", ""]
        page.get_by_role("button", name="Step").click()


def test_next_bust_scrubbing_playing_and_the_link_to_a_turn(page):
    page.goto("/games/1-1")
    page.keyboard.press("b")
    expect(page.locator(".caption")).to_contain_text("is stuck at")
    caption, link = (
        page.locator(".caption").text_content(),
        page.locator(".turn").get_attribute("href"),
    )
    page.get_by_label("Position in the game").fill("2")
    expect(page.locator(".turn")).to_contain_text("Turn 2 of")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".turn")).not_to_contain_text(re.compile("Turn [23] of"))

    page.goto("/")
    page.goto(f"/games/1-1{link}")
    expect(page.locator(".caption")).to_have_text(caption)


def test_markup_in_a_name_or_a_log_stays_text_on_every_page_even_on_a_phone(page, site, local):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/login")
    page.get_by_label("Token").fill(site.tokens["bob"])
    page.get_by_role("button", name="Log in").click()
    bot = f"/t/cup/bots/{quote(site.markup, safe='')}"
    game = next(f"/games/{n}-1" for n in (1, 2, 3) if site.markup in local.replay(f"{n}-1").seats)
    shown = dict.fromkeys(["/t/cup", "/t/cup/games", bot, game], site.markup)
    shown |= {f"{bot}/logs": site.log, "/t/cup/enter": f"arena login {site.url}"}
    shown |= {"/": "cup", "/t/cup/rules": local.tournament("cup").seed_hash, "/status": "Status"}

    for path, text in shown.items():
        page.goto(path)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("main img")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_standings_refresh_by_themselves(page, local):
    page.goto("/t/cup")
    enter(local, "newcomer")
    play_waiting(local)
    expect(page.locator("#standings")).to_contain_text("newcomer", timeout=15_000)


def test_the_viewer_works_as_one_file(page, arena, local, tmp_path, site):
    id = next(f"{n}-1" for n in (1, 2, 3) if site.markup in local.replay(f"{n}-1").seats)
    arena("replay", id, "--html", "game.html")
    page.goto((tmp_path / "game.html").as_uri())
    page.keyboard.press("End")
    game = local.replay(id)
    expect(page.locator(".result")).to_contain_text(f"{game.seats[game.winner]} wins.")
    expect(page.locator("body")).to_contain_text(site.markup)
