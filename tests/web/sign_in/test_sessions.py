"""A browser's session, a user's own tokens, `arena login`, and the limits on attempts."""

import json
import re
from types import SimpleNamespace

import pytest

from referee.common.errors import TooOften, Unauthenticated
from referee.contest.people.tokens import hash_token
from referee.web import throttle
from tests.support.command import wait_until
from tests.support.site import words_of


def test_the_cookie_is_not_the_token_and_opens_only_pages(site, home):
    answer = site.visitor().post("/login", data={"token": site.tokens["ada"]})
    cookie, ada = answer.headers["set-cookie"], site.visitor("ada")

    assert site.tokens["ada"] not in cookie
    assert {"HttpOnly", "SameSite=lax", "Max-Age=1209600"} <= set(cookie.split("; "))
    assert not any(ada.session.encode() in file.read_bytes() for file in home.glob("arena.db*"))
    for path, headers in {
        "/api/v1/me": {"Authorization": f"Bearer {ada.session}"},
        "/account": {"Cookie": f"arena_session={site.tokens['ada']}"},
    }.items():
        assert site.visitor().get(path, headers=headers).status_code == 401


def test_a_session_ends_after_14_days(site, clock):
    ada = site.visitor("ada")
    clock.now += 14 * 24 * 3600 - 1
    assert ada.who() == "ada"
    clock.now += 1
    assert ada.who() is None


def test_a_session_is_ended_by_logging_out_or_from_another_browser_but_not_by_a_classmate(site):
    home, lab, phone, bob = map(site.visitor, ("ada", "ada", "ada", "bob"))
    labs, _ = re.findall(r'"(/account/credentials/\d+/revoke)"', home.get("/account").text)

    assert (bob.send_form(labs).status_code, lab.who()) == (404, "ada")
    home.send_form(labs)
    phone.post("/logout")

    assert [each.who() for each in (home, lab, phone)] == ["ada", None, None]


def test_a_user_makes_and_revokes_tokens_of_their_own(site, local):
    ada = site.visitor("ada")
    made = ada.send_form("/account/tokens", label="my script")
    token = re.search(r"a99_\w+", made.text)[0]
    assert (made.headers["cache-control"], local.for_token(token).me().name) == ("no-store", "ada")

    ada.send_form(f"/account/credentials/{local.for_token(token).caller.credential_id}/revoke")

    with pytest.raises(Unauthenticated):
        local.for_token(token)
    assert ada.get("/api/v1/me").status_code == 200


@pytest.mark.parametrize("change", ["reissue_token", "revoke_token"])
def test_an_organiser_who_replaces_a_token_ends_all_that_came_before(site, local, mail, change):
    by_token, by_link = site.visitor("ada"), site.visitor()
    by_link.send_form(f"/link/{local.make_link('ada@example.edu', None)}")
    token = re.search(r"a99_\w+", by_link.send_form("/account/tokens").text)[0]

    getattr(local, change)("ada")

    assert (by_token.who(), by_link.who(), site.visitor(token).who()) == (None, None, None)
    assert bool(local.make_link("ada@example.edu", None)) == (change == "reissue_token")


def test_arena_login_is_confirmed_in_a_browser_and_logout_revokes_it(site, arena, tmp_path):
    arena.env["ARENA_HOME"], ada = str(tmp_path / "laptop"), site.visitor("ada")
    command = arena.start("login", site.url)
    code = wait_until(lambda: re.search(r"[A-Z]{4}-[A-Z]{4}", command.said()))[0]
    assert f"{site.url}/confirm" in command.said()
    assert site.visitor().send_form("/confirm", code=code).status_code == 401
    assert command.poll() is None

    assert ada.send_form("/confirm", code=f" {code.lower().replace('-', ' ')}").is_redirect

    assert (command.wait(30), "as ada." in command.said()) == (0, True)
    assert site.visitor("bob").send_form("/confirm", code=code).status_code == 404
    made = arena.json("tokens", "create", "a script")
    assert "a script" in arena("tokens", "list").stdout
    arena("tokens", "revoke", made["id"])
    token = json.loads((tmp_path / "laptop/login.json").read_text())["token"]
    assert [site.visitor(each).who() for each in (token, made["token"])] == ["ada", None]
    arena("logout")
    assert site.visitor(token).who() is None


def test_a_token_can_be_piped_to_arena_login_and_outlasts_logout(site, arena, tmp_path):
    arena.env["ARENA_HOME"] = str(tmp_path / "laptop")
    assert (
        "as ada" in arena("login", site.url, "--token", "-", stdin=site.tokens["ada"] + "\n").stdout
    )
    arena("logout")
    assert site.visitor("ada").who() == "ada"


def test_a_code_expires_and_cannot_be_guessed(site, local, clock):
    ada, bob = site.visitor("ada"), site.visitor("bob")
    code = local.start_login(hash_token("a99_new")).code
    guesses = [bob.send_form("/confirm", code="BBBB-BBBB").status_code for _ in range(10)]
    assert [*guesses, bob.send_form("/confirm", code=code).status_code] == [404] * 10 + [429]
    clock.now += 15 * 60
    assert not local.login_state(hash_token("a99_new")).waiting
    assert ada.send_form("/confirm", code=code).status_code == 404


@pytest.mark.parametrize(
    "attempt",
    [
        lambda visitor, secret: visitor.post("/login", data={"token": secret}),
        lambda visitor, secret: visitor.get(
            "/api/v1/me", headers={"Authorization": f"Bearer {secret}"}
        ),
        lambda visitor, secret: visitor.get(f"/link/{secret}"),
        lambda visitor, secret: visitor.send_form(f"/join/{secret}", name="Cy"),
    ],
    ids=["form", "api", "link", "invitation"],
)
def test_wrong_secrets_are_limited_by_address_and_lock_no_classmate_out(site, attempt):
    guesser = site.visitor()
    assert all(attempt(guesser, f"a99_{n}").status_code in (401, 403, 404) for n in range(20))
    refused = attempt(guesser, "a99_20")

    assert (refused.status_code, "too many wrong" in refused.text) == (429, True)
    assert attempt(site.visitor(local_address="127.0.0.2"), "a99_20").status_code != 429
    assert site.visitor("ada").who() == "ada"


def test_strangers_can_start_only_so_many_logins(site):
    site.state.limits = throttle.SignInLimits(starts=throttle.Throttle(2, 10, "attempts"))
    post = site.visitor().post
    answers = [post("/api/v1/logins", json={"token_hash": digit * 64}) for digit in "123"]
    assert [each.status_code for each in answers] == [201, 201, 429]


def test_a_limit_passes_with_time_and_a_repeated_attempt_counts_once(monkeypatch):
    limit, now = throttle.Throttle(2, 10, "tries"), 0
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: now))
    for attempt in "aaab":
        limit.count("ada", attempt)
    now = 599
    with pytest.raises(TooOften, match="Try again in 10 minutes"):
        limit.count("ada", "c")
    now = 600
    limit.count("ada", "c")


def test_the_page_offers_only_the_ways_that_are_set_up(site, request):
    assert words_of(site.visitor().get("/login")).endswith(
        "review. Token from your organiser Log in"
    )
    for fixture in ("mail", "university"):
        request.getfixturevalue(fixture)
    offered = words_of(site.visitor().get("/login"))
    assert offered.endswith("university account Email Mail me a link Or a token Log in")
