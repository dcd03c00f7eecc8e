"""Reading a request's body within a limit on its size, and on its pauses."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from fastapi import Request
from starlette.types import Message

from referee.common.errors import InputError, TooLarge
from referee.common.limits import KB, MB

_IDLE_TIMEOUT_SECONDS = 60


class BoundedRequest(Request):
    """A request whose body is limited in size, and in how long it may pause.

    `check_size` gets the declared size and then each size so far, and raises to refuse it.
    """

    def __init__(self, request: Request, check_size: Callable[[int], None], what: str) -> None:
        super().__init__(request.scope, self._receive_piece)
        self._source, self._check_size, self._what = request.receive, check_size, what
        self._size = 0
        # In seconds.
        self.longest_pause = 0.0
        check_size(int(self.headers.get("content-length", 0)))

    async def _receive_piece(self) -> Message:
        started = time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(_IDLE_TIMEOUT_SECONDS):
                message = await self._source()
            if message["type"] == "http.request":
                self.longest_pause = max(self.longest_pause, time.monotonic() - started)
                self._size += len(message.get("body", b""))
                self._check_size(self._size)
                return message
        raise InputError(f"The {self._what} broke off. Send it again.")


def at_most(most: int, what: str) -> Callable[[int], None]:
    def check_size(size: int) -> None:
        if size > most:
            amount = f"{most // MB} MB" if most >= MB else f"{most // KB} KB"
            raise TooLarge(f"{what} may have at most {amount}.")

    return check_size
