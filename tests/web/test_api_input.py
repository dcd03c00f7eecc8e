"""What the API makes of bad or excessive requests."""

import httpx
import pytest
from sqlalchemy import text

from tests.support.bots import greedy_copy
from tests.support.games import create, enter

ZIP = greedy_copy("ace", "new").to_zip()
T = "/api/v1/tournaments/{tournament}"
BOT = f"{T}/bots/ace"


def call(site, route, token, tournament="cup", content=ZIP, body=None):
    method, path = route.split()
    url, options = httpx.URL(path.format(tournament=tournament)), {"json": body}
    if method == "POST" and "/submissions" in path:
        url, options = url.copy_add_param("name", "ace"), {"content": content}
    return site.visitor(token).request(method, url, **options)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": "x", "seats": 99}, "at most 16"),
        ({"name": "x", "seets": 3}, "seets"),
        ({"name": "x", "rules": {"limit": 99}}, "The ruleset lacks"),
        ({"name": "x", "limits": {"memory": 1}}, "no limit 'memory'"),
        ({"name": "x", "limits": {"processes": 40.5}}, "whole number"),
        ({"name": "x", "deadline": "2099-01-01T00:00:00"}, "timezone"),
        ({"name": "x", "deadline": "9999-12-31T23:00:00-12:00"}, "1971 to 9999"),
        ({"name": "x" * 21 * 2**20}, "at most 20 MB"),
    ],
    ids=["seats", "misspelt", "rules", "no such limit", "fraction", "no zone", "far", "huge"],
)
def test_a_bad_request_names_its_cause_and_creates_nothing(site, local, body, cause):
    answer = call(site, "POST /api/v1/tournaments", site.tokens["boss"], body=body)
    assert (answer.is_client_error, cause in answer.json()["error"]) == (True, True), answer.text
    assert [each.name for each in local.list_tournaments().tournaments] == ["cup"]


def test_a_roster_has_its_own_limit_on_a_requests_size(site):
    answer = call(site, "POST /api/v1/roster", site.tokens["boss"], body={"data": "x" * 20 * 2**20})
    assert (answer.status_code, "at most 20 MB" in answer.json()["error"]) == (413, True)


def test_what_an_organiser_sends_for_a_user_counts_towards_nobodys_rate(site):
    for_ada = f"POST {T}/submissions?owner=ada"
    assert {call(site, for_ada, site.tokens["boss"]).status_code for _ in range(5)} == {202}
    assert call(site, f"POST {T}/submissions", site.tokens["ada"]).status_code == 202


def test_the_seed_is_public_after_the_close(site, local):
    local.close_tournament("cup")
    assert call(site, f"GET {T}", None).json()["seed"] == local.open_tournament("cup").seed.hex()


def test_a_cookie_does_not_open_the_api(site):
    cookie = {"Cookie": site.visitor("ada").headers["Cookie"]}
    assert httpx.get(f"{site.url}/api/v1/me", headers=cookie, trust_env=False).status_code == 401


def test_a_practice_tournament_takes_submissions_from_organisers_only(site, local):
    create(local, tournament="practice", seed="1")
    answer = call(site, f"POST {T}/submissions", site.tokens["ada"], tournament="practice")
    assert (answer.status_code, "practice" in answer.json()["error"]) == (403, True)
    route = f"POST {T}/submissions?owner=ada"
    assert call(site, route, site.tokens["boss"], tournament="practice").status_code == 202


def test_even_broken_uploads_count_towards_the_rate(site):
    route, token = f"POST {T}/submissions", site.tokens["ada"]
    answers = [call(site, route, token, content=b"junk") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [202, 202, 202, 429]
    assert "zip is broken" in answers[0].json()["reason"]


def test_a_negative_id_names_nothing(site):
    token = site.tokens["ada"]
    assert call(site, f"POST {T}/submissions", token).json()["id"] == 1
    paths = ["/api/v1/submissions/-1", "/api/v1/games/-1-1", "/api/v1/games/1--1"]
    paths += ["/api/v1/games/1-1?seat=-1", f"{BOT}/logs?after=-1", f"{T}/games?limit=-1"]
    assert {call(site, f"GET {path}", token).status_code for path in paths} == {400, 404}


@pytest.mark.parametrize("odd", ["%00", "9" * 30, "%ff", "x@99999999999999", "a'%20OR%201=1"])
def test_odd_names_and_numbers_are_refused_cleanly(site, local, odd):
    enter(local, "other")
    paths = [f"/t/{odd}", f"/t/cup/bots/{odd}", f"/games/{odd}", f"/games/1-1?seat={odd}"]
    paths += [f"/api/v1/submissions/{odd}", f"/api/v1/tournaments/cup/games?after={odd}"]
    headers = {"Authorization": f"Bearer {site.tokens['ada']}"}
    with httpx.Client(base_url=site.url, headers=headers, trust_env=False) as client:
        assert {client.get(path).status_code for path in paths} <= {400, 404}


def test_a_broken_constraint_is_answered_as_a_bug_and_not_as_an_outage(site, local):
    with local.arena.database.write() as session:
        session.execute(
            text("CREATE UNIQUE INDEX one_organiser ON users (role) WHERE role = 'organiser'")
        )
    body = {"name": "second", "organiser": True}
    answer = call(site, "POST /api/v1/users", site.tokens["boss"], body=body)
    assert (answer.status_code, "has a bug: IntegrityError" in answer.json()["error"]) == (
        500,
        True,
    )
