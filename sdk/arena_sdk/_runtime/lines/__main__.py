"""Run a bot that speaks lines: `python -m arena_sdk._runtime.lines IDIOMS COMMAND...`.

IDIOMS is an `Idioms`, as a JSON list. The adapter ends as the bot ends, so that the referee sees
the bot's own exit status.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NoReturn

from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime import STACK_VARIABLE
from arena_sdk._runtime.lines import Idioms
from arena_sdk._runtime.lines.program import Ended, Program
from arena_sdk._runtime.lines.session import BrokenProtocol, Session

_CANNOT_RUN = 127


def play(program: Program, idioms: Idioms, messages: Iterator[bytes]) -> Iterator[bytes]:
    """Answer the requests of one `Play` stream."""
    session = None
    for request in map(pb.Request.FromString, messages):
        response = pb.Response(sequence=request.sequence)
        try:
            if session is None:
                session = Session(program, idioms, request.start)
                signal.signal(signal.SIGURG, partial(_tell_the_relay, session))
                response.ready.SetInParent()
            else:
                response.answers.CopyFrom(session.answer(request.batch))
        except BrokenProtocol as error:
            response.unable.reason, response.unable.message = pb.FAULT_REASON_PROTOCOL, str(error)
        except Ended as ended:
            response.unable.CopyFrom(_cause_of_end(ended, idioms))
        yield response.SerializeToString()


def _tell_the_relay(session: Session, *_: object) -> None:
    """Say what the bot has left unanswered. The relay asks for that at a timeout."""
    os.write(int(os.environ[STACK_VARIABLE]), f"{session.describe_silence()}\0".encode())


def _cause_of_end(ended: Ended, idioms: Idioms) -> pb.Fault:
    """Explain an end whose status alone would mislead. At any other, end in the same way."""
    if idioms.out_of_memory and idioms.out_of_memory.encode() in ended.last_printed:
        message = f"The bot ran out of memory: {idioms.out_of_memory}."
        return pb.Fault(reason=pb.FAULT_REASON_MEMORY, message=message)
    if ended.status:
        _exit_with(ended.status)
    message = (
        "The bot ended, or closed its output, while it still had games to play.\n"
        "One process plays many games. Go on reading lines until the input ends."
    )
    return pb.Fault(reason=pb.FAULT_REASON_PROTOCOL, message=message)


def _exit_with(status: int) -> NoReturn:
    if status < 0:
        # SIGKILL has no handler to take away.
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def main(idioms: str, *command: str) -> None:
    try:
        program = Program(command)
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}.", file=sys.stderr)
        sys.exit(_CANNOT_RUN)
    # Only now, so that gRPC loads while the bot starts.
    from arena_sdk._runtime.grpc_server import Server

    serve_one = partial(play, program, Idioms(*json.loads(idioms)))
    Server().serve(os.environ["ARENA_BOT_ADDRESS"], serve_one)


main(*sys.argv[1:])
