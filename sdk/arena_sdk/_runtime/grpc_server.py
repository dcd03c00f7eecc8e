"""A grpcio server that runs its calls on the main thread, where the bot was imported."""

import contextvars
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NoReturn

import grpc

from arena_sdk._runtime.wire import GRPC_METHOD, GRPC_OPTIONS, GRPC_SERVICE

# It turns the requests of one stream into its responses.
Play = Callable[[Iterator[bytes]], Iterator[bytes]]


class _CallingThread(ThreadPoolExecutor):
    """A pool that starts no thread. Its work is done by whichever thread calls `work`."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.put((future, lambda: function(*args, **kwargs)))
        return future

    def work(self) -> NoReturn:
        while True:
            future, call = self._calls.get()
            future.set_result(call())


class Server:
    """Making one imports all that it needs, so the bot's own modules may then hide any of those."""

    def __init__(self) -> None:
        self._play: Play = iter
        self._context = contextvars.Context()
        self._this_thread = _CallingThread()
        method: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(
            self._answer
        )
        service = grpc.method_handlers_generic_handler(GRPC_SERVICE, {GRPC_METHOD: method})
        self._server = grpc.server(self._this_thread, [service], options=GRPC_OPTIONS)

    def serve(self, address: str, play: Play) -> NoReturn:
        """Answer `Play` streams for ever, one at a time."""
        # gRPC would give each call empty context variables, and so lose decimal's settings, say.
        self._play, self._context = play, contextvars.copy_context()
        self._server.add_insecure_port(address)
        self._server.start()
        self._this_thread.work()

    def _answer(self, requests: Iterator[bytes], _: object) -> Iterator[bytes]:
        responses = self._play(requests)
        while (response := self._context.run(next, responses, None)) is not None:
            yield response
