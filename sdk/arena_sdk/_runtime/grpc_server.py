"""A grpcio server that runs its calls on the main thread, where the bot was imported."""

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


def serve(address: str, play: Callable[[Iterator[bytes]], Iterator[bytes]]) -> NoReturn:
    """Answer `Play` streams for ever, one at a time. `play` turns requests into responses."""
    method: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(
        lambda requests, context: play(requests)
    )
    service = grpc.method_handlers_generic_handler(GRPC_SERVICE, {GRPC_METHOD: method})
    this_thread = _CallingThread()
    server = grpc.server(this_thread, [service], options=GRPC_OPTIONS)
    server.add_insecure_port(address)
    server.start()
    this_thread.work()
