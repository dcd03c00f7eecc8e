"""Serve a bot over gRPC: `python -m arena_sdk._runtime.server bot.py [PACKAGES...]`.

The working directory is the bot's folder, and PACKAGES are the folders of its unpacked wheels.
After them may come `--attributes` and a pickled dict in hex, to override class attributes.

The bot is imported and asked on the main thread, so connections, signal handlers and
event loops that it makes at import work in `act`.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from arena_sdk._bot import Bot
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime import ATTRIBUTES_FLAG, STACK_VARIABLE
from arena_sdk._runtime.attributes import read_attributes, set_attributes
from arena_sdk._runtime.loader import LoadError, load_bot
from arena_sdk._runtime.printed import copy_what_is_printed, stop_buffering
from arena_sdk._runtime.session import Session, fault_reason, sendable


def play(bot: type[Bot] | LoadError, messages: Iterator[bytes]) -> Iterator[bytes]:
    """Answer the requests of one `Play` stream."""
    session = None
    for request in map(pb.Request.FromString, messages):
        response = pb.Response(sequence=request.sequence)
        if isinstance(bot, LoadError):
            response.unable.reason = fault_reason(bot.__cause__)
            response.unable.message = sendable(str(bot))
        elif session is None:
            session = Session(bot, request.start)
            response.ready.SetInParent()
        else:
            response.answers.CopyFrom(session.answer(request.batch))
        yield response.SerializeToString()


def _put_first(packages: Sequence[str]) -> None:
    sys.path[:0] = packages
    paths = [*packages, os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def main(entry: str, *packages: str) -> None:
    faulthandler.enable()
    # The relay sends this signal at a timeout. It is answered even while C code holds the GIL.
    stack_pipe = int(os.environ.get(STACK_VARIABLE, sys.stderr.fileno()))
    faulthandler.register(signal.SIGURG, stack_pipe, all_threads=False)
    copy_what_is_printed()
    attributes = ""
    if ATTRIBUTES_FLAG in packages:
        packages, attributes = packages[:-2], packages[-1]
    before = set(sys.modules)
    from arena_sdk._runtime.grpc_server import Server

    server = Server()
    # The bot may have its own modules or versions of those that gRPC uses, such as a queue.py.
    own = {name.removesuffix(".py") for folder in (".", *packages) for name in os.listdir(folder)}
    for name in sys.modules.keys() - before:
        if name.partition(".")[0] in own:
            del sys.modules[name]
    if packages:
        _put_first(packages)
    address = os.environ["ARENA_BOT_ADDRESS"]
    bot: type[Bot] | LoadError
    try:
        bot = load_bot(entry)
        if attributes:
            set_attributes(bot, read_attributes(attributes))
    except LoadError as error:
        bot = error
    stop_buffering()
    # A batch makes thousands of short-lived objects, and what is loaded by now will stay.
    gc.freeze()
    gc.set_threshold(20_000)
    server.serve(address, partial(play, bot))


if __name__ == "__main__":
    main(*sys.argv[1:])
