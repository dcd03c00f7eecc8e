import re

from playwright.sync_api import expect

from referee.contest.results.reports import GameFilter
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentOptions
from referee.play.bundle.bundle import Bundle, File
from referee.play.review.one_game import review_game
from referee.web import viewer_data
from referee.web.standalone import viewer_file
from tests.support.bots import otter
from tests.support.games import some_replays

SUITS = str.maketrans("♣♦♥♠", "CDHS")


def hand(page, seat):
    cards = page.locator(f'.seat[data-seat="{seat}"] .card').all_text_contents()
    return [card.translate(SUITS) for card in cards]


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


def test_the_viewer_works_as_one_file(page, arena, local, tmp_path, site):
    id = next(f"{n}-1" for n in (1, 2, 3) if site.markup in local.replay(f"{n}-1").seats)
    arena("replay", id, "--html", "game.html")
    page.goto((tmp_path / "game.html").as_uri())
    page.keyboard.press("End")
    game = local.replay(id)
    expect(page.locator(".result")).to_contain_text(f"{game.seats[game.winner]} wins.")
    expect(page.locator("body")).to_contain_text(site.markup)
    expect(page.locator(".chance")).to_have_count(2)


def test_it_shows_the_reviews_chances_and_marks_its_costly_moves(page, local):
    turns = review_game(local.replay("1-1")).turns
    costly = [turn for turn in turns if turn.cost >= 0.01]
    page.goto("/games/1-1")
    expect(page.locator(".chart .costly")).to_have_count(len(costly))
    assert {"0%", "50%", "100%", "99"} <= set(page.locator(".chart text").all_text_contents())

    page.get_by_role("button", name="Next costly move").click()

    best = costly[0].moves[0]
    expect(page.locator(".turn")).to_contain_text(f"Turn {costly[0].turn} of")
    expect(page.locator(".chance")).to_have_text([f"{c:.0%} to win" for c in costly[0].chances])
    assert (
        page.locator(".advice")
        .text_content()
        .translate(SUITS)
        .endswith(f"Best was {best.card} for {best.count}.")
    )
    page.keyboard.press("End")
    expect(page.locator(".luck")).to_contain_text("that each gained from its own cards")


# The page without the one control that differs, after each step of the whole game.
EVERY_FRAME = """() => {
  const viewer = document.getElementById("viewer"), frames = [];
  viewer.querySelector("select[aria-label='Whose view']").remove();
  const step = [...viewer.querySelectorAll("button")].find((each) => each.textContent === "Step");
  const last = viewer.querySelector("input").max;
  for (let at = 0; at <= last; at++, step.click()) frames.push(viewer.innerHTML);
  return frames;
}"""


def test_a_seats_view_is_the_same_as_with_only_what_that_seat_saw(page, local, log_in):
    source = otter(act="self.note(f'<b>holds {view.hand}'); print('<i>', view.hand)")
    noting = Bundle({"bot.py": File(source.encode())}, "x")
    local.create_tournament(TournamentOptions("noted", games=1))
    for name in ("one", "two"):
        local.wait_for_checks([local.submit("noted", Upload(name), noting)])
    local.play_matches("noted", "one", lambda *_: None)
    game = local.list_games("noted", GameFilter()).games[0].id
    log_in("boss")

    def frames(address):
        page.goto("about:blank")
        page.goto(f"/games/{game}{address}")
        return page.evaluate(EVERY_FRAME)

    chosen, everything = frames("#seat=1"), frames("")
    assert chosen == frames("?seat=1")
    for mark in ("Its note: &lt;b&gt;holds", "It printed:\n&lt;i&gt;", "Best was", "% to win"):
        assert 0 < "".join(chosen).count(mark) < "".join(everything).count(mark), mark


def test_the_table_fills_a_projector_and_plays_at_the_chosen_speed(page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.clock.install(time=0)
    page.goto("/games/1-1")
    page.clock.pause_at(60)
    felt = page.locator(".felt").bounding_box()
    assert felt["width"] > 1850
    assert felt["height"] > 600
    assert page.evaluate("document.documentElement.scrollHeight") == 1080

    def steps_in(milliseconds, speed):
        page.get_by_role("button", name="Start").click()
        page.get_by_label("Speed").select_option(speed)
        page.get_by_role("button", name="Play").click()
        page.clock.run_for(milliseconds)
        return page.get_by_label("Position in the game").input_value()

    assert steps_in(8000, "1") == steps_in(2000, "4") != steps_in(2000, "1")


def test_a_very_long_game_and_a_table_with_no_model_are_shown_without_chances(
    page, tmp_path, monkeypatch
):
    (usual,), (unfitted,) = some_replays(games=1), some_replays("junior", games=1)
    assert "review" in viewer_data.viewer_data(usual, None, with_notes=False)
    monkeypatch.setattr(viewer_data, "MAX_REVIEWED_TURNS", usual.plays - 1)
    for number, replay in enumerate((usual, unfitted)):
        (file := tmp_path / f"{number}.html").write_text(viewer_file(replay, None))
        page.goto(file.as_uri())
        page.keyboard.press("c")
        page.keyboard.press("End")
        expect(page.locator(".result")).to_contain_text("wins.")
        assert (page.locator(".chance").count(), page.locator(".chart").count()) == (0, 1)


def test_the_keys_go_back_play_and_change_the_view_and_the_address_follows(page):
    page.goto("/games/1-1#turn=3")
    for key in ("ArrowLeft", "v", "v"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("#turn=2&seat=1$"))
    page.keyboard.press("Home")
    expect(page.locator(".turn")).to_contain_text("Turn 0 of")
    for label in ("Pause", "Play"):
        page.keyboard.press("Space")
        expect(page.get_by_role("button", name=label)).to_be_visible()
