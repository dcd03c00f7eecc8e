"""The same relay and protocol as in a container, with no isolation. For one's own bots."""

from __future__ import annotations

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from referee import settings
from referee.bundle import wheels
from referee.bundle.bundle import Bundle
from referee.errors import PlatformError
from referee.limits import Limits
from referee.locks import file_lock
from referee.sandbox import relay
from referee.sandbox.base import Sandbox, bot_command, bot_environment
from referee.text import Notify
from referee.ticks import Tick, no_tick

T = TypeVar("T")
_MEMORY_CHECK_SECONDS = 0.25


def runnable(bundle: Bundle) -> tuple[Path, str]:
    """The bot's folder and entry file. A bot from disk runs in place, and others are unpacked."""
    if bundle.origin and bundle.origin.is_dir():
        return bundle.origin, bundle.manifest.entry
    if bundle.origin:
        return bundle.origin.parent, bundle.origin.name
    folder = settings.cache() / f"bot-{bundle.digest[:32]}"
    with file_lock(settings.cache() / "bots.lock"):
        if not folder.exists():
            scratch = Path(tempfile.mkdtemp(dir=settings.cache()))
            bundle.unpack(scratch)
            scratch.rename(folder)
    return folder, bundle.manifest.entry


class ProcessProvider:
    def __init__(self, notify: Notify) -> None:
        self._notify = notify

    def prepare(
        self, bundle: Bundle, limits: Limits, pins: Sequence[str] = (), tick: Tick = no_tick
    ) -> PreparedProcess:
        folder, entry = runnable(bundle)
        packages = None
        if wanted := pins or bundle.requirements:
            packages = wheels.install(
                wanted, wheels.Target(), limits.wheels_size, self._notify, tick
            )
        command = bot_command(bundle, sys.executable, entry)
        return PreparedProcess(folder, command, packages)

    def memory(self) -> int:
        return psutil.virtual_memory().total


@dataclass(frozen=True)
class PreparedProcess:
    folder: Path
    command: tuple[str, ...]
    packages: wheels.Packages | None

    @property
    def pins(self) -> tuple[str, ...]:
        return self.packages.pins if self.packages else ()

    def start(self, limits: Limits) -> Sandbox:
        try:
            return _Process(self, limits)
        except OSError as error:
            raise PlatformError(f"Cannot start a process for a bot: {error}.") from error

    def discard(self) -> None:
        """The unpacked files stay: another entry with the same content may be running in them."""


class _Process(Sandbox):
    def __init__(self, prepared: PreparedProcess, limits: Limits) -> None:
        # A socket's path must be short, and the usual temporary folder of macOS is not.
        self._scratch = tempfile.mkdtemp(prefix="arena99-", dir="/tmp")
        env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        env |= bot_environment(limits, self._scratch)
        # So that a command's `python` is the one that has gRPC, as in a container.
        env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
        if prepared.packages:
            paths = [str(prepared.packages.folder), env.get("PYTHONPATH")]
            env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        ours, theirs = socket.socketpair()
        with theirs:
            self._relay = subprocess.Popen(
                [
                    sys.executable,
                    "-I",
                    "-S",
                    relay.__file__,
                    str(limits.log_size),
                    *prepared.command,
                ],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                cwd=prepared.folder,
                env=env,
                start_new_session=True,
            )
        super().__init__(ours, limits)
        self._known: set[psutil.Process] = set()
        self._peak = 0
        self._checked_at = time.monotonic()

    def exchange(self, outgoing: bytearray, timeout: float) -> bytes:
        if not self._known or time.monotonic() > self._checked_at + _MEMORY_CHECK_SECONDS:
            used = sum(self._each(lambda process: process.memory_info().rss))
            self._peak, self._checked_at = max(self._peak, used), time.monotonic()
            if used > self.limits.memory_size:
                raise self._out_of_memory()
        return super().exchange(outgoing, timeout)

    def cpu_seconds(self) -> float:
        return sum(self._each(lambda process: sum(process.cpu_times()[:4])))

    def peak_memory(self) -> int:
        return max(self._peak, sum(self._each(_peak_memory)))

    def pause(self) -> None:
        # The relay stays awake, to kill the bot if the referee dies.
        self._each(psutil.Process.suspend)

    def resume(self) -> None:
        self._each(psutil.Process.resume)

    def check_platform(self) -> None:
        """There is no daemon to lose."""

    def _ran_out_of_memory(self) -> bool:
        return False

    def _destroy(self) -> None:
        # Stopped first, so that it cannot start the bot after its children have been listed.
        self._relay.send_signal(signal.SIGSTOP)
        self._each(psutil.Process.kill)
        self._relay.kill()
        self._relay.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _each(self, action: Callable[[psutil.Process], T]) -> list[T]:
        """Apply to the bot's processes. They are remembered, in case the relay dies first."""
        with suppress(psutil.Error):
            self._known.update(psutil.Process(self._relay.pid).children(recursive=True))
        results = []
        for process in list(self._known):
            try:
                results.append(action(process))
            except psutil.Error:
                self._known.discard(process)
        return results


def _peak_memory(process: psutil.Process) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return process.memory_info().rss
