"""What both kinds of sandbox have in common: a socket to the relay, and the frames on it."""

from __future__ import annotations

import selectors
import signal
import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from arena_sdk._engine import FaultReason
from referee.bundle.bundle import Bundle
from referee.limits import MB, Limits
from referee.sandbox import relay
from referee.sandbox.frames import BadFrame, Deframer
from referee.ticks import Tick, no_tick

_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class BotFailure(Exception):
    """The bot cannot go on in this sandbox, by its own fault."""

    def __init__(self, reason: FaultReason, message: str) -> None:
        super().__init__(message)
        self.reason: FaultReason = reason


class PreparedBot(Protocol):
    """A bot with its image or folder ready. It can be pickled to another process."""

    @property
    def pins(self) -> tuple[str, ...]:
        """Its requirements as resolved, such as numpy==2.1.0."""

    def start(self, limits: Limits) -> Sandbox: ...

    def discard(self) -> None:
        """Remove the bot's own image, but no shared layer."""


class SandboxProvider(Protocol):
    """A kind of sandbox."""

    def prepare(
        self, bundle: Bundle, limits: Limits, pins: Sequence[str] = (), tick: Tick = no_tick
    ) -> PreparedBot:
        """With `pins`, those versions are installed in place of resolving the requirements."""

    def memory(self) -> int:
        """Bytes on the machine where the sandboxes run."""


def bot_command(bundle: Bundle, python: str, entry: str | None = None) -> tuple[str, ...]:
    serve = (python, "-P", "-u", "-m", "arena_sdk._runtime.server", entry or bundle.manifest.entry)
    return bundle.manifest.command or serve


def bot_environment(limits: Limits, scratch: str) -> dict[str, str]:
    # Numeric libraries would start a thread for each core of the host.
    threads = str(max(int(limits.cpus), 1))
    return {
        "ARENA_BOT_ADDRESS": f"unix:{scratch}/bot.sock",
        "TMPDIR": scratch,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "GRPC_VERBOSITY": "ERROR",
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), threads),
    }


class Sandbox(ABC):
    """One running bot. Nothing is read from it except while `exchange` is being called."""

    def __init__(self, link: socket.socket, limits: Limits) -> None:
        self.limits = limits
        self.log = relay.HeadAndTail(limits.log_size)
        self._link = link
        self._frames = Deframer()
        self._selector = selectors.PollSelector()
        link.setblocking(False)
        self._selector.register(link, selectors.EVENT_READ)

    def exchange(self, outgoing: bytearray, timeout: float) -> bytes:
        """Send what can be sent of `outgoing`, and return what the bot sends within `timeout`."""
        try:
            return self._unframe(self._transfer(outgoing, timeout))
        except (BadFrame, ValueError) as error:
            raise BotFailure("protocol", f"The relay was interfered with: {error}.") from None
        except OSError:
            raise self._death(None) from None

    def flush(self, outgoing: bytearray) -> None:
        """Send what can be sent at once. A broken link shows at the next read."""
        if outgoing:
            with suppress(OSError):
                del outgoing[: self._link.send(outgoing)]

    def close(self) -> None:
        """Stop the bot and remove its sandbox. This never raises."""
        self._selector.close()
        self._destroy()
        self._link.close()

    @abstractmethod
    def cpu_seconds(self) -> float:
        """The sandbox's total CPU time, measured from outside it. May take a second."""

    @abstractmethod
    def peak_memory(self) -> int: ...

    @abstractmethod
    def pause(self) -> None: ...

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    def check_platform(self) -> None:
        """Raise `PlatformError` if what runs the sandbox has failed since it started."""

    @abstractmethod
    def _ran_out_of_memory(self) -> bool: ...

    @abstractmethod
    def _destroy(self) -> None: ...

    def _unwrap(self, data: bytes) -> bytes:
        """Strip the transport's framing, leaving what the relay wrote."""
        return data

    def _transfer(self, outgoing: bytearray, timeout: float) -> bytes:
        self.flush(outgoing)
        wanted = selectors.EVENT_READ | (selectors.EVENT_WRITE if outgoing else 0)
        self._selector.modify(self._link, wanted)
        self._selector.select(timeout)
        try:
            data = self._link.recv(relay.CHUNK)
        except _WOULD_BLOCK:
            return b""
        if not data:
            raise ConnectionResetError
        return self._unwrap(data)

    def _unframe(self, data: bytes) -> bytes:
        received = []
        for kind, payload in self._frames.feed(data):
            if kind == relay.DATA:
                received.append(payload)
            elif kind == relay.LOG:
                self.log.write(payload)
            elif kind == relay.SKIPPED:
                self.log.skip(abs(int(payload[:20])))
            elif kind == relay.EXITED:
                raise self._death(int(payload[:4]))
            elif kind == relay.HUNG_UP:
                raise BotFailure("protocol", "The bot closed its connection.")
            else:
                raise BadFrame(f"a frame of unknown kind {kind}")
        return b"".join(received)

    def _death(self, status: int | None) -> BotFailure:
        """`status` is the bot's exit status, or None if the relay has gone too."""
        if status in (None, -signal.SIGKILL, 128 + signal.SIGKILL) and self._ran_out_of_memory():
            return self._out_of_memory()
        if status is None:
            return BotFailure("crash", "The bot's relay stopped.")
        if -status in set(signal.Signals):
            return BotFailure("crash", f"The bot was killed by {signal.Signals(-status).name}.")
        return BotFailure("crash", f"The bot exited with status {status}.")

    def _out_of_memory(self) -> BotFailure:
        most = self.limits.memory_size // MB
        return BotFailure("memory", f"The bot used more than its {most:,} MB of memory.")
