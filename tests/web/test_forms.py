"""What the forms make of what they are sent."""

import base64
import re
import socket
from datetime import UTC, datetime

import pytest

from referee.common.errors import Unauthenticated
from referee.contest.tournaments.options import TournamentChanges
from referee.play.bundle.bundle import File, zip_of
from referee.web.markdown import description_html
from tests.support.bots import GREEDY, greedy_copy
from tests.support.command import ROOT, wait_until
from tests.support.site import words_of

ENTER, CONSOLE = "/t/cup/enter", "/t/cup/console"
NAMED_ZIP = zip_of({"bot.py": File(GREEDY.encode()), "bot.toml": File(b'name = "heron"')})


def upload(visitor, filename, data, **fields):
    return visitor.send_form(ENTER, {"file": (filename, data)}, **fields)


def test_a_bot_with_no_name_gets_one_that_does_not_say_whose_it_is(site, local):
    def name_for(user, filename, data=GREEDY, **fields):
        visitor = site.visitor(site.tokens.get(user) or local.add_user(user).token)
        assert upload(visitor, filename, data, **fields).status_code == 303
        return local.list_submissions("cup", user, 1).submissions[0].name

    assert name_for("ada", "other.py") == "ace"
    assert name_for("cyd", "Lynx.PY") == "Lynx"
    assert name_for("dev", "x.zip", NAMED_ZIP) == "heron"
    assert name_for("eli", "x.zip", NAMED_ZIP, name=" typed ") == "typed"
    for user, filename in (("fay", "bot (1).py"), ("gus", "gus_final.py"), ("hal", "ace.py")):
        assert re.fullmatch("[a-z]+-[a-z]+", name_for(user, filename))


def test_a_file_that_is_no_bot_gets_the_commands_reason_and_counts_towards_the_rate(site):
    ada = site.visitor("ada")
    for filename, reason in (("a.ipynb", "A notebook cannot be run"), ("a.zip", "zip is broken")):
        assert reason in words_of(ada.get(upload(ada, filename, "{}").headers["location"]))
    content = greedy_copy("ace", "new").to_zip()
    assert ada.post("/api/v1/tournaments/cup/submissions?name=ace", content=content).is_success

    answer = ada.send_form(ENTER, code="# </textarea> my work", note="my note")

    assert (answer.status_code, "3 times an hour" in words_of(answer)) == (429, True)
    assert "# &lt;/textarea&gt; my work</textarea>" in answer.text
    assert 'value="my note"' in answer.text


def test_the_editor_takes_a_megabyte(site):
    ada, unchosen = site.visitor("ada"), {"file": ("", b"")}
    assert ada.send_form(ENTER, unchosen, code="#" * 2**20).status_code == 303
    assert "maximum size of 1024KB" in ada.send_form(ENTER, unchosen, code="#" * (2**20 + 1)).text


def test_a_refusal_names_its_cause_in_the_forms_own_terms(site, local):
    ada = site.visitor("ada")
    assert "someone else's. Choose another. " in words_of(
        ada.send_form(ENTER, code="1", name="spare")
    )
    assert "Choose a file" in words_of(ada.send_form(ENTER))
    assert "500 characters" in words_of(ada.send_form(ENTER, code="1", note="x" * 501))
    local.close_tournament("cup")
    answer = ada.send_form(ENTER, code="# my work")
    assert ("is closed" in words_of(answer), "# my work" in answer.text) == (True, True)
    assert [each.state for each in local.list_submissions("cup", "ada", 9).submissions] == [
        "rejected"
    ] * 3


def test_forms_that_break_off_count_and_then_a_large_one_is_refused_unread(site, local):
    cookie = site.visitor("ada").headers["Cookie"]

    def begin():
        link = socket.create_connection(("127.0.0.1", site.port), timeout=30)
        link.sendall(
            f"POST {ENTER} HTTP/1.1\r\nHost: x\r\nCookie: {cookie}\r\n"
            "Content-Type: multipart/form-data; boundary=x\r\n"
            "Content-Length: 9999999\r\n\r\n".encode()
        )
        return link

    def attempts():
        return local.list_submissions("cup", "ada", 9).submissions

    wait_until(lambda: begin().close() or len(attempts()) >= 3)
    with begin() as link:
        assert link.recv(12).endswith(b"429")
    assert attempts()[0].reason == "The upload broke off. Send it again."


@pytest.mark.parametrize("address", ["//example.org", "/\\example.org", "https://x", "/\t/x"])
def test_logging_in_leads_back_only_to_this_site(site, address):
    def after(address):
        fields = {"token": site.tokens["ada"], "next": address}
        return site.visitor().post("/login", data=fields).headers["location"]

    assert (after(address), after(ENTER)) == ("/", ENTER)


