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
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from referee.common import settings
from referee.common.errors import InputError, PlatformError, Remedy
from referee.common.limits import MB, Limits
from referee.common.text import Notify
from referee.common.ticks import Tick, no_tick
from referee.play import cache
from referee.play.bundle import wheels
from referee.play.bundle.bundle import Bundle, unpack
from referee.play.bundle.target import Target
from referee.play.languages import host
from referee.play.languages.language import Language
from referee.play.sandbox import relay
from referee.play.sandbox.base import SHARED, ChooseDigests, Sandbox, bot_environment
from referee.play.sandbox.build import Compiler, build
from referee.play.sandbox.cpu_waits import thread_waits
from referee.play.sandbox.engine_builds import host_engine
from referee.play.sandbox.launch import Kind, Launch, launch_for, launch_from_source

T = TypeVar("T")


class ProcessProvider:
    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._engine = host_engine(notify)

    def prepare(
        self,
        bundle: Bundle,
        limits: Limits,
        pins: Sequence[str] | None = None,
        tick: Tick = no_tick,
        group: str = SHARED,
    ) -> PreparedProcess:
        """Get a bot ready. One from disk runs in place, and others are unpacked into the cache."""
        if language := bundle.manifest.language:
            return self._prepare_source(language, bundle, limits, tick)
        installer = wheels.Installer(Target(), limits.wheels_size, self._notify, tick)
        packages = installer.install(bundle, pins)
        entry, cached = bundle.manifest.entry, [packages.listing] if packages.listing else []
        if not bundle.origin:
            cached.append(folder := _unpack(bundle))
        elif bundle.origin.is_dir():
            folder = bundle.origin
        else:
            folder, entry = bundle.origin.parent, bundle.origin.name
        launch = launch_for(
            bundle, Target(), sys.executable, entry, list(map(str, packages.folders)), self._engine
        )
        return PreparedProcess(folder, entry, launch, packages, tuple(cached))

    def prepare_toolchain(self, language: Language) -> str:
        _find_programs(language)
        return host.output_of(*language.version).partition("\n")[0]

    def _prepare_source(
        self, language: Language, bundle: Bundle, limits: Limits, tick: Tick
    ) -> PreparedProcess:
        programs, no_packages = _find_programs(language), wheels.Packages()
        compiler = Compiler(
            " ".join(f"{path} {path.stat().st_mtime_ns}" for path in programs),
            sys.executable,
            self._engine,
            lambda launch: PreparedProcess(Path("/"), "", launch, no_packages, ()),
        )
        if language.warm_up:
            # That has not been run here, so a first build also compiles the standard library.
            limits = limits.raised_fully("build_time")
        cached, built, warnings = [], "", ""
        if language.build:
            products, warnings = build(language, bundle, compiler, limits, tick)
            cached, built = [products], str(products)
        if bundle.origin and bundle.files_to_run == bundle.files:
            folder = bundle.origin if bundle.origin.is_dir() else bundle.origin.parent
        else:
            cached.append(folder := _unpack(bundle))
        launch = launch_from_source(language, bundle, sys.executable, built, self._engine, warnings)
        return PreparedProcess(folder, bundle.manifest.entry, launch, no_packages, tuple(cached))

    def remove_images(
        self, group: str, choose: ChooseDigests = set, with_wheels: bool = False
    ) -> None:
        """Do nothing, since bots that run as processes have no images."""

    def memory(self) -> int:
        return psutil.virtual_memory().total


def _find_programs(language: Language) -> list[Path]:
    try:
        return list(map(host.real_path, language.programs))
    except FileNotFoundError as error:
        raise InputError(
            f"A bot in {language.title} cannot run outside Docker here, since {error}.",
            Remedy.USE_DOCKER,
        ) from None


def _unpack(bundle: Bundle) -> Path:
    folder = settings.cache() / f"bot-{bundle.digest[:32]}"
    if not folder.exists():
        with cache.scratch() as scratch:
            unpack(bundle.files_to_run, scratch / "bot")
            cache.add(scratch / "bot", folder)
    return folder


@dataclass(frozen=True)
class PreparedProcess:
    folder: Path
    entry: str
    launch: Launch
    packages: wheels.Packages
    # Its folders in the cache.
    cached: tuple[Path, ...]

    def hold(self) -> ExitStack:
        """Keep the bot's files in the cache until the result is closed."""
        with ExitStack() as holds:
            for folder in self.cached:
                holds.enter_context(cache.hold(folder))
            return holds.pop_all()

    def start(self, limits: Limits) -> Sandbox:
        try:
            sandbox = _Process(self, limits)
        except OSError as error:
            raise PlatformError(f"Cannot start a process for a bot: {error}.") from error
        sandbox.wait_for_relay()
        return sandbox


class _Process(Sandbox):
    needs_memory_checks = True
    # Its relay.
    overhead = 12 * MB

    def __init__(self, prepared: PreparedProcess, limits: Limits) -> None:
        self._holds = prepared.hold()
        # A socket's path must be short, and the usual temporary folder of macOS is not.
        self._scratch = tempfile.mkdtemp(prefix="arena99-", dir="/tmp")
        env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        launch = prepared.launch.within(limits)
        env |= bot_environment(launch, limits, self._scratch)
        # So that a command's `python` is the one that has gRPC, as in a container.
        env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
        if prepared.packages.folders and launch.kind is not Kind.SDK:
            paths = [*map(str, prepared.packages.folders), env.get("PYTHONPATH")]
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
                    *launch.command,
                ],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                cwd=prepared.folder,
                env=env,
                start_new_session=True,
            )
        super().__init__(ours, limits, launch)
        self._known: set[psutil.Process] = set()
        self._peak = 0
        # By thread. Those that have ended stay.
        self._waits: dict[str, float] = {}

    def cpu_seconds(self) -> float:
        """Add up the CPU time of the bot and the relay, with the children that the relay reaped."""
        seconds = sum(self._each(_cpu_seconds))
        with suppress(psutil.Error):
            seconds += _cpu_seconds(psutil.Process(self._relay.pid))
        return seconds

    def cpu_wait_seconds(self) -> float:
        if not psutil.LINUX:
            # No other system counts it, so it is estimated from the machine's load.
            return self.cpu_seconds() * max(os.getloadavg()[0] / settings.cores() - 1, 0)
        self._waits |= thread_waits([self._relay.pid, *self._each(lambda process: process.pid)])
        return sum(self._waits.values())

    def held_memory(self) -> int:
        return sum(self._each(lambda process: process.memory_info().rss))

    def peak_memory(self) -> int:
        self._peak = max(self._peak, sum(self._each(_peak_memory)))
        return self._peak

    def whereabouts(self) -> str:
        return f"process {', '.join(map(str, sorted(self._each(lambda process: process.pid))))}"

    def check_platform(self) -> None:
        """Do nothing, since there is no daemon to lose."""

    def ran_out_of_memory(self) -> bool:
        return False

    def _destroy(self) -> None:
        # Stopped first, so that it cannot start the bot after its children have been listed.
        self._relay.send_signal(signal.SIGSTOP)
        self._each(psutil.Process.kill)
        self._relay.kill()
        self._relay.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._holds.close()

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


def _cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])


def _peak_memory(process: psutil.Process) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return process.memory_info().rss
