"""The pages and the API, for every kind of caller."""

import base64
import re
import socket

import httpx
import pytest
from sqlalchemy import text

from referee.common.release import wheel_name
from referee.contest.people import users
from referee.contest.tournaments.options import TournamentChanges
from referee.web.app import ROUTERS
from tests.support.bots import GREEDY, greedy_copy
from tests.support.games import enter, play_waiting

ZIP = greedy_copy("ace", "new").to_zip()
T, BOT = "/api/v1/tournaments/{tournament}", "/api/v1/tournaments/{tournament}/bots/{bot}"
USER = "/api/v1/users/{user}"
PAGE, BOT_PAGE = "/t/{tournament}", "/t/{tournament}/bots/{name}"
CONSOLE, OTHER_CONSOLE = "/t/{tournament}/console", "/t/{other}/console"
# `ace` is the bot of the owner and their team-mate. {own} is each caller's own, if they have one.
CALLERS = ("anonymous", "revoked", "other user", "banned user", "team-mate", "owner", "organiser")
OPEN_API, OPEN_PAGE = (200, 401, 200, 200, 200, 200, 200), (200,) * 7


def known(status=200):
    return 401, 401, *[status] * 5


def owner(status=200):
    return 401, 401, 403, 403, *[status] * 3


def organiser(status=200):
    return 401, 401, 403, 403, 403, 403, status


