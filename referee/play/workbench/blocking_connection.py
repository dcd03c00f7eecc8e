"""A connection to one bot, for code that has no event loop."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from arena_sdk import Rules
from arena_sdk._proto import bot_pb2 as pb
from referee.common.limits import Limits
from referee.play.match.connection import Connection
from referee.play.sandbox.base import BotFailure, PreparedBot

T = TypeVar("T")


class BlockingConnection:
    """It starts the bot's sandbox, and runs an event loop on a thread until it is closed."""

    def __init__(self, prepared: PreparedBot, limits: Limits) -> None:
        self.sandbox = prepared.start(limits)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._connection = self._run(self._connect())

    def start(self, rules: Rules, seats: int) -> float:
        return self._run(self._connection.start(rules, seats))

    def ask(self, request: pb.Request) -> pb.Answers:
        try:
            answers, _ = self._run(self._connection.ask(request))
        except BotFailure as failure:
            raise self._run(self._connection.locate(failure)) from None
        return answers

    def close(self) -> None:
        self._run(self._connection.close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _connect(self) -> Connection:
        return Connection(self.sandbox)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()
