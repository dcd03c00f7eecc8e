"""Every route, for every kind of caller."""

import base64

import httpx
import pytest
from sqlalchemy import text

from referee.web import api, organiser_api, pages, users_api
from tests.support.bots import greedy_copy
from tests.support.games import create, enter

ZIP = greedy_copy("ace", "new").to_zip()
T, BOT = "/api/v1/tournaments/{tournament}", "/api/v1/tournaments/{tournament}/bots/{bot}"
USER = "/api/v1/users/{user}"
# The status for an anonymous visitor, a revoked token, another user, the owner and an organiser.
OPEN_API, OPEN_PAGE = (200, 401, 200, 200, 200), (200, 200, 200, 200, 200)
KNOWN, OWNER = (401, 401, 200, 200, 200), (401, 401, 403, 200, 200)
OTHERS_REFUSED = (401, 401, 403, 403)
ROUTES = {
    "GET /api/v1/me": KNOWN,
    "GET /api/v1/status": OPEN_API,
    "GET /api/v1/tournaments": OPEN_API,
    f"GET {T}": OPEN_API,
    f"GET {T}/standings": OPEN_API,
    f"GET {T}/progress": OPEN_API,
    f"GET {T}/games": OPEN_API,
    f"GET {T}/games?costliest=true&bot=ace": KNOWN,
    f"GET {T}/export": KNOWN,
    f"GET {T}/decisions": KNOWN,
    f"POST {T}/submissions": (401, 401, 403, 202, 403),
    f"POST {T}/submissions?owner=ada": (*OTHERS_REFUSED, 202),
    "GET /api/v1/submissions/{id}": OWNER,
    "GET /api/v1/submissions": KNOWN,
    "GET /api/v1/submissions?user=ada": OWNER,
    f"POST {T}/rejections?name=ace": (401, 401, 204, 204, 204),
    f"POST {T}/rejections?name=ace&owner=ada": (*OTHERS_REFUSED, 204),
    f"POST {T}/submissions?hand_in={'0' * 64}": (*OTHERS_REFUSED, 202),
    f"GET {BOT}": OPEN_API,
    f"GET {BOT}/logs": OWNER,
    f"GET {BOT}/review": OWNER,
    "GET /api/v1/bots/{bot}/source": OWNER,
    "GET /api/v1/games/{game}": OPEN_API,
    "GET /": OPEN_PAGE,
    "GET /t/{tournament}": OPEN_PAGE,
    "GET /t/{tournament}/rules": OPEN_PAGE,
    "GET /t/{tournament}/enter": OPEN_PAGE,
    "GET /t/{tournament}/games": OPEN_PAGE,
    "GET /t/{tournament}/bots/{name}": OPEN_PAGE,
    "GET /t/{tournament}/bots/{name}/logs": OWNER,
    "GET /games/{game}": OPEN_PAGE,
    "GET /status": OPEN_PAGE,
    "GET /login": OPEN_PAGE,
    "POST /login": (401, 401, 303, 303, 303),
    "POST /logout": (303, 303, 303, 303, 303),
    f"POST {BOT}/rollback": OWNER,
    f"DELETE {BOT}": (401, 401, 403, 204, 204),
    "POST /api/v1/tournaments": (*OTHERS_REFUSED, 201),
    f"PUT {T}/deadline": (*OTHERS_REFUSED, 200),
    f"POST {T}/run": (*OTHERS_REFUSED, 202),
    f"PUT {T}/precision": (*OTHERS_REFUSED, 200),
    f"POST {T}/retry": (*OTHERS_REFUSED, 200),
    "POST /api/v1/tournaments/{other}/close": (*OTHERS_REFUSED, 200),
    "POST /api/v1/tournaments/{other}/reopen": (*OTHERS_REFUSED, 409),
    "POST /api/v1/tournaments/{other}/reopen?confirm=true": (*OTHERS_REFUSED, 200),
    "PATCH /api/v1/tournaments/{other}": (*OTHERS_REFUSED, 200),
    "DELETE /api/v1/tournaments/{other}": (*OTHERS_REFUSED, 409),
    "DELETE /api/v1/tournaments/{other}?confirm=true": (*OTHERS_REFUSED, 200),
    f"GET {T}/grades": (*OTHERS_REFUSED, 200),
    f"GET {T}/integrity": (*OTHERS_REFUSED, 200),
    "GET /api/v1/actions": (*OTHERS_REFUSED, 200),
    "GET /api/v1/backup": (*OTHERS_REFUSED, 200),
    "GET /api/v1/users": (*OTHERS_REFUSED, 200),
    "POST /api/v1/users": (*OTHERS_REFUSED, 201),
    "POST /api/v1/users/import": (*OTHERS_REFUSED, 204),
    f"POST {USER}/token": (*OTHERS_REFUSED, 200),
    f"DELETE {USER}/token": (*OTHERS_REFUSED, 204),
    "POST /api/v1/roster": (*OTHERS_REFUSED, 200),
    "POST /api/v1/teams/{team}": (*OTHERS_REFUSED, 200),
    f"PATCH {USER}": (*OTHERS_REFUSED, 200),
    f"DELETE {USER}": (*OTHERS_REFUSED, 409),
    f"DELETE {USER}?confirm=true": (*OTHERS_REFUSED, 200),
}
BODIES = {
    "POST /api/v1/tournaments": {"name": "final"},
    f"PUT {T}/deadline": {"deadline": "2099-01-01T00:00:00Z"},
    f"PUT {T}/precision": {"elo": 50},
    f"POST {T}/run": {"games": 20},
    f"POST {T}/rejections": {"reason": "There is no bot.py."},
    "PATCH /api/v1/tournaments/{other}": {"bots_per_user": 2},
    "POST /api/v1/users": {"name": "cy"},
    "POST /api/v1/roster": {"data": base64.b64encode(b"name\nEd").decode()},
    "POST /api/v1/teams/{team}": {"users": ["cy", "di"]},
    f"PATCH {USER}": {"name": "Cy"},
    "POST /api/v1/users/import": {"token_hashes": {"di": "0" * 64}},
}


