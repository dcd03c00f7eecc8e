"""What both kinds of sandbox have in common: a socket to the relay, and the frames on it."""

from __future__ import annotations

import selectors
import signal
import socket
import ssl
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Protocol, TypeAlias

from arena_sdk._engine import FaultReason
from referee.common.errors import PlatformError
from referee.common.limits import MB, Limits
from referee.common.ticks import Tick, no_tick
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.wheels import Packages
from referee.play.languages.language import Language
from referee.play.sandbox import relay
from referee.play.sandbox.frames import BadFrame, Deframer
from referee.play.sandbox.launch import Kind, Launch

# The group of the example bots' images, which every arena and command on a machine may use.
SHARED = "shared"
# Given the digests of the bots that have images, returns those whose images should go.
ChooseDigests: TypeAlias = Callable[[set[str]], set[str]]

_RELAY_START_SECONDS = 60
_LINES_SECONDS = relay.STACK_SECONDS + 1
_MAX_LINES_BYTES = 3000
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class BotFailure(Exception):
    """A failure by the bot's own fault, after which it cannot go on in this sandbox."""

    def __init__(self, reason: FaultReason, message: str) -> None:
        super().__init__(message)
        self.reason: FaultReason = reason

    def with_detail(self, detail: str) -> BotFailure:
        """Return a copy whose message has these further lines."""
        return BotFailure(self.reason, f"{self}\n{detail}".strip())


class SandboxEnded(Exception):
    """The end of a bot's process. `status` is its exit status, or None if the relay went too."""

    def __init__(self, status: int | None) -> None:
        self.status = status


class HostOutOfMemory(PlatformError):
    """The loss of a bot that was within its own limit, when the machine had no memory left."""


class PreparedBot(Protocol):
    """A bot with its image or folder ready. It can be pickled to another process."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def packages(self) -> Packages: ...

    @property
    def launch(self) -> Launch: ...

    def start(self, limits: Limits) -> Sandbox: ...


class SandboxProvider(Protocol):
    """A kind of sandbox."""

    def prepare(
        self,
        bundle: Bundle,
        limits: Limits,
        pins: Sequence[str] | None = None,
        tick: Tick = no_tick,
        group: str = SHARED,
    ) -> PreparedBot:
        """Get a bot's files and packages ready, so that sandboxes can be started for it.

        A stored version has `pins`. Exactly those are installed, whatever its files list.
        The bot's image belongs to `group`, and no other group's clean-up touches it.
        """

    def prepare_toolchain(self, language: Language) -> str:
        """Get ready to build and run bots in a language, and give its compiler's version."""

    def remove_images(
        self, group: str, choose: ChooseDigests = set, with_wheels: bool = False
    ) -> None:
        """Remove the images of the group's chosen bots, by default all. One in use stays.

        `with_wheels` also removes each image of wheels that no other bot's is built on.
        """

    def memory(self) -> int:
        """The bytes of memory on the machine where the sandboxes run."""


def bot_environment(launch: Launch, limits: Limits, scratch: str) -> dict[str, str]:
    # Numeric libraries would start a thread for each core of the host.
    threads = str(max(int(limits.cpus), 1))
    return {
        "ARENA_BOT_ADDRESS": f"unix:{scratch}/bot.sock",
        "ARENA_ENGINE": launch.engine.form,
        "TMPDIR": scratch,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "GRPC_VERBOSITY": "ERROR",
        # A bot's child processes make no calls, and gRPC would otherwise hold up each fork.
        "GRPC_ENABLE_FORK_SUPPORT": "0",
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), threads),
        **dict(launch.environment),
    }


def send_what_fits(link: socket.socket, outgoing: bytearray) -> None:
    """Send what can be sent at once, and take it off `outgoing`. A broken link shows at a read."""
    try:
        del outgoing[: link.send(outgoing)]
    except _WOULD_BLOCK:
        pass
    except OSError:
        outgoing.clear()


