"""Joining by an invitation."""

import re

import httpx
import pytest

from referee.common.errors import InputError
from tests.support.rosters import user_names
from tests.support.site import words_of


def test_a_stranger_joins_as_a_student_and_can_come_back_with_their_token(site, local):
    path, visitor = local.invite().path, site.visitor()
    for taken in ("ada", "ADA", "аda"):
        assert "is taken" in words_of(visitor.send_form(path, name=taken))

    token = re.search(r"a99_\w+", visitor.send_form(path, name="Cy").text)[0]

    assert (visitor.who(), site.visitor(token).who()) == ("Cy", "Cy")
    assert visitor.get("/t/cup/console").status_code == 403
    assert local.list_actions().actions[-1].action == "Cy joined by an invitation."
    # A second visit adds nobody.
    assert visitor.send_form(path, name="Cy 2").is_redirect
    assert user_names(local) == ["ada", "bob", "boss", "Cy"]


def test_someone_who_is_logged_in_joins_a_second_course_with_no_second_token(site, local):
    local.create_course("club")
    site.visitor("ada").send_form(local.invite(course="club").path, name="Ace")
    places = local.for_token(site.tokens["ada"]).me().courses
    assert [(each.course, each.name) for each in places] == [("club", "Ace"), ("main", "ada")]


@pytest.mark.parametrize("how", ["expired", "ended", "archived"])
def test_an_invitation_stops_working(site, local, clock, how):
    path = local.invite(expires=clock.after(60)).path
    if how == "expired":
        clock.now += 60
    elif how == "ended":
        assert local.end_invitations().ended == 1
    else:
        local.archive_course("main")
    assert site.visitor().send_form(path, name="Cy").status_code in (403, 404)
    assert "Cy" not in user_names(local)


def test_with_a_domain_only_those_join_who_prove_an_email_there(site, local, mail):
    path, visitor = local.invite("@Example.edu").path, site.visitor()
    assert visitor.send_form(path, name="Cy").status_code == 403
    assert site.visitor("bob").get(path).is_redirect
    for email in ("cy@notexample.edu", "cy@example.edu.org", "cy@cs.example.edu"):
        visitor.send_form("/link", email=email, next=path)

    visitor.send_form(httpx.URL(mail.link_for("cy@cs.example.edu")).path, next=path)
    assert visitor.who() is None
    assert visitor.send_form(path, name="Cy").is_redirect

    assert (visitor.who(), mail.mails) == ("Cy", [])
    assert local.list_users().users[-1].person.email == "cy@cs.example.edu"


def test_a_university_account_that_is_in_no_roster_can_take_up_an_invitation(
    site, local, university
):
    university.set_claims("cy", email="cy@example.edu", email_verified=True)

    def come_back_to(path):
        there = visitor.get("/login/university", params={"next": path}).headers["location"]
        return visitor.get(university.answer(there, sub="cy")).status_code

    path, visitor = local.invite("example.edu").path, site.visitor()
    assert (come_back_to("/join/made-up"), come_back_to(path)) == (403, 303)
    visitor.send_form(path, name="Cy")
    assert visitor.who() == "Cy"


def test_wrong_terms_are_refused(local, clock):
    for terms in ({"domain": "edu"}, {"domain": "a b.edu"}, {"expires": clock.after(0)}):
        with pytest.raises(InputError) as refusal:
            local.invite(**terms)
        assert refusal.value.field in terms