# In this order, each finds what it needs.
ROUTES = {
    "GET /api/v1/me": known(),
    "GET /api/v1/status": OPEN_API,
    "GET /api/v1/languages": OPEN_API,
    "GET /api/v1/tournaments": OPEN_API,
    f"GET {T}": OPEN_API,
    f"GET {T}/standings": OPEN_API,
    f"GET {T}/progress": OPEN_API,
    f"GET {T}/games": OPEN_API,
    f"GET {T}/games?costliest=true&bot=ace": known(),
    f"GET {T}/export": known(),
    f"GET {T}/decisions": known(),
    "GET /api/v1/submissions/{id}": owner(),
    "GET /api/v1/submissions": known(),
    "GET /api/v1/submissions?user=ada": (401, 401, 403, 403, 403, 200, 200),
    f"GET {BOT}": OPEN_API,
    f"GET {BOT}/logs": owner(),
    f"GET {BOT}/review": owner(),
    "GET /api/v1/bots/{bot}/source": owner(),
    "GET /api/v1/games/{game}": OPEN_API,
    f"GET {T}/grades": organiser(),
    f"GET {T}/integrity": organiser(),
    "GET /api/v1/actions": organiser(),
    "GET /api/v1/backup": organiser(),
    "GET /api/v1/users": organiser(),
    "GET /api/v1/cluster/invitations": organiser(),
    "GET /": OPEN_PAGE,
    f"GET {PAGE}": OPEN_PAGE,
    f"GET {PAGE}/head-to-head": OPEN_PAGE,
    f"GET {PAGE}/head-to-head?bot=ace": OPEN_PAGE,
    f"GET {PAGE}/rules": OPEN_PAGE,
    f"GET {PAGE}/enter": OPEN_PAGE,
    f"GET {PAGE}/enter?edit=ace@1": owner(),
    f"GET {PAGE}/mine": (401, 401, 303, 303, 303, 303, 200),
    f"GET {PAGE}/submissions/{{id}}": owner(),
    f"GET {PAGE}/games": OPEN_PAGE,
    f"GET {BOT_PAGE}": OPEN_PAGE,
    f"GET {BOT_PAGE}/logs": owner(),
    f"GET {BOT_PAGE}/review": owner(),
    f"GET {BOT_PAGE}/code.zip?version=1": owner(),
    "GET /games/{game}": OPEN_PAGE,
    "GET /status": OPEN_PAGE,
    "GET /login": OPEN_PAGE,
    "GET /guide": OPEN_PAGE,
    "GET /guide/{page}": OPEN_PAGE,
    "GET /guide/files/{path}": OPEN_PAGE,
    "GET /starter.zip": OPEN_PAGE,
    "GET /install/{wheel}": OPEN_PAGE,
    "GET /new": organiser(),
    f"GET {PAGE}/present": organiser(),
    f"GET {CONSOLE}": organiser(),
    f"GET {CONSOLE}/users/{{user}}": organiser(),
    f"GET {CONSOLE}/roster": organiser(),
    f"GET {CONSOLE}/record": organiser(),
    f"GET {CONSOLE}/integrity": organiser(),
    f"GET {CONSOLE}/downloads": organiser(),
    f"GET {CONSOLE}/grades.csv?provisional=true": organiser(),
    f"GET {CONSOLE}/final": organiser(),
    f"GET {CONSOLE}/code.zip": organiser(),
    f"GET {CONSOLE}/export.jsonl": organiser(),
    f"GET {CONSOLE}/settings": organiser(),
    f"GET {CONSOLE}/languages": organiser(),
    f"GET {CONSOLE}/workers": organiser(),
    "POST /login": known(303),
    "POST /logout": (303,) * 7,
    f"POST {T}/submissions?name={{own}}": (401, 401, 202, 403, 202, 202, 403),
    f"POST {T}/submissions?name=ace&owner=ada": organiser(202),
    f"POST {T}/submissions?name=ace&hand_in={'0' * 64}": organiser(202),
    f"POST {T}/rejections?name=ace": known(204),
    f"POST {T}/rejections?name=ace&owner=ada": organiser(204),
    f"POST {PAGE}/enter": (401, 401, 303, 403, 303, 303, 303),
    f"POST {T}/bots/{{own}}@1/rollback": (401, 401, 200, 403, 200, 200, 200),
    f"POST {BOT_PAGE}/rollback": owner(303),
    f"POST {BOT}@1/rollback": owner(),
    f"POST {BOT_PAGE}/withdraw": owner(409),
    f"POST {BOT_PAGE}/withdraw?confirm": owner(303),
    f"DELETE {BOT}": owner(204),
    "POST /api/v1/tournaments": organiser(201),
    f"PUT {T}/deadline": organiser(),
    f"POST {T}/run": organiser(202),
    f"PUT {T}/precision": organiser(),
    f"POST {T}/retry": organiser(),
    # `cup` has uploads that wait, and submission 1 was rejected long ago.
    f"POST {T}/final?confirm=true": organiser(400),
    f"POST {CONSOLE}/final?confirm": organiser(400),
    "POST /api/v1/submissions/{id}/reject": organiser(400),
    f"POST {CONSOLE}/submissions/{{id}}/reject": organiser(400),
    "POST /api/v1/tournaments/{other}/close": organiser(),
    "POST /api/v1/tournaments/{other}/reveal": organiser(),
    "POST /api/v1/tournaments/{other}/reopen": organiser(409),
    "POST /api/v1/tournaments/{other}/reopen?confirm=true": organiser(),
    "PATCH /api/v1/tournaments/{other}": organiser(),
    "DELETE /api/v1/tournaments/{other}": organiser(409),
    "DELETE /api/v1/tournaments/{other}?confirm=true": organiser(),
    "POST /new": organiser(303),
    f"POST {OTHER_CONSOLE}/settings": organiser(303),
    f"POST {OTHER_CONSOLE}/retry": organiser(303),
    f"POST {OTHER_CONSOLE}/hide": organiser(303),
    **{
        f"POST {OTHER_CONSOLE}/{action}{query}": organiser(status)
        for action in ("close", "reveal", "reopen", "delete")
        for query, status in (("", 409), ("?confirm", 303))
    },
    f"POST {CONSOLE}/roster": organiser(),
    f"POST {CONSOLE}/tokens": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/token": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/revoke": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/extension": organiser(303),
    f"POST {CONSOLE}/users/{{user}}/team": organiser(303),
    f"POST {CONSOLE}/users/{{user}}/rename": organiser(303),
    f"POST {CONSOLE}/users/{{user}}/remove": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/remove?confirm": organiser(303),
    f"POST {CONSOLE}/users": organiser(),
    f"POST {CONSOLE}/languages": organiser(303),
    # There is no language of that name.
    f"POST {CONSOLE}/languages/{{name}}": organiser(400),
    "PUT /api/v1/languages/{name}": organiser(400),
    # This server takes no workers, so none is invited.
    f"POST {CONSOLE}/workers": organiser(400),
    f"POST {CONSOLE}/workers/{{name}}/revoke": organiser(409),
    "POST /api/v1/cluster/invitations": organiser(400),
    "DELETE /api/v1/cluster/invitations/{name}": organiser(404),
    "POST /api/v1/users": organiser(201),
    f"POST {USER}/token": organiser(),
    f"DELETE {USER}/token": organiser(204),
    "POST /api/v1/roster": organiser(),
    "POST /api/v1/teams/{team}": organiser(),
    f"PATCH {USER}": organiser(),
    f"DELETE {USER}": organiser(409),
    f"DELETE {USER}?confirm=true": organiser(),
}
# What differs in a hidden tournament.
WHILE_HIDDEN = {
    f"GET {T}/games": (403, 401, 403, 403, 403, 403, 200),
    f"GET {T}/games?costliest=true&bot=ace": (403, 401, 403, 403, 403, 403, 200),
    f"GET {T}/export": organiser(),
    f"GET {T}/decisions": organiser(),
    f"GET {BOT}/logs": organiser(),
    f"GET {BOT}/review": organiser(),
    "GET /api/v1/games/{game}": (403, 401, 403, 403, 403, 403, 200),
    f"GET {PAGE}/games": (*[403] * 6, 200),
    f"GET {BOT_PAGE}/logs": organiser(),
    f"GET {BOT_PAGE}/review": organiser(),
    "GET /games/{game}": (*[403] * 6, 200),
}
BODIES = {
    "POST /api/v1/tournaments": {"name": "final"},
    f"PUT {T}/deadline": {"deadline": "2099-01-01T00:00:00Z"},
    f"PUT {T}/precision": {"elo": 50},
    f"POST {T}/run": {"games": 20},
    f"POST {T}/rejections": {"reason": "There is no bot.py."},
    "PATCH /api/v1/tournaments/{other}": {"bots_per_user": 2},
    "POST /api/v1/users": {"name": "cy"},
    "POST /api/v1/cluster/invitations": {"name": "lab"},
    "POST /api/v1/roster": {"data": base64.b64encode(b"name\nEd").decode()},
    "POST /api/v1/teams/{team}": {"users": ["cy", "fay"]},
    f"PATCH {USER}": {"name": "Cy"},
}


