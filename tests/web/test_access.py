"""Every route, for every kind of caller."""

import socket

import httpx
import pytest

from referee.accounts import users
from referee.tournament import lifecycle
from referee.web import api, pages
from tests.support.bots import greedy_copy
from tests.support.games import create, enter

ZIP = greedy_copy("ace", "new").to_zip()
T, BOT = "/api/v1/tournaments/{tournament}", "/api/v1/tournaments/{tournament}/bots/{bot}"
# The status for an anonymous visitor, a revoked token, another user and the owner.
OPEN_API, OPEN_PAGE = (200, 401, 200, 200), (200, 200, 200, 200)
KNOWN, OWNER = (401, 401, 200, 200), (401, 401, 403, 200)
ROUTES = {
    "GET /api/v1/me": KNOWN,
    "GET /api/v1/status": OPEN_API,
    "GET /api/v1/tournaments": OPEN_API,
    f"GET {T}": OPEN_API,
    f"GET {T}/standings": OPEN_API,
    f"GET {T}/progress": OPEN_API,
    f"GET {T}/games": OPEN_API,
    f"GET {T}/export": KNOWN,
    f"POST {T}/submissions": (401, 401, 403, 202),
    "GET /api/v1/submissions/{id}": OWNER,
    f"GET {BOT}": OPEN_API,
    f"GET {BOT}/logs": OWNER,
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
    "POST /login": (401, 401, 303, 303),
    "POST /logout": (303, 303, 303, 303),
    f"POST {BOT}/rollback": OWNER,
    f"DELETE {BOT}": (401, 401, 403, 204),
}


def call(site, route, token, name="ace", tournament="cup", content=ZIP):
    method, path = route.split()
    bot = "ace@1" if path.endswith("rollback") else "ace"
    path = path.format(tournament=tournament, bot=bot, name="ace", game="1-1", id=1)
    headers = (
        {"Authorization": f"Bearer {token}", "Cookie": f"arena_token={token}"} if token else {}
    )
    body = f"token={token}" if path == "/login" else content
    options = {"content": body, "params": {"name": name}} if method == "POST" else {}
    return httpx.request(method, site.url + path, headers=headers, trust_env=False, **options)


def test_the_table_has_every_route():
    routes = [*api.router.routes, *pages.router.routes]
    assert {f"{method} {r.path}" for r in routes for method in r.methods} == set(ROUTES)


def test_each_caller_gets_what_is_theirs_and_nobody_the_seed(site, local):
    revoked, owner = site.tokens["ada"], users.reissue(local.arena, "ada")
    seed = local.find("cup").seed.hex()
    for route, statuses in ROUTES.items():
        answers = [call(site, route, token) for token in (None, revoked, site.tokens["bob"], owner)]
        assert tuple(answer.status_code for answer in answers) == statuses, route
        assert not any(seed in answer.text for answer in answers), route
        assert not any("alert(2)" in answer.text for answer in answers[:3]), route
        assert not any('"ada"' in answer.text or ">ada<" in answer.text for answer in answers[:2])


def test_an_organiser_may_do_what_an_owner_may(site):
    for route in (f"GET {BOT}/logs", "GET /api/v1/bots/{bot}/source", f"DELETE {BOT}"):
        assert call(site, route, site.tokens["boss"]).is_success


def test_the_seed_is_public_after_the_close(site, local):
    lifecycle.close(local.arena, "cup")
    assert call(site, f"GET {T}", None).json()["seed"] == local.find("cup").seed.hex()


def test_a_cookie_does_not_open_the_api(site):
    cookie = {"Cookie": f"arena_token={site.tokens['ada']}"}
    assert httpx.get(f"{site.url}/api/v1/me", headers=cookie, trust_env=False).status_code == 401


def test_a_practice_tournament_takes_no_remote_submissions(site, local):
    create(local, tournament="practice", seed="1")
    answer = call(site, f"POST {T}/submissions", site.tokens["ada"], tournament="practice")
    assert (answer.status_code, "practice" in answer.json()["error"]) == (403, True)


def test_even_broken_uploads_count_towards_the_rate(site):
    route, token = f"POST {T}/submissions", site.tokens["ada"]
    answers = [call(site, route, token, content=b"junk") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [202, 202, 202, 429]
    assert "zip is broken" in answers[0].json()["reason"]


def test_a_huge_upload_is_refused_before_its_body_is_sent(site):
    with socket.create_connection(("127.0.0.1", site.port), timeout=20) as link:
        link.sendall(
            "POST /api/v1/tournaments/cup/submissions?name=ace HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {site.tokens['ada']}\r\n"
            f"Content-Length: {10**10}\r\n\r\n".encode()
        )
        assert link.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("odd", ["%00", "9" * 30, "%ff", "x@99999999999999", "a'%20OR%201=1"])
def test_odd_names_and_numbers_are_refused_cleanly(site, local, odd):
    enter(local, "other")
    paths = [f"/t/{odd}", f"/t/cup/bots/{odd}", f"/games/{odd}", f"/games/1-1?seat={odd}"]
    paths += [f"/api/v1/submissions/{odd}", f"/api/v1/tournaments/cup/games?after={odd}"]
    headers = {"Authorization": f"Bearer {site.tokens['ada']}"}
    with httpx.Client(base_url=site.url, headers=headers, trust_env=False) as client:
        assert {client.get(path).status_code for path in paths} <= {400, 404}
