"""Serve a bot over gRPC: `python -m arena_sdk._runtime.server bot.py [PACKAGES...]`.

The working directory is the bot's folder, and PACKAGES are the folders of its unpacked wheels.
After them may come `--attributes` and a pickled dict in hex, to override class attributes.

The bot is imported and asked on the one thread that there is, so connections, signal handlers and
event loops that it makes at import work in `act`.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
from collections.abc import Sequence

from arena_sdk._bot import Bot
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime import ATTRIBUTES_FLAG
from arena_sdk._runtime.attributes import read_attributes, set_attributes
from arena_sdk._runtime.loader import LoadError, load_bot
from arena_sdk._runtime.session import MatchSession, fault_reason, sendable


class Conversation:
    """One `Play` stream, which may carry one match after another."""

    def __init__(self, bot: type[Bot] | LoadError) -> None:
        self._bot = bot
        self._session: MatchSession | None = None

    def respond(self, message: bytes) -> bytes:
        request = pb.Request.FromString(message)
        response = pb.Response(sequence=request.sequence)
        if isinstance(self._bot, LoadError):
            response.unable.reason = fault_reason(self._bot.__cause__)
            response.unable.message = sendable(str(self._bot))
        elif self._session is None or request.HasField("start"):
            self._session = MatchSession(self._bot, request.start)
            response.ready.SetInParent()
        else:
            response.answers.CopyFrom(self._session.answer(request.batch))
        return response.SerializeToString()


def _put_first(packages: Sequence[str]) -> None:
    sys.path[:0] = packages
    paths = [*packages, os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def main(entry: str, *packages: str) -> None:
    faulthandler.enable()
    attributes = ""
    if ATTRIBUTES_FLAG in packages:
        packages, attributes = packages[:-2], packages[-1]
    before = set(sys.modules)
    from arena_sdk._runtime.grpc_server import serve

    # The bot may have other versions of the server's libraries, or modules with the same names.
    for name in sys.modules.keys() - before:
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
    # A batch makes thousands of short-lived objects, and what is loaded by now will stay.
    gc.freeze()
    gc.set_threshold(20_000)
    serve(address, lambda: Conversation(bot).respond)


if __name__ == "__main__":
    main(*sys.argv[1:])
