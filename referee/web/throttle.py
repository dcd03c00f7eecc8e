"""Limits on how often something may be tried. They are kept in the server's memory."""

import ipaddress
import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from fastapi import Request

from referee.common.errors import ArenaError, TooOften

_MAX_KEYS = 10_000


class Throttle:
    """Allows each key, such as a client's address, `most` attempts within `minutes`."""

    def __init__(self, most: int, minutes: int, what: str) -> None:
        self._most, self._minutes, self._what = most, minutes, what
        # By key, the time of each attempt. The key that was used last comes last.
        self._attempts: dict[Hashable, dict[Hashable, float]] = {}
        self._lock = threading.Lock()

    def count(self, key: Hashable, attempt: Hashable = None) -> None:
        """Count an attempt, or refuse it. Repeats of the same `attempt` count as one."""
        now = time.monotonic()
        with self._lock:
            earlier = self._attempts.pop(key, {}).items()
            recent = {each: at for each, at in earlier if at > now - 60 * self._minutes}
            self._attempts[key] = recent
            if len(self._attempts) > _MAX_KEYS:
                del self._attempts[next(iter(self._attempts))]
            if attempt not in recent and len(recent) >= self._most:
                raise TooOften(
                    f"There have been too many {self._what}. Try again in {self._minutes} minutes."
                )
            recent[object() if attempt is None else attempt] = now


@dataclass(frozen=True)
class SignInLimits:
    """A whole lecture hall may share one address, so no student can use up what another needs."""

    wrong_secrets: Throttle = field(
        default_factory=lambda: Throttle(20, 10, "wrong tokens or links from your network")
    )
    # Of the attempts that make the server store something, send a mail or ask the university.
    starts: Throttle = field(
        default_factory=lambda: Throttle(1000, 10, "attempts to log in from your network")
    )
    links_per_email: Throttle = field(
        default_factory=lambda: Throttle(5, 15, "links asked for with that email")
    )
    codes_per_person: Throttle = field(default_factory=lambda: Throttle(10, 10, "codes from you"))

    @contextmanager
    def trying(self, request: Request, secret: str) -> Iterator[None]:
        """Count the secret if the block refuses it. A right one works even past the limit."""
        try:
            yield
        except ArenaError as error:
            if error.http_status in (401, 403, 404):
                self.wrong_secrets.count(network_of(request), hash(secret))
            raise


def network_of(request: Request) -> str:
    """Name the client's address or, for IPv6, the block of them that one household has."""
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        if not ipaddress.IPv6Address(host).ipv4_mapped:
            return str(ipaddress.IPv6Network((host, 64), strict=False))
    return host
