"""The queue in which readers wait for their pages."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# More threads would only fight each other and the dispatcher for the GIL.
_PAGES_AT_ONCE = 2


class PageQueue:
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_PAGES_AT_ONCE)
        self._readers = 0

    def is_crowded(self) -> bool:
        """Whether anyone is waiting. Any thread may ask."""
        return self._readers > _PAGES_AT_ONCE

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self._readers += 1
        try:
            async with self._turns:
                yield
        finally:
            self._readers -= 1