FORMS = {
    f"POST {PAGE}/enter": {"code": GREEDY},
    f"POST {BOT_PAGE}/rollback": {"version": "1"},
    "POST /new": {"name": "final"},
    f"POST {CONSOLE}/roster": {"data": base64.b64encode(b"name\nEd").decode()},
    f"POST {CONSOLE}/users": {"name": "fay"},
    f"POST {CONSOLE}/users/{{user}}/extension": {"deadline": "2099-02-01T00:00"},
    f"POST {CONSOLE}/users/{{user}}/rename": {"name": "cy"},
}
NAMES = {
    "tournament": "cup",
    "other": "final",
    "bot": "ace",
    "name": "ace",
    "game": "1-1",
    "id": 1,
    "user": "cy",
    "team": "red",
    "page": "luck",
    "path": "examples/greedy/bot.py",
    "wheel": wheel_name(),
}
FORM_ROUTES = {
    route.partition("?")[0].replace("{other}", "{tournament}")
    for route in ROUTES
    if route.startswith("POST") and "/api/" not in route
}


@pytest.fixture
def callers(site, local):
    """In the order of `CALLERS`."""
    tokens = {name: local.add_user(name).token for name in ("other", "banned", "mate", "cy")}
    for name in ("other", "banned"):
        enter(local, f"of-{name}", owner_id=users.authenticate(local.arena, tokens[name]).user_id)
    play_waiting(local)
    local.withdraw("cup", "of-banned")
    local.change_team("the-aces", ["ada", "mate"])
    site.visitor("ada").post("/api/v1/tournaments/cup/submissions?name=ace", content=b"no zip")
    who = [None, "ada", tokens["other"], tokens["banned"], tokens["mate"]]
    visitors = list(map(site.visitor, [*who, local.reissue_token("ada").token, "boss"]))
    for visitor, own in zip(
        visitors, ["ace", "ace", "of-other", "of-banned", "ace", "ace", "ace"], strict=True
    ):
        visitor.own = own
    return visitors


def call(visitor, route, headers=None, **fields):
    method, path = route.split()
    url, plain = httpx.URL(path.format(own=visitor.own, **NAMES)), route.partition("?")[0]
    if path == "/login":
        options = {"content": f"token={visitor.headers.get('Authorization', '')[7:]}"}
    elif method == "POST" and not path.startswith("/api/"):
        confirm = {"confirm": "yes"} if "confirm" in url.params else {}
        options = {"data": {"csrf": visitor.csrf} | FORMS.get(plain, {}) | confirm | fields}
    elif method == "POST" and "/submissions" in path:
        options = {"content": ZIP}
    else:
        options = {"json": BODIES.get(plain)}
    return visitor.request(method, url, headers=headers, **options)


def statuses_of(answers):
    return dict(zip(CALLERS, (answer.status_code for answer in answers), strict=True))


