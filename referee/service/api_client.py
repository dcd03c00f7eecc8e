"""Requests to a server's API. Its refusals become the errors that the local service raises."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx
from pydantic_core import to_json, to_jsonable_python
from socksio import SOCKSError

from referee.common import errors
from referee.common.addresses import is_loopback
from referee.common.errors import ArenaError, InputError, NotFound, PlatformError, Remedy
from referee.common.proxies import proxy_for
from referee.common.release import VERSION, VERSION_HEADER, fits, wheel_name
from referee.contest.core.route import API_PREFIX, Route
from referee.service.login import Login

T = TypeVar("T")

_ERRORS: dict[int, type[ArenaError]] = {
    kind.http_status: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, ArenaError)
}
_RETRY_SECONDS = 60
_MAX_PAUSE = 3.0
_WAIT, _LONG_WAIT = httpx.Timeout(120, connect=10), httpx.Timeout(3600, connect=10)


class ApiClient:
    def __init__(self, login: Login) -> None:
        self.url = login.url
        self._is_known_to_fit = False
        address = urlsplit(login.url)
        # A proxy from the environment would be sent the token in the clear.
        is_plain_and_local = address.scheme == "http" and is_loopback(address.hostname)
        self._proxy = None if is_plain_and_local else _proxy(login.url)
        self._client = httpx.Client(
            base_url=login.url + API_PREFIX,
            headers={"Authorization": f"Bearer {login.token}"} if login.token else {},
            timeout=_WAIT,
            transport=httpx.HTTPTransport(proxy=self._proxy, trust_env=not is_plain_and_local),
        )

    def poll(self, ask: Callable[[], T]) -> Iterator[T]:
        """Yield `ask`'s answers, with growing pauses. Keep trying through a server's restart."""
        pause, last_answer = 0.05, time.monotonic()
        while True:
            try:
                yield ask()
                last_answer = time.monotonic()
            except PlatformError:
                if time.monotonic() > last_answer + _RETRY_SECONDS:
                    raise
            time.sleep(pause := min(pause * 1.15, _MAX_PAUSE))

    @contextmanager
    def request(
        self, route: Route, arguments: Mapping[str, Any], file: bytes | None = None
    ) -> Iterator[httpx.Response]:
        """Send an operation's arguments, and any file as the body. Raises the server's refusal."""
        options, timeout = _encode(route, arguments), _LONG_WAIT if route.is_slow else _WAIT
        try:
            # Nothing is changed on a server that might misunderstand the request.
            if route.method != "GET" and not self._is_known_to_fit:
                self._require_fit(self._client.get("/me"))
            with self._client.stream(
                route.method, content=file, timeout=timeout, **options
            ) as response:
                self._require_fit(response)
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
            cause = str(error).rstrip(".") or type(error).__name__
            way = f" through the proxy {self._proxy.url.netloc.decode()}" if self._proxy else ""
            raise PlatformError(f"Cannot reach {self.url}{way}: {cause}.", Remedy.LOG_OUT) from None
        except (ValueError, KeyError):
            raise PlatformError(f"{self.url} does not answer as an arena does.") from None

    def _require_fit(self, response: httpx.Response) -> None:
        """Refuse an arena of another release. A proxy's own error or redirect says nothing."""
        theirs = response.headers.get(VERSION_HEADER)
        if theirs is None and response.headers.get("content-type") == "application/json":
            theirs = self._client.get("/openapi.json").json()["info"]["version"]
        if theirs is None:
            return
        if not fits(theirs):
            raise ArenaError(
                f"{self.url} runs Arena 99 {theirs:.40}, and this is {VERSION}. "
                "They do not work together.",
                Remedy.INSTALL_SERVERS_VERSION,
                wheel=f"{self.url}/install/{wheel_name(theirs[:40])}",
            )
        self._is_known_to_fit = True

    def _refusal(self, response: httpx.Response) -> ArenaError:
        if response.is_redirect:
            return ArenaError(f"{self.url} has moved to {response.headers.get('location')}.")
        try:
            response.read()
            return _ERRORS[response.status_code].from_json(response.json())
        except (ValueError, LookupError, TypeError):
            kind = PlatformError if response.is_server_error else ArenaError
            answer = f"{response.status_code} {response.reason_phrase}"
            return kind(f"{self.url} answered {answer}, and not as an arena does.")


def _proxy(url: str) -> httpx.Proxy | None:
    """Choose the environment's proxy for a server.

    Left to choose, httpx fails on any proxy whose scheme it does not know, even an unused one.
    """
    try:
        return httpx.Proxy(proxy) if (proxy := proxy_for(url)) else None
    except (ValueError, httpx.InvalidURL):
        # The message leaves out the proxy's address, which may hold a password.
        raise InputError(
            f"The proxy that the environment names for {url} cannot be used. Its address must be "
            "http://, https://, socks://, socks5:// or socks5h://, and then HOST:PORT."
        ) from None


def _encode(route: Route, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Put each argument in its place: the path, the query or the JSON body."""
    places: dict[str, dict[str, Any]] = {"path": {}, "query": {}, "body": {}}
    for name, value in arguments.items():
        try:
            data = to_jsonable_python(value, inf_nan_mode="strings")
            to_json(data)
        except ValueError:
            raise InputError(f"{value!a:.80} is not valid text.") from None
        places[route.place_of(name)] |= data if isinstance(data, dict) else {name: data}
    return {
        "url": route.path.format_map({key: _segment(str(v)) for key, v in places["path"].items()}),
        "params": {key: value for key, value in places["query"].items() if value is not None},
        "json": places["body"] or None,
    }


def _segment(name: str) -> str:
    if "/" in name or not name.strip("."):
        raise NotFound(f"Nothing is called {name!r:.80}. A name has no slash, and is not all dots.")
    return quote(name, safe="")
