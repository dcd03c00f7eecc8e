"""The pages and the API, for every kind of caller."""

import base64
import re
import socket

import httpx
import pytest
from sqlalchemy import text

from referee.common.release import wheel_name
from referee.contest.membership import UserRole
from referee.contest.tournaments.options import TournamentChanges
from referee.web.app import ROUTERS
from tests.support.bots import GREEDY, greedy_copy
from tests.support.games import enter, play_waiting

RUBRIC = "[points]\nentered = 10"
ZIP = greedy_copy("ace", "new").to_zip()
T, BOT = "/api/v1/tournaments/{tournament}", "/api/v1/tournaments/{tournament}/bots/{bot}"
USER = "/api/v1/users/{user}"
PAGE, BOT_PAGE = "/t/{tournament}", "/t/{tournament}/bots/{name}"
CONSOLE, OTHER_CONSOLE = "/t/{tournament}/console", "/t/{other}/console"
# `ace` is the bot of the owner and their team-mate. {own} is each caller's own, if they have one.
OUTSIDERS = ("student elsewhere", "assistant elsewhere", "organiser elsewhere")
CALLERS = (
    *("anonymous", "revoked", *OUTSIDERS),
    *("other user", "banned user", "team-mate", "owner", "assistant", "organiser"),
)
# Where those start who are in the course, who share `ace`, and who are its staff.
IN_COURSE, TEAM, STAFF = map(CALLERS.index, ("other user", "team-mate", "assistant"))
OPEN_PAGE = (200,) * len(CALLERS)


def only_from(first, status):
    return 401, 401, *[403] * (first - 2), *[status] * (len(CALLERS) - first)


def but(statuses, **changes):
    """Change the statuses of some callers, named with _ for a space."""
    by_caller = zip(CALLERS, statuses, strict=True)
    return tuple(changes.get(caller.replace(" ", "_"), status) for caller, status in by_caller)


def signed_in(status=200):
    return only_from(2, status)


def known(status=200):
    return only_from(IN_COURSE, status)


def reader(status=200):
    return only_from(TEAM, status)


def owner(status=200):
    return but(reader(status), assistant=403)


def staff(status=200):
    return only_from(STAFF, status)


def organiser(status=200):
    return but(staff(status), assistant=403)


def any_organiser(status=200):
    return but(organiser(status), organiser_elsewhere=status)