def call(site, route, token, tournament="cup", content=ZIP, body=None):
    method, path = route.split()
    bot = "ace@1" if path.endswith("rollback") else "ace"
    names = {"bot": bot, "name": "ace", "game": "1-1", "user": "cy", "other": "final"}
    # The first attempt is the other user's, which is refused.
    names |= {"id": 2, "team": "red"}
    url = httpx.URL(site.url + path.format(tournament=tournament, **names))
    headers = (
        {"Authorization": f"Bearer {token}", "Cookie": f"arena_token={token}"} if token else {}
    )
    options = {"json": body or BODIES.get(route.partition("?")[0])}
    if path == "/login":
        options = {"content": f"token={token}"}
    elif method == "POST" and "/submissions" in path:
        url, options = url.copy_add_param("name", "ace"), {"content": content}
    return httpx.request(method, url, headers=headers, trust_env=False, **options)


def test_the_table_has_every_route():
    routes = [r for module in (api, organiser_api, users_api, pages) for r in module.router.routes]
    listed = {route.partition("?")[0].replace("{other}", "{tournament}") for route in ROUTES}
    assert {f"{method} {r.path}" for r in routes for method in r.methods} == listed


def test_each_caller_gets_what_is_theirs_and_nobody_the_seed(site, local):
    revoked, owner = site.tokens["ada"], local.reissue_token("ada").token
    seed = local.open_tournament("cup").seed.hex()
    for route, statuses in ROUTES.items():
        tokens = (None, revoked, site.tokens["bob"], owner, site.tokens["boss"])
        answers = [call(site, route, token) for token in tokens]
        assert tuple(answer.status_code for answer in answers) == statuses, route
        assert not any(seed in answer.text for answer in answers), route
        assert not any("alert(2)" in answer.text for answer in answers[:3]), route
        assert not any('"ada"' in answer.text or ">ada<" in answer.text for answer in answers[:2])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": "x", "seats": 99}, "at most 16"),
        ({"name": "x", "seets": 3}, "seets"),
        ({"name": "x", "rules": {"limit": 99}}, "The ruleset lacks"),
        ({"name": "x", "limits": {"memory": 1}}, "no limit 'memory'"),
        ({"name": "x", "limits": {"processes": 40.5}}, "whole number"),
        ({"name": "x", "deadline": "2099-01-01T00:00:00"}, "timezone"),
        ({"name": "x", "deadline": "9999-12-31T23:00:00-12:00"}, "year 9999"),
        ({"name": "x" * 9 * 2**20}, "at most 8 MB"),
    ],
    ids=["seats", "misspelt", "rules", "no such limit", "fraction", "no zone", "far", "huge"],
)
def test_a_bad_request_names_its_cause_and_creates_nothing(site, local, body, cause):
    answer = call(site, "POST /api/v1/tournaments", site.tokens["boss"], body=body)
    assert (answer.is_client_error, cause in answer.json()["error"]) == (True, True), answer.text
    assert [each.name for each in local.tournaments().tournaments] == ["cup"]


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
    cookie = {"Cookie": f"arena_token={site.tokens['ada']}"}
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
            text("CREATE UNIQUE INDEX one_organiser ON users (organiser) WHERE organiser")
        )
    body = {"name": "second", "organiser": True}
    answer = call(site, "POST /api/v1/users", site.tokens["boss"], body=body)
    assert (answer.status_code, "has a bug: IntegrityError" in answer.json()["error"]) == (
        500,
        True,
    )
