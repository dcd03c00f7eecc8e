"""Serve a bot over gRPC: `python -m arena_sdk._runtime.server bot.py`, from the bot's folder."""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc

from arena_sdk._bot import Bot
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.loader import LoadError, load_bot
from arena_sdk._runtime.session import MatchSession, fault_reason, sendable
from arena_sdk._runtime.wire import GRPC_METHOD, GRPC_SERVICE

Conversation = Callable[[Iterator[pb.Request], object], Iterator[pb.Response]]


def converse(cls: type[Bot], requests: Iterator[pb.Request], _: object) -> Iterator[pb.Response]:
    session = None
    for request in requests:
        if session is None or request.HasField("start"):
            session = MatchSession(cls, request.start)
            yield pb.Response(sequence=request.sequence, ready=pb.Ready())
        else:
            yield pb.Response(sequence=request.sequence, answers=session.answer(request.batch))


def _decline(error: LoadError, requests: Iterator[pb.Request], _: object) -> Iterator[pb.Response]:
    fault = pb.Fault(reason=fault_reason(error.__cause__), message=sendable(str(error)))
    for request in requests:
        yield pb.Response(sequence=request.sequence, unable=fault)


def main(entry: str) -> None:
    faulthandler.enable()
    conversation: Conversation
    # The bot is imported first: it may fork while it loads, which is not safe once gRPC runs.
    try:
        conversation = partial(converse, load_bot(entry))
    except LoadError as error:
        conversation = partial(_decline, error)
    handler = grpc.stream_stream_rpc_method_handler(
        conversation, pb.Request.FromString, pb.Response.SerializeToString
    )
    server = grpc.server(
        ThreadPoolExecutor(max_workers=1),
        handlers=[grpc.method_handlers_generic_handler(GRPC_SERVICE, {GRPC_METHOD: handler})],
        # Probing the bandwidth of a pipe costs a round trip for nothing.
        options=[("grpc.http2.bdp_probe", 0)],
    )
    server.add_insecure_port(os.environ["ARENA_BOT_ADDRESS"])
    server.start()
    # A batch makes thousands of short-lived objects, and what is loaded by now will stay.
    gc.freeze()
    gc.set_threshold(20_000)
    server.wait_for_termination()


if __name__ == "__main__":
    main(sys.argv[1])