def test_the_table_has_every_page():
    """Every route of the API is tried for each role in test_operations.py."""
    routes = [route for router in ROUTERS for route in router.routes]
    listed = {
        route.partition("?")[0].replace("{other}", "{tournament}").replace("{own}", "{bot}")
        for route in ROUTES
    }
    served = {f"{method} {route.path_format}" for route in routes for method in route.methods}
    pages = {route for route in served if " /api/" not in route}
    assert pages <= {route.replace("@1", "") for route in listed} <= served


def test_each_caller_gets_what_is_theirs_and_nobody_the_seed(callers, local):
    local.edit_tournament("cup", TournamentChanges(hide_owners=False))
    seed = local.open_tournament("cup").seed.hex()
    for route, statuses in ROUTES.items():
        answers = [call(caller, route) for caller in callers]
        assert statuses_of(answers) == dict(zip(CALLERS, statuses, strict=True)), route
        assert not any(seed in answer.text for answer in answers), route
        assert not any("alert(2)" in answer.text for answer in answers[:4]), route
        assert not any("the-aces" in a.text or '"ada"' in a.text for a in answers[:2]), route


def read_everything(callers):
    reading = [route for route in ROUTES if route.startswith("GET") and "/install/" not in route]
    return {route: [call(caller, route) for caller in callers] for route in reading}


def test_nothing_that_others_get_of_a_hidden_tournament_depends_on_its_results(callers, local):
    local.edit_tournament("cup", TournamentChanges(hidden=True))
    seed = local.close_tournament("cup").seed
    before = read_everything(callers)
    with local.arena.database.write() as session:
        session.execute(
            text("UPDATE parts SET wins = 10 * position, faults_json = '{\"crash\": 1}'")
        )
        session.execute(text("UPDATE tournaments SET revision = 99, scheduled_revision = 99"))
    after = read_everything(callers)

    for route, answers in after.items():
        statuses = WHILE_HIDDEN.get(route, ROUTES[route])
        assert statuses_of(answers) == dict(zip(CALLERS, statuses, strict=True)), route
        assert [a.text for a in answers[:-1]] == [a.text for a in before[route][:-1]], route
        assert not any(seed in answer.text for answer in answers[:-1]), route
    for route in (f"GET {T}/standings", f"GET {PAGE}", f"GET {BOT}"):
        assert after[route][-1].text != before[route][-1].text
    assert seed in after[f"GET {T}/export"][-1].text

    local.reveal_tournament("cup")
    assert call(callers[0], f"GET {T}").json()["seed"] == seed
    assert len(call(callers[0], f"GET {T}/standings").json()["bots"]) == 4


def test_by_default_only_the_team_and_organisers_learn_whose_a_bot_is(callers, local):
    for route, answers in read_everything(callers).items():
        assert not any(re.search(r"\b(ada|the-aces)\b", a.text) for a in answers[:4]), route
    for caller, named in zip(callers[4:], [{"ada"}, {"ada"}, {"ada", "bob", "other"}], strict=True):
        bots = call(caller, f"GET {T}/standings").json()["bots"]
        assert {bot["owner"] for bot in bots} - {None} == named


def test_every_form_refuses_another_site_and_a_body_past_its_limit(callers, local):
    boss, record = (
        callers[-1],
        (local.list_actions(None, 100), local.list_submissions(None, None, 100)),
    )
    for route in FORM_ROUTES:
        answers = [
            call(boss, route, headers, confirm="yes")
            for headers in (
                {"Sec-Fetch-Site": "cross-site"},
                {"Sec-Fetch-Site": "same-site"},
                {"Origin": "http://127.0.0.1:1"},
                {"Origin": "null"},
            )
        ]
        if route not in ("POST /login", "POST /logout"):
            answers += [
                call(boss, route, csrf=csrf, confirm="yes") for csrf in ("", "é", callers[2].csrf)
            ]
        assert {answer.status_code for answer in answers} == {403}, route
    assert (local.list_actions(None, 100), local.list_submissions(None, None, 100)) == record

    for route in FORM_ROUTES - {"POST /logout"}:
        with socket.create_connection((boss.base_url.host, boss.base_url.port), timeout=30) as link:
            head = (
                f"{route.format(**NAMES)} HTTP/1.1\r\nHost: x\r\nCookie: {boss.headers['Cookie']}"
            )
            link.sendall(f"{head}\r\nContent-Length: {120 * 2**20}\r\n\r\n".encode())
            assert link.recv(12)[-3:] == (b"401" if route == "POST /login" else b"413"), route