class Sandbox(ABC):
    """One running bot. Its `link` does not block: call `read` when that is ready."""

    # Whether its limit of memory holds only if `check_memory` is called now and then.
    needs_memory_checks = False
    # The bytes that it costs the machine beyond `held_memory`.
    overhead = 0

    def __init__(self, link: socket.socket, limits: Limits, launch: Launch) -> None:
        self.limits = limits
        self._launch = launch
        self.log = relay.HeadAndTail(limits.log_size)
        self.link = link
        self._frames = Deframer()
        link.setblocking(False)
        self._has_relay = False
        self._has_listened = False
        self._awaits_lines = False
        self._lines = ""

    def wait_for_relay(self, advice: str = "") -> None:
        """Wait for the relay to start. It runs no bot until spoken to, so no bot is to blame."""
        self._read_until(lambda: self._has_relay, _RELAY_START_SECONDS)
        if not self._has_relay:
            self.close()
            said = self.log.take()[0][:300].decode(errors="replace").strip() or "It said nothing"
            raise PlatformError(f"The sandbox failed before any bot ran: {said}.{advice}")

    def read(self) -> bytes:
        """Return what the bot has sent, which may be nothing. What it printed goes to `log`."""
        try:
            if not (data := self.link.recv(relay.CHUNK)):
                raise SandboxEnded(None)
            return self._unframe(self._unwrap(data))
        except _WOULD_BLOCK:
            return b""
        except (BadFrame, ValueError) as error:
            raise BotFailure("protocol", f"The relay was interfered with: {error}.") from None
        except OSError:
            raise SandboxEnded(None) from None

    def ask_for_lines(self) -> None:
        """Ask which lines a stalled bot is in, or has not answered. Send it nothing after this."""
        if self._launch.kind is not Kind.GRPC:
            self._awaits_lines = True
            send_what_fits(self.link, bytearray(relay.ASK_FOR_LINES))

    def wait_for_lines(self) -> str:
        """Return the answer to `ask_for_lines`, or "" if there is none. It may take 2 s."""
        self._read_until(lambda: not self._awaits_lines, _LINES_SECONDS)
        return self._lines

    def check_memory(self) -> None:
        """Raise `BotFailure` if the bot holds more memory than its limit."""
        if self.peak_memory() > self.limits.memory_size:
            raise self._out_of_memory()

    def start_advice(self) -> str:
        """Give advice for the author of a bot that is late in starting, or "" if there is none."""
        return "" if self._has_bot_listened else self._launch.advice_on_silence()

    def close(self) -> None:
        """Stop the bot and remove its sandbox. This never raises."""
        self._destroy()
        self.link.close()

    @abstractmethod
    def cpu_seconds(self) -> float | None:
        """Measure all its processes' CPU time from outside. None if it has gone. May take 1 s."""

    @abstractmethod
    def cpu_wait_seconds(self) -> float:
        """Read from the kernel how long it was ready to run but had no CPU. May take 1 s."""

    @abstractmethod
    def held_memory(self) -> int:
        """Measure from outside the memory that it holds now, without files that are only cached."""

    @abstractmethod
    def peak_memory(self) -> int: ...

    @abstractmethod
    def whereabouts(self) -> str:
        """Name the container or the processes to attach a debugger to."""

    @abstractmethod
    def check_platform(self) -> None:
        """Raise `PlatformError` if what runs the sandbox has failed since it started."""

    @abstractmethod
    def ran_out_of_memory(self) -> bool:
        """Say whether one of its processes was killed at the limit of memory. May take 1 s."""

    @abstractmethod
    def _destroy(self) -> None: ...

    @property
    def _has_bot_listened(self) -> bool:
        """The adapter for lines listens whatever its bot does, so that shows nothing."""
        return self._has_listened and self._launch.kind is not Kind.LINES

    def _read_until(self, is_done: Callable[[], bool], seconds: float) -> None:
        """Take in the relay's frames, while nothing else reads them and no answer is wanted."""
        give_up = time.monotonic() + seconds
        with selectors.PollSelector() as selector, suppress(BotFailure, SandboxEnded):
            selector.register(self.link, selectors.EVENT_READ)
            while not is_done() and time.monotonic() < give_up:
                selector.select(0.25)
                self.read()

    def _unwrap(self, data: bytes) -> bytes:
        """Strip the transport's framing, leaving what the relay wrote."""
        return data

    def _unframe(self, data: bytes) -> bytes:
        received = []
        for kind, payload in self._frames.feed(data):
            if kind == relay.DATA:
                received.append(payload)
                self._has_listened = True
            elif kind == relay.LOG:
                self.log.write(payload)
            elif kind == relay.SKIPPED:
                self.log.skip(abs(int(payload[:20])))
            elif kind == relay.EXITED:
                raise SandboxEnded(int(payload[:4]))
            elif kind == relay.STARTED:
                self._has_relay = True
            elif kind == relay.LINES and self._awaits_lines:
                self._lines = payload[:_MAX_LINES_BYTES].decode(errors="replace").strip()
                self._awaits_lines = False
            elif kind == relay.HUNG_UP:
                raise BotFailure("protocol", "The bot closed its connection.")
            else:
                raise BadFrame(f"a frame of unknown kind {kind}")
        return b"".join(received)

    def cause_of_end(self, status: int | None) -> BotFailure:
        """Work out why the bot ended with the status of a `SandboxEnded`. It may take 1 s."""
        if status in (None, -signal.SIGKILL, 128 + signal.SIGKILL) and self.ran_out_of_memory():
            return self._out_of_memory()
        if status is None:
            return BotFailure("crash", "The bot's relay stopped.")
        if -status in set(signal.Signals):
            summary = f"The bot was killed by {signal.Signals(-status).name}."
        else:
            summary = f"The bot exited with status {status}."
        return BotFailure("crash", f"{summary}\n{self._advice_on_exit(status)}".strip())

    def _advice_on_exit(self, status: int) -> str:
        if status == -signal.SIGBUS:
            size = self.limits.scratch_size // MB
            return f"That comes of filling shared memory or /tmp, which hold {size:,} MB each."
        if self._has_bot_listened:
            return ""
        return self._launch.advice_on_exit(status, self.log.tail().decode(errors="replace"))

    def _out_of_memory(self) -> BotFailure:
        most = self.limits.memory_size // MB
        return BotFailure("memory", f"The bot used more than its {most:,} MB of memory.")
