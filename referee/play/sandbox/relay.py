"""Runs inside the sandbox: `python relay.py LOG_BYTES COMMAND...`. It needs only the stdlib.

It starts the bot, copies stdin to the bot's socket, and writes frames to stdout: what the bot
sends, what it prints, where it has stalled, and how it ended. It ends, and takes the bot with it,
when stdin closes. The referee trusts none of this: the bot can do whatever the relay can.
"""

import contextlib
import os
import select
import signal
import socket
import struct
import sys
import time

# The same layout as Docker's own frames, so that one parser reads both.
HEADER = struct.Struct(">BxxxI")
DATA, LOG, SKIPPED, EXITED, HUNG_UP, STARTED, LINES = range(10, 17)
# The referee sends this when a bot has timed out. The relay answers with a LINES frame.
ASK_FOR_LINES = b"\0relay: where is the bot?\0"
CHUNK = 256 * 1024
_FLUSH_SECONDS = 0.2
# How long a bot may take to give its stack.
STACK_SECONDS = 1.0
MAX_LINES = 5
# faulthandler ends with the outermost call, or else with dots after the hundredth.
_OUTERMOST, _CUT_SHORT = b" in _run_module_as_main\n", b"  ...\n"
# The adapter for other languages sends no stack. It sends sentences, and then this.
_END_OF_TEXT = b"\0"
# How often a stack is asked for, while the bot is found between two lines.
_STACK_TRIES = 5
# The parts of the SDK that call a bot's code.
_CALLERS = ("/arena_sdk/_runtime/session.py", "/arena_sdk/_runtime/loader.py")


class HeadAndTail:
    """A buffer that keeps the start and the end of a stream, `size` bytes in all."""

    def __init__(self, size: int) -> None:
        self._half = size // 2
        self._head = self._tail = b""
        self._skipped = 0

    def __bool__(self) -> bool:
        return bool(self._head or self._tail)

    def write(self, data: bytes) -> None:
        room = 0 if self._skipped else self._half - len(self._head)
        self._head += data[:room]
        self._skipped += max(len(self._tail) + len(data) - room - self._half, 0)
        self._tail = (self._tail + data[room:][-self._half :])[-self._half :]

    def skip(self, size: int) -> None:
        """Count bytes that the sender already dropped."""
        self._skipped += len(self._tail) + size
        self._tail = b""

    def tail(self) -> bytes:
        return (self._head + self._tail)[-4096:]

    def take(self) -> tuple[bytes, int, bytes]:
        """Empty the buffer, and return the head, how many bytes were left out, and the tail."""
        taken = self._head, self._skipped, self._tail
        self._head, self._skipped, self._tail = b"", 0, b""
        return taken

    def take_text(self) -> str:
        head, skipped, tail = self.take()
        cut = f"\n[… {skipped:,} bytes cut …]\n".encode() if skipped else b""
        return (head + cut + tail).decode(errors="replace")


def send(kind: int, payload: bytes) -> None:
    for start in range(0, len(payload), CHUNK):
        part = payload[start : start + CHUNK]
        frame = HEADER.pack(kind, len(part)) + part
        while frame:
            frame = frame[os.write(1, frame) :]


def describe_stack(dump: bytes, folder: str) -> str:
    """Quote the bot's own lines in a stack from faulthandler, the innermost first."""
    # It is imported late, since every bot's start would wait for it and few bots time out.
    import linecache

    calls = _calls_of_the_bot(dump)
    own = [
        (path, number, function)
        for path, number, function in calls
        if path.startswith(f"{folder}/") and "/site-packages/" not in path
    ]
    # A class that a script sent has its code outside the folder. It made the outermost call.
    distinct = list(dict.fromkeys(own or calls[-1:]))
    lines: list[str] = []
    for path, number, function in distinct[:MAX_LINES]:
        start = "called from" if lines else "It was at"
        place = f"{path.removeprefix(f'{folder}/')}, line {number}, in {function}"
        code = linecache.getline(path, int(number)).strip()[:200] if number.isdigit() else ""
        lines.append(f"{start} {place}:\n    {code}" if code else f"{start} {place}")
    return "\n".join(lines)


def _calls_of_the_bot(dump: bytes) -> list[tuple[str, str, str]]:
    """List the path, line and function of each call since the SDK called the bot's code."""
    import re

    # faulthandler writes ASCII, with escapes for all else.
    text = dump.decode("unicode_escape", errors="replace")
    calls: list[tuple[str, str, str]] = []
    for path, number, function in re.findall(r'File "(.*)", line (\d+|\?+) in (.*)', text):
        if path.endswith(_CALLERS):
            return calls
        if not path.startswith("<frozen ") and "/arena_sdk/" not in path:
            calls.append((path, number, function))
    # In a whole stack with no caller, the bot has answered meanwhile.
    return calls if dump.endswith(_CUT_SHORT) else []


