"""A grpcio server that runs its calls on the main thread, where the bot was imported."""

import contextvars
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NoReturn

import grpc

from arena_sdk._runtime.wire import GRPC_METHOD, GRPC_OPTIONS, GRPC_SERVICE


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
        self._this_thread = _CallingThread()
        self._server = grpc.server(self._this_thread, options=GRPC_OPTIONS)

    def serve(self, address: str, play: Callable[[Iterator[bytes]], Iterator[bytes]]) -> NoReturn:
        """Answer `Play` streams for ever, one at a time. `play` turns requests into responses."""
        # gRPC would give each call empty context variables, and lose decimal's settings, say.
        context = contextvars.copy_context()

        def answer(requests: Iterator[bytes], _: object) -> Iterator[bytes]:
            responses = play(requests)
            while (response := context.run(next, responses, None)) is not None:
                yield response

        method: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(answer)
        service = grpc.method_handlers_generic_handler(GRPC_SERVICE, {GRPC_METHOD: method})
        self._server.add_generic_rpc_handlers([service])
        self._server.add_insecure_port(address)
        self._server.start()
        self._this_thread.work()
