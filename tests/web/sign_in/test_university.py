"""Logging in by OpenID Connect, against a real provider."""

import re

import httpx
import pytest

from referee.common.errors import InputError
from referee.web.openid import University
from scripts.scratch_postgres import free_port
from tests.support.rosters import enrol
from tests.support.site import words_of

VERIFIED = {"email": "ZAsh@example.edu", "email_verified": True}


@pytest.fixture
def log_in(site, local, university):
    """Goes there and back. Gives the last answer, and who is logged in then."""
    enrol(local, "Name,Email,Login\nZoë Ash,zash@example.edu,zash\n")

    def log_in(claims, there=None, back=None, action="allow"):
        visitor = site.visitor()
        university.set_claims("someone", **claims)
        address = httpx.URL(visitor.get("/login/university?next=/t/cup").headers["location"])
        assert address.params["code_challenge_method"] == "S256"
        answer = university.answer(address.copy_merge_params(there), sub="someone", action=action)
        return visitor.get(answer.copy_merge_params(back)), visitor.who()

    return log_in


@pytest.mark.parametrize(
    "claims",
    [
        VERIFIED,
        VERIFIED | {"email_verified": "true"},
        {"preferred_username": "ZASH"},
        {"preferred_username": "zash", "email": "ada@example.edu", "email_verified": False},
    ],
)
def test_a_verified_email_or_a_login_is_matched_to_the_roster(log_in, local, claims):
    local.edit_user("ada", email="ada@example.edu")
    answer, who = log_in(claims)
    assert (answer.headers["location"], who) == ("/t/cup", "zash")


@pytest.mark.parametrize(
    ("claims", "changes", "said"),
    [
        (VERIFIED | {"iss": "http://127.0.0.1:1"}, {}, "not accepted"),
        (VERIFIED | {"aud": "another-site"}, {}, "not accepted"),
        (VERIFIED | {"aud": "another-site", "azp": "arena"}, {}, "not accepted"),
        (VERIFIED | {"exp": 1}, {}, "not accepted"),
        (VERIFIED, {"there": {"nonce": "another"}}, "not accepted"),
        (VERIFIED, {"back": {"code": "made-up"}}, "not accepted"),
        (VERIFIED, {"back": {"state": "another"}}, "started in another browser"),
        (VERIFIED, {"action": "deny"}, "Try again|did not log you in"),
        (VERIFIED | {"email_verified": False}, {}, "neither a verified email nor a login"),
        (VERIFIED | {"email_verified": "false"}, {}, "neither a verified email nor a login"),
        ({"email": "zash@example.edu"}, {}, "neither a verified email nor a login"),
        ({"preferred_username": "zash@example.edu"}, {}, "ask boss"),
        ({"preferred_username": "ada"}, {}, "ask boss"),
        (
            VERIFIED | {"email": "eve@example.edu"},
            {},
            "eve@example.edu is enrolled here.* ask boss",
        ),
    ],
)
def test_anything_else_is_refused(log_in, claims, changes, said):
    answer, who = log_in(claims, **changes)
    assert (answer.status_code, who) == (403, None)
    assert re.search(said, words_of(answer))


def test_an_answer_works_only_once_and_only_in_the_browser_that_asked(site, log_in, university):
    asker, other = site.visitor(), site.visitor()
    university.set_claims("someone", **VERIFIED)
    answer = university.answer(asker.get("/login/university").headers["location"], sub="someone")
    other.get("/login/university")

    assert [each.get(answer).status_code for each in (other, asker, asker)] == [403, 303, 403]
    assert other.who() is None


def test_a_provider_that_is_down_or_is_not_the_issuer_is_an_error_on_the_page(site, provider):
    for issuer, status in ((f"http://127.0.0.1:{free_port()}", 502), (f"{provider.url}/", 403)):
        site.state.university = University(issuer, "arena", "hush")
        answer = site.visitor().get("/login/university")
        assert (answer.status_code, "Try again" in words_of(answer)) == (status, True)


@pytest.mark.parametrize("issuer", ["login.example.edu", "http://login.example.edu"])
def test_an_issuer_on_another_machine_needs_tls(issuer):
    with pytest.raises(InputError, match="ARENA_OIDC_ISSUER must look like https"):
        University(issuer, "arena", "hush")
