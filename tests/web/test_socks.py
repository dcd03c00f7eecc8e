"""A SOCKS proxy in the environment carries what leaves the machine, and nothing else."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from referee.common.errors import InputError, PlatformError
from referee.play.sandbox import daemon
from referee.service.login import Login
from referee.service.remote import RemoteService
from tests.support.proxy import DaemonProxy, Proxy
from tests.support.socks import SocksProxy
from tests.support.wheels import install

# A name for this machine that the arena does not take for it, as it does `localhost`.
FAR = "far.localhost"
# GNOME sets the last.
SCHEMES = ["socks5", "socks5h", "socks"]


@pytest.fixture
def socks(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with SocksProxy() as proxy:
        yield proxy


def who_is_logged_in(url, token="a99_token"):
    return RemoteService(Login(url, token), print).me().name


def test_a_remote_command_goes_through_it(site, socks, monkeypatch):
    for scheme in SCHEMES:
        socks.hosts.clear()
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{socks.address}/")
        assert who_is_logged_in(f"http://{FAR}:{site.port}", site.tokens["ada"]) == "ada"
        assert socks.hosts == {FAR}


def test_the_proxy_for_https_comes_first_and_a_failure_names_it(socks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://me:hush@127.0.0.1:1")
    monkeypatch.setenv("HTTPS_PROXY", f"socks://{socks.address}")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"{FAR}:{refusing.getsockname()[1]}"
        with pytest.raises(PlatformError, match=f"through the proxy {socks.address}"):
            who_is_logged_in(f"https://{address}")
        with pytest.raises(InputError, match="cannot be used") as refusal:
            who_is_logged_in(f"http://{address}")
    assert (socks.hosts, "hush" in str(refusal.value)) == ({FAR}, False)


def test_no_proxy_makes_an_exception(site, socks, monkeypatch):
    monkeypatch.setattr("referee.service.api_client.is_loopback", lambda host: False)
    monkeypatch.setenv("all_proxy", f"socks://{socks.address}/")
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.0/8,::1")
    assert who_is_logged_in(f"http://localhost:{site.port}", site.tokens["ada"]) == "ada"
    assert socks.hosts == set()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_bots_packages_come_through_it(index_server, socks, monkeypatch, scheme):
    index_server.add("small")
    monkeypatch.setenv("all_proxy", f"{scheme}://{socks.address}/")
    assert install(["small"]).pins == ("small==1.0",)
    assert socks.hosts == {"127.0.0.1"}


@pytest.mark.parametrize("sandbox", ["process", "docker"])
def test_bots_and_dockers_socket_are_reached_without_it(request, arena, socks, sandbox):
    if sandbox == "docker":
        request.getfixturevalue("docker")
    names = ("ALL_PROXY", "http_proxy", "https_proxy", "grpc_proxy")
    proxies = dict.fromkeys(names, f"socks5://{socks.address}")
    played = arena.json("play", "greedy", "random", "--games", 2, "--sandbox", sandbox, **proxies)
    assert ([bot["faults"] for bot in played["bots"]], socks.hosts) == ([{}, {}], set())


def test_a_daemon_on_a_tcp_port_is_reached_without_it(docker, socks, monkeypatch):
    listener = socket.create_server(("127.0.0.1", 0))
    with DaemonProxy() as direct, Proxy(listener, direct.url.removeprefix("unix://")):
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("ALL_PROXY", f"socks5://{socks.address}")
        # A new thread gets a new client.
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(daemon.info).result()["MemTotal"] == docker.memory()
    assert socks.hosts == set()