class Relay:
    def __init__(self, log_size: int, command: list[str]) -> None:
        self.path = os.environ["ARENA_BOT_ADDRESS"].removeprefix("unix:")
        self.link: socket.socket | None = None
        self.outgoing = b""
        self.log = HeadAndTail(log_size)
        self.started_at = self.flushed_at = time.monotonic()
        self.signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # The writing end stays open here too, so the pipe never reads as closed.
        self.printed, printer = os.pipe()
        os.set_blocking(self.printed, False)
        self.stack, stack_writer = os.pipe()
        os.set_inheritable(stack_writer, True)
        self.pid = os.posix_spawnp(
            command[0],
            command,
            os.environ | {"ARENA_STACK_PIPE": str(stack_writer)},
            file_actions=[
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_DUP2, printer, 1),
                (os.POSIX_SPAWN_DUP2, printer, 2),
            ],
            setpgroup=0,
            setsigdef=[signal.SIGPIPE],
        )
        self.connecting = True

    def step(self) -> bool:
        """Wait for something to do, and do it. False once the referee has gone."""
        if self.connecting:
            self.connect()
        link = [self.link.fileno()] if self.link else []
        timeout = _FLUSH_SECONDS if self.log else None
        if self.connecting:
            # Ever less often, or the relay's own waits for a CPU would excuse a bot that sleeps.
            timeout = min(max((time.monotonic() - self.started_at) / 50, 0.005), _FLUSH_SECONDS)
        ready, _, _ = select.select(
            [0, self.signals, self.printed, *link], link if self.outgoing else [], [], timeout
        )
        if 0 in ready:
            if not (data := os.read(0, CHUNK)):
                return False
            if data.endswith(ASK_FOR_LINES):
                self.send_lines()
            else:
                self.outgoing += data
        if self.printed in ready:
            self.read_printed()
        if self.link:
            self.pump(self.link, readable=link[0] in ready)
        if self.signals in ready:
            os.read(self.signals, CHUNK)
            self.reap()
        if self.log and time.monotonic() > self.flushed_at + _FLUSH_SECONDS:
            self.flush()
        return True

    def connect(self) -> None:
        link = socket.socket(socket.AF_UNIX)
        link.setblocking(False)
        if link.connect_ex(self.path):
            link.close()
        else:
            self.link, self.connecting = link, False

    def pump(self, link: socket.socket, readable: bool) -> None:
        try:
            if readable:
                if not (data := link.recv(CHUNK)):
                    raise ConnectionResetError
                # What was printed before an answer must arrive before it.
                self.flush()
                send(DATA, data)
            if self.outgoing:
                self.outgoing = self.outgoing[link.send(self.outgoing) :]
        except BlockingIOError:
            pass
        except ConnectionError:
            self.link = None
            # A dying process closes its sockets first, and its exit status says more.
            give_up = time.monotonic() + 2
            while not self.reap() and time.monotonic() < give_up:
                time.sleep(0.01)
            send(HUNG_UP, b"-")

    def reap(self) -> bool:
        """Collect dead children, orphans included, and say whether the bot was one."""
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self.connecting = False
                    self.flush()
                    send(EXITED, b"%d" % os.waitstatus_to_exitcode(ended[1]))
                    return True
        return False

    def send_lines(self) -> None:
        for _ in range(_STACK_TRIES):
            dump = self.dump_stack()
            # The jump at the end of a loop may belong to no line, but the bot is soon past it.
            if b", line ??? in " not in dump:
                break
            time.sleep(0.01)
        if not dump.endswith(_END_OF_TEXT):
            dump = describe_stack(dump, os.getcwd()).encode(errors="replace")
        # A frame is never empty.
        send(LINES, dump.removesuffix(_END_OF_TEXT) + b"\n")

    def dump_stack(self) -> bytes:
        """Ask the SDK for the bot's stack. A process that is not ready ignores the signal."""
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGURG)
        dump, give_up = b"", time.monotonic() + STACK_SECONDS
        while len(dump) < CHUNK and not dump.endswith((_OUTERMOST, _CUT_SHORT, _END_OF_TEXT)):
            if not select.select([self.stack], [], [], max(give_up - time.monotonic(), 0))[0]:
                break
            dump += os.read(self.stack, CHUNK)
        return dump

    def read_printed(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.log.write(os.read(self.printed, CHUNK))

    def flush(self) -> None:
        self.read_printed()
        head, skipped, tail = self.log.take()
        send(LOG, head)
        if skipped:
            send(SKIPPED, b"%d" % skipped)
        send(LOG, tail)
        self.flushed_at = time.monotonic()


def main() -> None:
    # Until the referee has read this and spoken, a failure cannot be the bot's.
    send(STARTED, b"-")
    select.select([0], [], [])
    try:
        relay = Relay(int(sys.argv[1]), sys.argv[2:])
    except OSError as error:
        send(LOG, f"Cannot run {sys.argv[2]}: {error.strerror}.\n".encode(errors="replace"))
        send(EXITED, b"127")
        sys.stdin.buffer.read()
        return
    try:
        while relay.step():
            pass
    finally:
        with contextlib.suppress(OSError):
            os.killpg(relay.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