def test_settings_that_are_refused_come_back_as_they_were_typed(site, local):
    boss = site.visitor("boss")
    for path, fields, cause in (
        (f"{CONSOLE}/settings", {"deadline": "2001-01-01T00:00"}, "has already passed"),
        (f"{CONSOLE}/settings", {"precision": "ten"}, "Cannot read 'ten' as the precision"),
        (f"{CONSOLE}/settings", {"precision": "nan"}, "from 0.1 to 1,000"),
        (f"{CONSOLE}/settings", {"title": "x" * 121}, "120 characters"),
        ("/new", {"name": "cup"}, "already a tournament"),
        ("/new", {"name": "x", "rules": str(ROOT / "pyproject.toml")}, "must be one of classic"),
    ):
        answer = boss.send_form(path, description="an hour's work", **fields)
        assert (answer.status_code, cause in words_of(answer)) == (400, True), cause
        assert "an hour's work" in words_of(answer)
    assert [each.description for each in local.list_tournaments().tournaments] == [""]


def test_saving_the_settings_moves_no_deadline_and_reveals_nothing(site, local):
    deadline = datetime(2099, 5, 1, 23, 59, 59, tzinfo=UTC)
    local.edit_tournament("cup", TournamentChanges(deadline=deadline, hidden=True))
    local.close_tournament("cup")
    site.visitor("boss").send_form(f"{CONSOLE}/settings", title="Cup", deadline="2099-05-01T23:59")
    report = local.show_tournament("cup")
    assert (report.title, report.deadline, report.hidden) == ("Cup", deadline, True)
    assert report.progress.games_done == 30


def test_a_roster_that_cannot_be_read_is_kept_for_another_try(site, local):
    boss, data = site.visitor("boss"), "Kto\nŁucja Żak\n".encode("cp1250")
    answer = boss.send_form(f"{CONSOLE}/roster", {"file": ("a.csv", data)}, encoding="utf-8")
    kept = re.search(r'name="data" value="(.*?)"', answer.text)[1]
    assert (answer.status_code, base64.b64decode(kept)) == (400, data)

    options = {"encoding": "cp1250", "column": "Kto", "has_heading": "yes", "confirm": "yes"}
    answer = boss.send_form(f"{CONSOLE}/roster", data=kept, **options)

    assert answer.headers["cache-control"] == "no-store"
    assert local.for_token(re.search(r"a99_\w+", answer.text)[0]).caller.name == "Łucja Żak"


def test_new_tokens_for_the_class_go_only_to_those_who_never_tried(site, local):
    old = {name: local.add_user(name).token for name in ("cyd", "dev")}
    local.revoke_token("dev")
    answer = site.visitor("boss").send_form(f"{CONSOLE}/tokens", confirm="yes")
    assert [local.for_token(t).caller.name for t in re.findall(r"a99_\w+", answer.text)] == ["cyd"]
    with pytest.raises(Unauthenticated):
        local.for_token(old["cyd"])


def test_an_organiser_cannot_lock_themselves_out(site):
    boss = site.visitor("boss")
    for action in ("revoke", "remove"):
        assert "lock you out" in words_of(
            boss.send_form(f"{CONSOLE}/users/boss/{action}", confirm="y")
        )
    assert boss.send_form(f"{CONSOLE}/users/boss/token", confirm="y").status_code == 200


def test_a_description_runs_nothing_loads_nothing_and_skips_no_level_of_heading():
    text = "#### A\n# B\n### C\n<script>x</script> [a](javascript:x) ![b](https://example.org/b)"
    html = description_html(text)
    assert re.findall(r"<(\w+)", html) == ["h2", "h2", "h3", "p", "a"]
    assert re.findall(r'href="(.*?)"', html) == ["https://example.org/b"]


def test_every_link_in_the_guide_leads_somewhere(site):
    visitor, pages = site.visitor(), {}
    for file in (ROOT / "docs").glob("*.md"):
        pages[f"/guide/{file.stem}"] = visitor.get(f"/guide/{file.stem}").text
    links = {
        (path or here, anchor)
        for here, text in pages.items()
        for path, anchor in re.findall(r'<a href="(?!https:)([^"#]*)#?([^"]*)"', text)
    }
    for template in (ROOT / "referee/web/templates").rglob("*.html"):
        links |= set(re.findall(r'"(/guide/[a-z-]+)#?([a-z-]*)"', template.read_text()))
    assert len(links) > 50
    for path, anchor in links:
        text = pages.get(path) or visitor.get(path).raise_for_status().text
        assert not anchor or f'id="{anchor}"' in text, (path, anchor)
    assert visitor.get("/guide/files/docs/%2e%2e/pyproject.toml").status_code == 404


def test_a_refusal_marks_its_field_and_links_to_the_way_out(site):
    ada, boss = site.visitor("ada"), site.visitor("boss")

    taken = ada.send_form("/t/cup/enter", code=GREEDY, name="spare")
    second = ada.send_form("/t/cup/enter", code=GREEDY, name="another")
    precision = boss.send_form("/new", name="x", precision="0")

    assert re.findall(r'name="(\w+)"[^>]* aria-invalid', precision.text) == ["precision"]
    assert set(re.findall(r'name="(\w+)"[^>]* aria-invalid', taken.text)) == {"name"}
    assert '<a href="/t/cup/bots/ace">Replace or withdraw it' in second.text
    for page in (taken, second, precision):
        (problem,) = re.findall(r'id="problem">(.*?)</p>', page.text, re.DOTALL)
        assert not re.search("--|arena ", problem)