OPEN_API = but(OPEN_PAGE, revoked=401)
# In this order, each finds what it needs.
ROUTES = {
    "GET /api/v1/me": signed_in(),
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
    "GET /api/v1/submissions/{id}": reader(),
    "GET /api/v1/submissions?course=main": known(),
    "GET /api/v1/submissions?user=ada&course=main": only_from(TEAM + 1, 200),
    f"GET {BOT}": OPEN_API,
    f"GET {BOT}/logs": reader(),
    f"GET {BOT}/review": reader(),
    "GET /api/v1/bots/{bot}/source?tournament=cup": reader(),
    "GET /api/v1/games/{game}": OPEN_API,
    f"GET {T}/grades": staff(),
    f"GET {T}/integrity": staff(),
    "GET /api/v1/actions?course=main": staff(),
    "GET /api/v1/backup": organiser(),
    "GET /api/v1/users?course=main": staff(),
    "GET /api/v1/cluster/invitations": organiser(),
    "GET /": OPEN_PAGE,
    f"GET {PAGE}": OPEN_PAGE,
    f"GET {PAGE}/head-to-head": OPEN_PAGE,
    f"GET {PAGE}/head-to-head?bot=ace": OPEN_PAGE,
    f"GET {PAGE}/rules": OPEN_PAGE,
    f"GET {PAGE}/enter": OPEN_PAGE,
    f"GET {PAGE}/enter?edit=ace@1": reader(),
    f"GET {PAGE}/mine": but(known(303), assistant=200, organiser=200),
    f"GET {PAGE}/submissions/{{id}}": reader(),
    f"GET {PAGE}/games": OPEN_PAGE,
    f"GET {BOT_PAGE}": OPEN_PAGE,
    f"GET {BOT_PAGE}/logs": reader(),
    f"GET {BOT_PAGE}/review": reader(),
    f"GET {BOT_PAGE}/code.zip?version=1": reader(),
    "GET /games/{game}": OPEN_PAGE,
    "GET /status": OPEN_PAGE,
    "GET /login": OPEN_PAGE,
    "GET /guide": OPEN_PAGE,
    "GET /guide/{page}": OPEN_PAGE,
    "GET /guide/files/{path}": OPEN_PAGE,
    "GET /starter.zip": OPEN_PAGE,
    "GET /install/{wheel}": OPEN_PAGE,
    "GET /new?course=main": organiser(),
    f"GET {PAGE}/present": organiser(),
    f"GET {CONSOLE}": staff(),
    f"GET {CONSOLE}/users/{{user}}": staff(),
    f"GET {CONSOLE}/roster": organiser(),
    f"GET {CONSOLE}/record": staff(),
    f"GET {CONSOLE}/integrity": staff(),
    f"GET {CONSOLE}/downloads": staff(),
    f"GET {CONSOLE}/grades.csv?provisional=true": staff(),
    f"GET {CONSOLE}/final": organiser(),
    f"GET {CONSOLE}/code.zip": staff(),
    f"GET {CONSOLE}/export.jsonl": staff(),
    f"GET {CONSOLE}/settings": organiser(),
    f"GET {CONSOLE}/languages": organiser(),
    f"GET {CONSOLE}/workers": organiser(),
    f"GET {CONSOLE}/announcements": organiser(),
    f"GET {CONSOLE}/marks": organiser(),
    f"GET {CONSOLE}/marks.csv?provisional=true": organiser(),
    # Only students have marks.
    f"GET {PAGE}/mark": but(known(), assistant=404, organiser=404),
    "GET /courses": OPEN_PAGE,
    "GET /c/{course}": OPEN_PAGE,
    "GET /account": signed_in(),
    "GET /confirm": signed_in(),
    "GET /healthz": OPEN_PAGE,
    "GET /metrics": any_organiser(),
    # This server has no mail and no university, and nobody has that secret.
    "GET /login/university": (404,) * len(CALLERS),
    "GET /login/callback": (404,) * len(CALLERS),
    "POST /link": (404,) * len(CALLERS),
    "GET /link/{secret}": (403,) * len(CALLERS),
    "POST /link/{secret}": (403,) * len(CALLERS),
    "GET /join/{secret}": (404,) * len(CALLERS),
    "POST /join/{secret}": (404,) * len(CALLERS),
    "POST /confirm": signed_in(404),
    "POST /account/tokens": signed_in(),
    "POST /account/mail": signed_in(303),
    # That is the session of none of them.
    "POST /account/credentials/{id}/revoke": signed_in(404),
    "POST /login": signed_in(303),
    f"POST {T}/submissions?name={{own}}": but(
        known(202), banned_user=403, assistant=403, organiser=403
    ),
    f"POST {T}/submissions?name=ace&owner=ada": organiser(202),
    f"POST {T}/submissions?name=ace&hand_in={'0' * 64}": organiser(202),
    f"POST {T}/rejections?name=ace": known(204),
    f"POST {T}/rejections?name=ace&owner=ada": organiser(204),
    f"POST {PAGE}/enter": but(known(303), banned_user=403),
    f"POST {T}/bots/{{own}}@1/rollback": but(known(), banned_user=403, assistant=403),
    f"POST {BOT_PAGE}/rematch": organiser(409),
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
    f"POST {CONSOLE}/regrade": organiser(),
    f"POST {CONSOLE}/announcements": organiser(303),
    f"POST {CONSOLE}/announcements/{{id}}/delete?confirm": organiser(303),
    f"POST {CONSOLE}/marks": organiser(303),
    f"POST {CONSOLE}/marks/release?confirm": organiser(303),
    f"POST {CONSOLE}/marks/withhold": organiser(303),
    f"POST {CONSOLE}/invitations": organiser(),
    f"POST {CONSOLE}/invitations/end?confirm": organiser(303),
    f"POST {CONSOLE}/users/{{user}}/details": organiser(303),
    f"POST {CONSOLE}/roster": organiser(),
    f"POST {CONSOLE}/tokens": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/token": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/revoke": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/extension": staff(303),
    f"POST {CONSOLE}/users/{{user}}/team": organiser(303),
    f"POST {CONSOLE}/users/{{user}}/rename": organiser(303),
    f"POST {CONSOLE}/users/{{user}}/remove": organiser(409),
    f"POST {CONSOLE}/users/{{user}}/remove?confirm": organiser(303),
    f"POST {CONSOLE}/users": organiser(),
    f"POST {CONSOLE}/languages": organiser(303),
    # There is no language of that name.
    f"POST {CONSOLE}/languages/{{name}}": organiser(400),
    "PUT /api/v1/languages/{name}": any_organiser(400),
    # This server takes no workers, so none is invited.
    f"POST {CONSOLE}/workers": organiser(400),
    f"POST {CONSOLE}/workers/{{name}}/revoke": organiser(409),
    "POST /api/v1/cluster/invitations": organiser(400),
    "DELETE /api/v1/cluster/invitations/{name}": organiser(404),
    "POST /api/v1/users?course=main": organiser(201),
    f"POST {USER}/token?course=main": organiser(),
    f"DELETE {USER}/token?course=main": organiser(204),
    "POST /api/v1/roster?course=main": organiser(),
    "POST /api/v1/teams/{team}?course=main": organiser(),
    f"PATCH {USER}?course=main": organiser(),
    f"DELETE {USER}?course=main": organiser(409),
    f"DELETE {USER}?confirm=true&course=main": organiser(),
    f"POST {CONSOLE}/users/{{mate}}/erase": organiser(409),
    "POST /c/{course}/archive": organiser(409),
    "POST /c/{course}/restore": organiser(303),
    # The organiser of another course has made that name theirs, a moment before.
    "POST /courses": but(any_organiser(303), organiser=400),
    "POST /logout": (303,) * len(CALLERS),
}
# What differs in a hidden tournament.
WHILE_HIDDEN = {
    f"GET {T}/games": but(staff(), anonymous=403),
    f"GET {T}/games?costliest=true&bot=ace": but(staff(), anonymous=403),
    f"GET {CONSOLE}/export.jsonl": organiser(),
    f"GET {T}/export": organiser(),
    f"GET {T}/decisions": staff(),
    f"GET {BOT}/logs": staff(),
    f"GET {BOT}/review": staff(),
    "GET /api/v1/games/{game}": but(staff(), anonymous=403),
    f"GET {PAGE}/games": but(staff(), anonymous=403, revoked=403),
    f"GET {BOT_PAGE}/logs": staff(),
    f"GET {BOT_PAGE}/review": staff(),
    "GET /games/{game}": but(staff(), anonymous=403, revoked=403),
}
BODIES = {
    "POST /api/v1/tournaments": {"name": "final", "course": "main"},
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
    "POST /new": {"name": "final", "course": "main"},
    "POST /courses": {"name": "spring"},
    f"POST {CONSOLE}/announcements": {"text": "Good luck."},
    f"POST {CONSOLE}/marks": {"rubric": RUBRIC},
    f"POST {CONSOLE}/marks/release": {"rubric": RUBRIC},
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
    "mate": "mate",
    "course": "main",
    "secret": "wrong",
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
        enter(local, f"of-{name}", owner_id=local.for_token(tokens[name]).caller.user_id)
    play_waiting(local)
    local.withdraw("cup", "of-banned")
    local.change_team("the-aces", ["ada", "mate"])
    site.visitor("ada").post("/api/v1/tournaments/cup/submissions?name=ace", content=b"no zip")
    local.release_marks("cup", RUBRIC, confirm=True)
    # So the organiser may do what reaches into every course.
    local.for_token(site.tokens["boss"]).create_course("law")
    outsiders = [local.add_user(f"law-{role}", role=role, course="law").token for role in UserRole]
    assistant = local.add_user("helper", role=UserRole.ASSISTANT).token
    who = [None, "ada", *outsiders, tokens["other"], tokens["banned"], tokens["mate"]]
    visitors = list(map(site.visitor, who))
    visitors += map(site.visitor, [local.reissue_token("ada").token, assistant, "boss"])
    for visitor, caller in zip(visitors, CALLERS, strict=True):
        visitor.own = {"other user": "of-other", "banned user": "of-banned"}.get(caller, "ace")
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
    answer = visitor.request(method, url, headers=headers, **options)
    if path == "/login" and answer.is_redirect:
        visitor.keep_session(answer)
    return answer


def statuses_of(answers):
    return dict(zip(CALLERS, (answer.status_code for answer in answers), strict=True))


def test_the_table_has_every_page():
    """Every route of the API is tried for each role in test_operations.py."""
    routes = [route for router in ROUTERS for route in router.routes]
    listed = {
        route.partition("?")[0]
        .replace("{other}", "{tournament}")
        .replace("{own}", "{bot}")
        .replace("{mate}", "{user}")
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
        assert not any("alert(2)" in answer.text for answer in answers[:TEAM]), route
        assert not any("the-aces" in a.text or '"ada"' in a.text for a in answers[:IN_COURSE]), (
            route
        )


def read_everything(callers):
    reading = [route for route in ROUTES if re.match("GET (?!/install/|/metrics)", route)]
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
        assert [a.text for a in answers[:STAFF]] == [a.text for a in before[route][:STAFF]], route
        assert not any(seed in answer.text for answer in answers[:-1]), route
    for route in (f"GET {T}/standings", f"GET {PAGE}", f"GET {BOT}"):
        assert after[route][-1].text != before[route][-1].text
    assert seed in after[f"GET {T}/export"][-1].text

    local.reveal_tournament("cup")
    assert call(callers[0], f"GET {T}").json()["seed"] == seed
    assert len(call(callers[0], f"GET {T}/standings").json()["bots"]) == 4


def test_by_default_only_the_team_and_the_staff_learn_whose_a_bot_is(callers, local):
    for route, answers in read_everything(callers).items():
        assert not any(re.search(r"\b(ada|the-aces)\b", a.text) for a in answers[:TEAM]), route
    everyone = {"ada", "bob", "other"}
    for caller, named in zip(callers[TEAM:], [{"ada"}, {"ada"}, everyone, everyone], strict=True):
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
                call(boss, route, csrf=csrf, confirm="yes")
                for csrf in ("", "é", callers[IN_COURSE].csrf)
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
