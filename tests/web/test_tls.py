"""A token crosses no network in the clear, unless someone has chosen that."""

import socket

import pytest

from referee.common import settings
from referee.common.errors import InputError
from referee.service.login import Login, saved_login
from referee.service.remote import RemoteService
from tests.support.site import words_of

PLAIN = "http://arena.example.org"
# The server trusts no forwarded header from this address, as with a proxy on another machine.
OTHER_ADDRESS = "127.0.0.2"


def log_in(site, **headers):
    visitor = site.visitor(local_address=OTHER_ADDRESS)
    return visitor.post("/login", data={"token": site.tokens["ada"]}, headers=headers)


@pytest.mark.parametrize(
    ("headers", "is_secure"),
    [
        ({}, False),
        ({"X-Forwarded-Proto": "https"}, True),
        ({"Forwarded": "for=192.0.2.1;proto=https"}, True),
        ({"Host": "arena.example.org"}, True),
        ({"Host": "arena.example.org", "Origin": "https://arena.example.org"}, True),
    ],
)
def test_the_cookie_is_secure_except_on_the_servers_own_machine(site, headers, is_secure):
    assert ("Secure" in log_in(site, **headers).headers["set-cookie"]) == is_secure


def test_a_browser_on_plain_http_is_told_why_it_cannot_log_in(site):
    answer = log_in(site, Host="arena.example.org", Origin=PLAIN)
    assert (answer.status_code, "set-cookie" in answer.headers) == (403, False)
    assert "came by plain HTTP" in words_of(answer)


@pytest.mark.parametrize("public_url", [PLAIN])
def test_the_operator_can_choose_plain_http(site):
    assert (
        "Secure" not in log_in(site, Host="arena.example.org", Origin=PLAIN).headers["set-cookie"]
    )
    assert f"arena login {PLAIN} --insecure" in words_of(site.visitor().get("/t/cup/enter"))


@pytest.mark.parametrize("public_url", ["https://arena.example.org"])
def test_a_public_url_with_tls_needs_no_header_from_the_proxy(site):
    assert "Secure" in log_in(site).headers["set-cookie"]
    assert "login https://arena.example.org" in words_of(site.visitor().get("/t/cup/enter"))


def test_a_public_url_must_be_an_address(monkeypatch):
    monkeypatch.setenv("ARENA_PUBLIC_URL", "arena.example.org")
    with pytest.raises(InputError, match="must look like https://"):
        settings.public_url()


def test_login_sends_no_token_by_plain_http_to_another_machine_unless_told_to(arena, site):
    """The site stands in for a proxy that leads there, so that nothing leaves this machine."""
    route = {"http_proxy": site.url, "no_proxy": "", "NO_PROXY": ""}
    words = ["login", PLAIN, "--token", site.tokens["boss"]]

    assert "It was not sent" in arena(*words, status=2, **route).stderr
    assert saved_login() is None
    assert "It was not sent" not in arena(*words, "--insecure", status=1, **route).stderr


def test_a_proxy_from_the_environment_is_not_sent_a_token_for_this_machine(site, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert RemoteService(Login(site.url, site.tokens["ada"]), print).me().name == "ada"


def test_an_organisers_token_is_remembered_as_one(arena, site):
    arena("login", site.url, "--token", site.tokens["boss"])
    assert (saved_login().organiser, saved_login().has_organisers_token) == (False, True)
