"""The bot's process, and its three pipes. All are served at once, so that none can fill up."""

import fcntl
import os
import select
import subprocess
import sys
import termios
from collections.abc import Sequence
from contextlib import suppress

from arena_sdk._bot import MAX_NOTE_BYTES

_CHUNK = 64 * 1024
_TAIL_BYTES = 16 * 1024
# A process closes its pipes a moment before its exit status can be read.
_EXIT_SECONDS = 1.0


class Ended(Exception):
    """The end of the bot's output. `status` is 0 if its process is still running."""

    def __init__(self, status: int, last_printed: bytes) -> None:
        self.status = status
        self.last_printed = last_printed


class Program:
    def __init__(self, command: Sequence[str]) -> None:
        # The reading end stays open here too, to see how much the bot has yet to read.
        self._unread, self._stdin = os.pipe()
        self._process = subprocess.Popen(
            command, stdin=self._unread, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        assert self._process.stdout
        assert self._process.stderr
        self._stdout, self._stderr = self._process.stdout.fileno(), self._process.stderr.fileno()
        for pipe in (self._stdin, self._stderr):
            os.set_blocking(pipe, False)
        self._poll = select.poll()
        # In this order, what was printed before an answer is never noticed after it.
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self._unsent = b""
        # Of standard output: the whole lines that are not blank, and the start of the next.
        self.lines: list[bytes] = []
        self.unfinished_line = b""
        # Of standard error: the start of what has come since this was last emptied, and the end.
        self.printed = bytearray()
        self.last_printed = b""

    def send(self, text: str) -> None:
        """Start to write to the bot. Whatever does not fit in the pipe is written by `wait`."""
        self._unsent += text.encode(errors="replace")
        self._write()
        if self._unsent:
            self._poll.register(self._stdin, select.POLLOUT)

    def has_read_all(self) -> bool:
        return not self._unsent and not any(fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4)))

    def wait(self, seconds: float | None) -> bool:
        """Wait until a pipe is ready, and serve it. Say whether any was in that time."""
        ready = self._poll.poll(seconds and seconds * 1000)
        for pipe, _ in ready:
            if pipe == self._stdout:
                self._read_output()
            elif pipe == self._stderr:
                self._read_log()
            else:
                self._write()
                if not self._unsent:
                    self._poll.unregister(self._stdin)
        return bool(ready)

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            return

    def _read_output(self) -> None:
        if not (data := os.read(self._stdout, _CHUNK)):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
            self._read_log()
            raise Ended(self._process.returncode or 0, self.last_printed)
        # A line that is longer than this is no answer, or has more of a note than is kept.
        *lines, self.unfinished_line = (self.unfinished_line[:_CHUNK] + data).split(b"\n")
        self.lines += filter(bytes.strip, lines)

    def _read_log(self) -> None:
        try:
            data = os.read(self._stderr, _CHUNK)
        except BlockingIOError:
            return
        if not data:
            with suppress(KeyError):
                self._poll.unregister(self._stderr)
        # Two bytes more tell a text that must be cut from one that only ends in a newline.
        self.printed += data[: max(MAX_NOTE_BYTES + 2 - len(self.printed), 0)]
        self.last_printed = (self.last_printed + data)[-_TAIL_BYTES:]
        sys.stderr.buffer.write(data)
