"""The one gRPC stream to a bot."""

import asyncio

import grpc

from arena_sdk._runtime.wire import GRPC_METHOD, GRPC_OPTIONS, GRPC_SERVICE, NEVER_MS
from referee.common.limits import MB
from referee.play.match.bridge import Bridge
from referee.play.sandbox.base import BotFailure, Sandbox, SandboxEnded

MAX_RESPONSE = MB
_OPTIONS = [
    *GRPC_OPTIONS,
    ("grpc.max_receive_message_length", MAX_RESPONSE),
    # This is also how long a server may take to answer a new connection, and so a bot to start.
    ("grpc.min_reconnect_backoff_ms", NEVER_MS),
    ("grpc.default_authority", "localhost"),
    ("grpc.enable_retries", 0),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
]


class Stream:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._bridge = Bridge(sandbox)
        self._channel = grpc.aio.insecure_channel(f"unix:{self._bridge.path}", _OPTIONS)
        self._call: grpc.aio.StreamStreamCall[bytes, bytes] = self._channel.stream_stream(
            f"/{GRPC_SERVICE}/{GRPC_METHOD}"
        )()

    @property
    def is_broken(self) -> bool:
        return self._call.done()

    async def exchange(self, request: bytes) -> bytes:
        """Send a request and return the response, or raise `BotFailure` if there will be none."""
        self._bridge.expect_answer()
        try:
            await self._call.write(request)
            if isinstance(response := await self._call.read(), bytes):
                return response
        except (grpc.aio.BaseError, grpc.RpcError, asyncio.InvalidStateError):
            pass
        raise await self._cause_of_end()

    def break_off(self, reason: Exception) -> None:
        """End the stream. The exchange that is under way raises `reason`."""
        self._bridge.fail(reason)

    async def close(self) -> None:
        self._bridge.close()
        await self._channel.close()

    async def _cause_of_end(self) -> Exception:
        if isinstance(failure := self._bridge.failure, SandboxEnded):
            return await asyncio.to_thread(self._sandbox.cause_of_end, failure.status)
        if failure:
            return failure
        if await self._call.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
            return BotFailure("protocol", "The bot's answer is over the limit of 1 MiB.")
        details = (await self._call.details() or "")[:300].rstrip(".")
        return BotFailure("protocol", f"The bot ended the stream{details and ': '}{details}.")
