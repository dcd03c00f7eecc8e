"""How many bots think at once."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Gate:
    """A queue for a number of cores, first come, first served.

    A turn that lasts longer than `patience` goes on, but gives up its cores. So a bot that sleeps
    or stalls cannot keep the others out.
    """

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._cores = 1
        self._held: dict[asyncio.Future[None], int] = {}
        self._queue: deque[tuple[asyncio.Future[None], int]] = deque()

    def resize(self, cores: int) -> None:
        self._cores = cores
        self._admit()

    @asynccontextmanager
    async def turn(self, cores: int) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        ticket, timer = loop.create_future(), None
        self._queue.append((ticket, cores))
        self._admit()
        try:
            await ticket
            timer = loop.call_later(self._patience, self._release, ticket)
            yield
        finally:
            if timer:
                timer.cancel()
            self._release(ticket)

    def _release(self, ticket: asyncio.Future[None]) -> None:
        self._held.pop(ticket, None)
        self._admit()

    def _admit(self) -> None:
        while self._queue:
            ticket, cores = self._queue[0]
            if not ticket.cancelled():
                if self._held and sum(self._held.values()) + cores > self._cores:
                    return
                self._held[ticket] = cores
                ticket.set_result(None)
            self._queue.popleft()
