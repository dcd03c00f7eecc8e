"""Requests to a server's API. Its refusals become the errors that the local service raises."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from referee.common import errors
from referee.common.addresses import is_loopback
from referee.common.errors import ArenaError, PlatformError, Remedy
from referee.service.login import Login

T = TypeVar("T")
Report = TypeVar("Report", bound=BaseModel)

_ERRORS: dict[int, type[ArenaError]] = {
    kind.http_status: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, ArenaError)
}
_RETRY_SECONDS = 60
_MAX_PAUSE = 3.0


class ApiClient:
    def __init__(self, login: Login) -> None:
        self.url = login.url
        address = urlsplit(login.url)
        self._client = httpx.Client(
            base_url=f"{login.url}/api/v1",
            headers={"Authorization": f"Bearer {login.token}"},
            timeout=httpx.Timeout(120, connect=10),
            # A proxy from the environment would be sent the token in the clear.
            trust_env=not (address.scheme == "http" and is_loopback(address.hostname)),
        )

    def poll(self, ask: Callable[[], T]) -> Iterator[T]:
        """Poll with backoff, and keep trying through a restart of the server."""
        pause, last_answer = 0.2, time.monotonic()
        while True:
            try:
                yield ask()
                last_answer = time.monotonic()
            except PlatformError:
                if time.monotonic() > last_answer + _RETRY_SECONDS:
                    raise
            time.sleep(pause := min(pause * 1.15, _MAX_PAUSE))

    def get(self, kind: type[Report], path: str, **query: Any) -> Report:
        params = {key: value for key, value in query.items() if value is not None}
        return self.fetch(kind, "GET", path, params=params)

    def call(
        self, kind: type[Report], method: str, path: str, body: object = None, **query: Any
    ) -> Report:
        json = to_jsonable_python(body, inf_nan_mode="strings")
        return self.fetch(kind, method, path, json=json, params=query)

    def fetch(self, kind: type[Report], method: str, path: str, **options: Any) -> Report:
        with self.request(method, path, **options) as response:
            return kind.model_validate_json(response.read())

    def send(self, method: str, path: str, body: object = None, **options: Any) -> None:
        with self.request(method, path, json=body, **options) as response:
            response.read()

    @contextmanager
    def request(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **options) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PlatformError(
                f"Cannot reach {self.url}: {error or type(error).__name__}.", Remedy.LOG_OUT
            ) from None
        except ValueError:
            raise PlatformError(f"{self.url} does not answer as an arena does.") from None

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
