"""The whole job in a browser, against the real `arena serve`."""

import csv
import io
import json
import zipfile

from playwright.sync_api import expect

from tests.support.bots import GREEDY, write_files
from tests.support.games import create
from tests.support.rosters import enrol

SOON = {"timeout": 120_000}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_text(name, exact=True).click()
    return started.value.path().read_bytes()


def log_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Log in")


def choose(page, label, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_label(label).set_input_files(file)


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_students_log_in_each_way_with_no_token_and_enter_a_bot(
    arena, local, open_page, mail_server, provider
):
    def by_university(page):
        provider.set_claims("u1", email="zash@example.edu", email_verified=True)
        follow(page, "Enter a bot", "Log in with your university account")
        page.get_by_placeholder("sub").fill("u1")
        press(page, "Authorize")

    def by_link(page):
        follow(page, "Enter a bot")
        page.get_by_label("Email").fill("bli@example.edu")
        press(page, "Mail me a link")
        page.goto(mail_server.link_for("bli@example.edu"))
        press(page, "Log in as bli@example.edu")

    def by_invitation(page):
        page.goto(arena("course", "invite", ARENA_PUBLIC_URL=url).stdout.strip())
        page.get_by_label("Name").fill("Cy")
        press(page, "Join")
        follow(page, "Go on", "Enter a bot")

    create(local, "rival", tournament="main")
    enrol(local, "Name,Email\nZoë Ash,zash@example.edu\nBo Li,bli@example.edu\n")
    arena.env |= mail_server.env | provider.env
    url = arena.serve("--sandbox", "process").url
    for way in (by_university, by_link, by_invitation):
        page = open_page(url, provider)
        page.goto("/")
        way(page)
        page.locator("#editor").get_by_label("Name").fill(way.__name__)
        press(page, "Enter this code")
        expect(page.locator("#rank")).to_contain_text("It is ranked", **SOON)
        assert not any("a99_" in cookie["value"] for cookie in page.context.cookies())

    owned = {user.name: user.bots for user in local.list_users().users}
    assert owned == {"Zoë Ash": ["by_university"], "Bo Li": ["by_link"], "Cy": ["by_invitation"]}
    arena("course", "announce", "Well done.")
    assert "Well done." in mail_server.take("zash@example.edu").get_content()


def test_a_student_goes_from_a_token_to_a_ranked_bot(arena, local, docker, open_page, tmp_path):
    create(local, "rival", tournament="main")
    token, page = local.add_user("ada").token, open_page(arena.serve().url)
    page.goto("/")
    follow(page, "Enter a bot")
    log_in(page, token)
    starter, editor = download(page, "download the starter"), page.get_by_label("bot.py")

    editor.fill(editor.input_value().rpartition("\n        return")[0])
    editor.press_sequentially("\nif view.count > 50:\nraise ValueError('too high')\n")
    editor.press("Shift+Tab")
    editor.press_sequentially("return view.moves[0]")
    broken = editor.input_value()
    press(page, "Enter this code")
    expect(page.locator("h1")).to_contain_text("was not entered", **SOON)
    write_files(tmp_path, {"same/bot.py": broken})
    told = arena("submit", "same", "--sandbox", "docker", status=1).stderr.splitlines()
    reason = next(line for line in told if "was not entered" in line).partition(": ")[2]
    assert "ValueError: too high" in reason
    expect(page.get_by_role("alert")).to_have_text(reason)

    follow(page, "Try again")
    expect(editor).to_have_value(broken)
    editor.fill(broken.replace("raise ValueError", "print"))
    page.locator("#editor").get_by_label("Name").fill("otter")
    page.locator("#editor").get_by_label("Note").fill("plays the first card")
    press(page, "Enter this code")
    expect(page.locator("#rank")).to_contain_text("It is ranked", **SOON)

    follow(page, "My bot", "Logs")
    expect(page.locator(".log").first).to_contain_text("too high")
    follow(page, "My bot", "Review")
    expect(page.locator(".leader")).to_contain_text("It gives away", **SOON)
    follow(page, "My bot", "Upload a new version")
    choose(page, "A source file", "mybot.zip", starter)
    press(page, "Upload and enter")
    expect(page.locator("h1")).to_have_text("otter is entered v2", **SOON)

    follow(page, "My bot")
    expect(page.locator("#attempts .tag")).to_have_text(["accepted", "accepted", "rejected"])
    press(page, "Go back to v1")
    expect(page.locator("#versions tr:has(.good)")).to_contain_text("plays the first card")
    follow(page, "Edit it here")
    expect(editor).to_have_value(broken.replace("raise ValueError", "print"))
    follow(page, "My bot")
    press(page, "Withdraw")
    press(page, "Yes, do it")
    expect(page.locator("main")).to_contain_text("It was withdrawn.")
    assert [entry.name for entry in local.show_tournament("main").entries] == ["rival"]


def test_an_organiser_goes_from_a_roster_to_the_grades(arena, local, open_page):
    create(local, tournament="last-year")
    token, url = (
        local.add_user("boss", organiser=True).token,
        arena.serve("--sandbox", "process").url,
    )
    page = open_page(url)
    page.goto("/login")
    log_in(page, token)
    follow(page, "New tournament")
    for label, value in {
        "Name": "spring",
        "Title": "The spring cup",
        "Description": "Beat **greedy**.",
        "Deadline": "2099-05-01T17:00",
        "Precision": "300",
    }.items():
        page.get_by_label(label).first.fill(value)
    page.get_by_label("Enter the four house bots").uncheck()
    press(page, "Create")

    follow(page, "Add people")
    roster = "Name;Email;Section\r\nZoë Ash;zoe@example.org;A\r\nBo Li;bo@example.org;B\r\n"
    roster += "Cy Ode;cy@example.org;A\r\nDi Fu;di@example.org;B\r\n"
    choose(page, "Roster", "class.csv", roster.encode("cp1252"))
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("cp1252 (Western European): Zoë Ash")
    page.get_by_label("Encoding").fill("cp1252")
    press(page, "Preview again")
    expect(page.locator("#preview")).to_contain_text("Would add 4 users")
    press(page, "Import")
    tokens = {row["email"][:2]: row for row in rows_of(download(page, "Download tokens.csv"))}

    for student, code in (("zo", GREEDY), ("bo", GREEDY.replace("max", "min")), ("cy", "def (")):
        plain = open_page(url, java_script_enabled=False)
        plain.goto("/t/spring/enter")
        log_in(plain, tokens[student]["token"])
        choose(plain, "A source file", "bot.py", code.encode())
        press(plain, "Upload and enter")
    expect(plain.locator("h1")).to_contain_text("was not entered", **SOON)
    plain.goto("/t/spring")
    expect(plain.locator("#description strong")).to_have_text("greedy")

    follow(page, "Class")
    expect(page.locator("#class .tag")).to_have_text(
        ["entered", "entered", "rejected", "never tried"]
    )
    follow(page, "1 never tried", tokens["di"]["name"])
    page.get_by_label("Until").fill("2099-05-03T12:00")
    press(page, "Extend")
    assert list(local.show_tournament("spring").extensions) == [tokens["di"]["name"]]
    press(page, "New token")
    press(page, "Yes, do it")
    assert (
        local.for_token(page.locator("#tokens code").text_content()).caller.name
        == tokens["di"]["name"]
    )

    follow(page, "Class", tokens["bo"]["name"])
    press(page, "Withdraw and ban")
    press(page, "Yes, do it")
    follow(page, "Console")
    expect(page.locator("#class tr:has-text('banned')")).to_contain_text(tokens["bo"]["name"])
    follow(page, tokens["bo"]["name"])
    press(page, "Lift the ban, and enter it again")
    follow(page, "Console", "Record")
    expect(page.locator("#attempts tbody tr")).to_have_count(3)

    follow(page, "Class", tokens["di"]["name"])
    page.get_by_label("Until").fill("2099-05-01T17:00")
    press(page, "Extend")
    follow(page, "Settings", "Play a final")
    page.get_by_label("Precision").fill("300")
    press(page, "Start the final")
    press(page, "Yes, do it")
    expect(page.locator(".leader")).to_contain_text("are verified", **SOON)
    follow(page, "Look for copies and thrown games")
    expect(page.locator(".leader")).to_contain_text("among 2 entries", **SOON)
    follow(page, "Downloads")
    grades = rows_of(download(page, "Download the grades"))
    assert [(row["Name"], row["Section"], row["status"], bool(row["elo"])) for row in grades] == [
        ("Zoë Ash", "A", "entered", True),
        ("Bo Li", "B", "entered", True),
        ("Cy Ode", "A", "rejected", False),
        ("Di Fu", "B", "never tried", False),
    ]
    code = zipfile.ZipFile(io.BytesIO(download(page, "Download the code")))
    assert code.read(f"code/{grades[0]['bot']}/bot.py").decode() == GREEDY
    assert {row["owner"] for row in rows_of(code.read("owners.csv"))} == {
        g["user"] for g in grades[:2]
    }
    assert json.loads(download(page, "Download the export").splitlines()[0])["hidden"]
