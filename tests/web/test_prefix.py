"""The site under a path, behind a proxy that tells it nothing, not even the public host."""

import re
import socket
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect

from referee.common import settings
from referee.common.errors import InputError
from tests.support.games import enter, play_waiting
from tests.support.marks import soak
from tests.support.proxy import Proxy
from tests.support.site import Visitor, words_of

PREFIX = "/cs/arena"


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture
def public_url(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}{PREFIX}"


@pytest.fixture
def strips_prefix():
    return True


@pytest.fixture
def url(site, listener, public_url, strips_prefix):
    """The public address. A request outside it reaches no page."""

    def forward(data):
        start = re.match(rb"([A-Z]+) (/\S*) HTTP/1.1\r\n", data)
        if not start:
            return data
        path = start[2].decode()
        if not f"{path}/".startswith(f"{PREFIX}/"):
            path = "/outside-the-site"
        elif strips_prefix:
            path = path.removeprefix(PREFIX) or "/"
        rest = re.sub(rb"Host: \S+", b"Host: inner:8099", data[start.end(2) :], count=1)
        return start[1] + b" " + path.encode() + rest

    with Proxy(listener, ("127.0.0.1", site.port), forward):
        yield public_url


def crawl(visitor, start):
    """Follow links, but one only of those that differ in numbers. Return all the addresses seen."""
    waiting, kinds, addresses = [start], set(), set()
    while waiting:
        answer = visitor.get(waiting.pop(), follow_redirects=True)
        assert answer.status_code < 400, answer.url
        if "text/html" not in answer.headers["content-type"]:
            assert not re.search(r"""(fetch|url)\(["'`]?/""", answer.text), answer.url
            continue
        for name, value in re.findall(r"""\s([\w-]+)=["']([/?][^"']*)""", answer.text):
            # A form's `next` is a path within the site, to which the server adds the prefix.
            if name == "value":
                continue
            address = urljoin(str(answer.url), unescape(value))
            addresses.add(address)
            kind = re.sub(r"\d+", "", urlsplit(address).path)
            if not name.endswith("action") and kind not in kinds and address.startswith(start):
                kinds.add(kind)
                waiting.append(address)
    return addresses


def test_every_address_in_every_page_is_under_the_prefix(site, url):
    with Visitor(url, site.tokens["boss"]) as boss:
        addresses = crawl(boss, url)
    assert [each for each in addresses if not each.startswith(f"{url}/")] == []
    some = ("/static/viewer.js", "/guide/luck", "/t/cup/console/users/ada/rename", "/logout")
    assert {url + path for path in some} <= addresses


@pytest.mark.parametrize("strips_prefix", [True, soak(False)])
def test_a_browser_logs_in_follows_the_standings_and_logs_out(site, local, url, open_page):
    page = open_page(url)
    page.goto(f"{url}/t/cup/console/settings")
    page.get_by_label("Token").fill(site.tokens["boss"])
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("button", name="Delete the tournament").click()
    page.get_by_role("link", name="No, go back").click()
    page.get_by_role("button", name="Save").click()
    expect(page).to_have_url(f"{url}/t/cup/console/settings?done=saved")
    assert [cookie["path"] for cookie in page.context.cookies()] == [PREFIX]

    page.goto(f"{url}/t/cup/")
    expect(page).to_have_url(f"{url}/t/cup")
    enter(local, "newcomer")
    play_waiting(local)
    expect(page.locator("#standings")).to_contain_text("newcomer", timeout=15_000)

    page.get_by_role("button", name="Log out").click()
    expect(page).to_have_url(f"{url}/")
    assert page.context.cookies() == []


@pytest.mark.parametrize("strips_prefix", [True, False])
def test_the_command_and_the_api_work_under_the_prefix(arena, site, url):
    arena("login", url, "--token", site.tokens["ada"])
    assert "ace" in arena("standings", "-t", "cup").stdout
    with Visitor(url) as visitor:
        assert f"arena login {url}" in words_of(visitor.get("/t/cup/enter"))
        assert visitor.get("/api/v1/openapi.json").json()["servers"] == [{"url": PREFIX}]
        assert "error" in visitor.get("/api/v1/nothing").json()
    assert site.visitor().get("/healthz").text == "ok"


def test_a_form_may_come_from_the_public_host_and_from_no_other(site, url):
    def log_in(origin):
        with Visitor(url) as visitor:
            fields = {"token": site.tokens["ada"]}
            return visitor.post("/login", data=fields, headers={"Origin": origin}).status_code

    assert (log_in(url.removesuffix(PREFIX)), log_in("http://127.0.0.1:1")) == (303, 403)


def test_the_cookie_of_an_arena_at_the_root_of_the_host_is_passed_over(site):
    cookies = {"Cookie": f"arena_session={site.visitor('ada').session}; arena_session=other"}
    assert "Log out" in site.visitor().get("/", headers=cookies).text


@pytest.mark.parametrize("path", ["/a b", "/a//b", "/..", "/a?b", '/"', "/%2e", "/é"])
def test_a_public_url_has_a_plain_path(monkeypatch, path):
    monkeypatch.setenv("ARENA_PUBLIC_URL", "https://cs.example.edu/~ada/arena-1.0/")
    assert settings.public_url() == "https://cs.example.edu/~ada/arena-1.0"
    monkeypatch.setenv("ARENA_PUBLIC_URL", f"https://cs.example.edu{path}")
    with pytest.raises(InputError, match="Its path may have"):
        settings.public_url()
