"""Serve a bot over gRPC: `python -m arena_sdk._runtime.server bot.py [PACKAGES...]`.

The working directory is the bot's folder, and PACKAGES are the folders of its unpacked wheels.
"""

from __future__ import annotations

import contextvars
import faulthandler
import gc
import importlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from queue import SimpleQueue
from typing import Any, NoReturn

import grpc

from arena_sdk._bot import Bot
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.loader import LoadError, load_bot
from arena_sdk._runtime.session import MatchSession, fault_reason, sendable
from arena_sdk._runtime.wire import GRPC_METHOD, GRPC_SERVICE

Conversation = Callable[[Iterator[pb.Request], object], Iterator[pb.Response]]


class _MainThreadExecutor(Executor):
    """Has gRPC run a whole conversation on the thread that imported the bot.

    Connections, signal handlers and event loops made at import then work in `act`, and no batch
    is handed from one thread to another.
    """

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.put((future, partial(fn, *args, **kwargs)))
        return future

    def run_forever(self) -> NoReturn:
        while True:
            future, call = self._calls.get()
            future.set_result(call())


def converse(
    cls: type[Bot], context: contextvars.Context, requests: Iterator[pb.Request], _: object
) -> Iterator[pb.Response]:
    """`context` has what the bot set at import, such as the precision of `decimal`."""
    session = None
    for request in requests:
        if session is None or request.HasField("start"):
            session = MatchSession(cls, request.start)
            yield pb.Response(sequence=request.sequence, ready=pb.Ready())
        else:
            answers = context.run(session.answer, request.batch)
            yield pb.Response(sequence=request.sequence, answers=answers)


def _decline(error: LoadError, requests: Iterator[pb.Request], _: object) -> Iterator[pb.Response]:
    fault = pb.Fault(reason=fault_reason(error.__cause__), message=sendable(str(error)))
    for request in requests:
        yield pb.Response(sequence=request.sequence, unable=fault)


def _put_first(packages: Sequence[str]) -> None:
    """All of gRPC is imported first, so that a bot may pin an older typing_extensions."""
    importlib.import_module("grpc._server")
    sys.path[:0] = packages
    paths = [*packages, os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    sys.modules.pop("typing_extensions", None)


def main(entry: str, *packages: str) -> None:
    faulthandler.enable()
    if packages:
        _put_first(packages)
    address = os.environ["ARENA_BOT_ADDRESS"]
    conversation: Conversation
    # The bot is imported first: it may fork while it loads, which is not safe once gRPC runs.
    try:
        conversation = partial(converse, load_bot(entry), contextvars.copy_context())
    except LoadError as error:
        conversation = partial(_decline, error)
    handler = grpc.stream_stream_rpc_method_handler(
        conversation, pb.Request.FromString, pb.Response.SerializeToString
    )
    executor = _MainThreadExecutor()
    server = grpc.server(
        executor,  # type: ignore[arg-type]
        handlers=[grpc.method_handlers_generic_handler(GRPC_SERVICE, {GRPC_METHOD: handler})],
        # Probing the bandwidth of a pipe costs a round trip for nothing.
        options=[("grpc.http2.bdp_probe", 0)],
    )
    server.add_insecure_port(address)
    server.start()
    # A batch makes thousands of short-lived objects, and what is loaded by now will stay.
    gc.freeze()
    gc.set_threshold(20_000)
    executor.run_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
