"""Logging in by a mailed link."""

import httpx
import pytest

from tests.support.site import words_of

ADA = "ada@example.edu"


def ask(visitor, email=ADA, **fields):
    return visitor.send_form("/link", email=email, **fields)


def press_button(visitor, link):
    url = httpx.URL(link)
    return visitor.send_form(url.path, next=url.params.get("next", "/"))


def test_a_link_survives_a_scanner_leads_to_the_page_that_was_wanted_and_works_once(site, mail):
    ada, scanner, thief = site.visitor(), site.visitor(), site.visitor()
    ask(ada, " ADA@example.edu ", next="/t/cup/enter")
    link = mail.link_for(ADA)

    for _ in range(3):
        scanner.head(link)
        assert f"Log in as {ADA}" in words_of(scanner.get(link, follow_redirects=True))
    assert scanner.who() is None

    assert press_button(ada, link).headers["location"] == "/t/cup/enter"
    assert ada.who() == "ada"
    for answer in (thief.get(link), press_button(thief, link)):
        assert (answer.status_code, "used already" in answer.text) == (403, True)
    assert thief.who() is None


def test_a_link_expires(site, mail, clock):
    visitor = site.visitor()
    ask(visitor)
    link = mail.link_for(ADA)
    clock.now += 15 * 60 - 1
    assert visitor.get(link).status_code == 200
    clock.now += 1
    assert (press_button(visitor, link).status_code, visitor.who()) == (403, None)


@pytest.mark.parametrize("shut_out", ["revoke_token", "remove_user"])
def test_a_link_does_not_let_in_someone_who_has_been_shut_out_since(site, local, mail, shut_out):
    visitor = site.visitor()
    ask(visitor)
    link = mail.link_for(ADA)
    getattr(local, shut_out)("ada", *([True] if shut_out == "remove_user" else []))
    assert (press_button(visitor, link).status_code, visitor.who()) == (403, None)


def test_a_stranger_gets_the_same_answers_as_a_student_and_no_mail(site, mail):
    def answers(email):
        sent = [ask(site.visitor(), email) for _ in range(6)]
        return [(each.status_code, each.text.replace(email, "")) for each in sent]

    strangers, adas = answers("eve@example.edu"), answers(ADA)

    assert strangers == adas
    assert [status for status, _ in adas] == [200] * 5 + [429]
    assert len({mail.link_for(ADA) for _ in range(5)}) == 5
    assert mail.mails == []


def test_a_link_leads_to_the_site_whatever_the_request_says(site, mail):
    site.visitor().post(
        "/link",
        data={"csrf": site.visitor().csrf, "email": ADA, "next": "//evil.example"},
        headers={"Host": "evil.example", "X-Forwarded-Host": "evil.example"},
    )
    link = mail.link_for(ADA)
    assert (link.startswith(f"{site.url}/link/"), "evil" in link) == (True, False)


@pytest.mark.parametrize("typed", ["ada", f"{ADA}\r\nBcc: eve@example.edu", f"{ADA}, eve@e.org"])
def test_what_is_not_one_address_is_refused(site, mail, typed):
    answer = ask(site.visitor(), typed)
    assert (answer.status_code, "An email looks like" in answer.text) == (400, True)


def test_one_email_is_one_person_in_each_of_their_courses(site, local, mail):
    local.create_course("law")
    local.add_user("Ada L", organiser=True, email=ADA, course="law")
    visitor = site.visitor()
    ask(visitor)
    press_button(visitor, mail.link_for(ADA))

    assert "Ada L, an organiser in law; ada, a student in main." in words_of(
        visitor.get("/account")
    )
    assert visitor.get("/t/cup/console").status_code == 403
    assert visitor.get("/new?course=law").status_code == 200
    # A token opens only the course whose organiser made it.
    assert site.visitor("ada").get("/new?course=law").status_code == 403
