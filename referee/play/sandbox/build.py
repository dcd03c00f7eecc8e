"""Compiling a bot. The compiler runs in a sandbox, as a bot does, and its products are cached."""

import hashlib
import io
import json
import re
import selectors
import signal
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from referee.common import settings
from referee.common.errors import PlatformError, Rejected
from referee.common.limits import KB, MB, Limits
from referee.common.text import excerpt, some_names
from referee.common.ticks import Tick
from referee.play import cache
from referee.play.bundle.archives import list_entries, open_archive, read_entry
from referee.play.bundle.bundle import Bundle, File, unpack, zip_of
from referee.play.languages.language import BUILT, Language
from referee.play.sandbox import builder
from referee.play.sandbox.base import BotFailure, PreparedBot, Sandbox, SandboxEnded, send_what_fits
from referee.play.sandbox.engine_builds import EngineBuild
from referee.play.sandbox.launch import Kind, Launch

# Of what a compiler prints, this much is kept: half from its start, and half from its end.
MAX_OUTPUT = 32 * KB
_POLL_SECONDS, _READING_SECONDS = 0.1, 1.0
# A compiler's temporary files may be larger than what it makes of them.
_SCRATCH_FACTOR = 3
_DISK_BLOCK = 4 * KB
# How compilers report a child that was stopped by the system, or that could write no more.
_KILLED = re.compile(r"\b(Killed|killed|SIGKILL)\b")
_NO_ROOM = re.compile(r"file size limit|file too large|no space left|SIGXFSZ", re.IGNORECASE)


class Compiler(NamedTuple):
    """A language's toolchain, in one kind of sandbox."""

    # It changes when the toolchain does.
    identity: str
    python: str
    engine: EngineBuild
    # Given what to run beside the toolchain, gives what starts such a sandbox.
    prepare: Callable[[Launch], PreparedBot]


class Built(NamedTuple):
    # Where the products are, in the cache.
    folder: Path
    # What the compiler printed, if it has just run.
    warnings: str = ""


def build(
    language: Language, bundle: Bundle, compiler: Compiler, limits: Limits, tick: Tick
) -> Built:
    """Find a bot's build in the cache, or make it.

    If the bot does not compile, this raises `Rejected` with all that the compiler said.
    """
    assert language.build
    command = [word.replace(BUILT, builder.PRODUCTS) for word in language.build(bundle.sources)]
    key = hashlib.sha256(json.dumps([bundle.digest, compiler.identity, command]).encode())
    folder = settings.cache() / f"built-{key.hexdigest()[:32]}"
    if folder.exists():
        return Built(folder)
    files = {path: File(data) for path, data in bundle.sources.files.items()}
    script = (compiler.python, "-I", "-S", "-c", Path(builder.__file__).read_text())
    launch = Launch(
        (*script, str(limits.build_size), *command),
        Kind.GRPC,
        compiler.engine,
        environment=tuple(language.environment.items()),
    )
    with closing(compiler.prepare(launch).start(_limits_of_sandbox(limits, files))) as sandbox:
        products = _Build(sandbox, limits, bundle.sources.left_out).run(zip_of(files), tick)
        warnings = excerpt(sandbox.log.take_text().strip())
    with cache.scratch() as scratch:
        (scratch / "built").mkdir()
        unpack(products, scratch / "built")
        cache.add(scratch / "built", folder)
    return Built(folder, warnings)


def _limits_of_sandbox(limits: Limits, files: dict[str, File]) -> Limits:
    """The bot's files are held in memory there, twice at first, and that is not the build's use."""
    own = sum(len(file.data) + _DISK_BLOCK for file in files.values())
    return replace(
        Limits(),
        memory_size=limits.build_memory + 2 * own,
        scratch_size=_SCRATCH_FACTOR * limits.build_size + own,
        log_size=MAX_OUTPUT,
    )


class _Build:
    """One run of a compiler, watched from outside its sandbox."""

    def __init__(self, sandbox: Sandbox, limits: Limits, left_out: list[str]) -> None:
        self._sandbox = sandbox
        self._limits = limits
        self._left_out = left_out
        self._started = self._read_at = time.monotonic()

    def run(self, sources: bytes, tick: Tick) -> dict[str, File]:
        try:
            return self._unzip(self._exchange(sources, tick))
        except SandboxEnded as ended:
            self._sandbox.check_platform()
            raise self._cause_of(ended.status) from None
        except BotFailure as failure:
            summary = self._out_of_memory if failure.reason == "memory" else str(failure)
            raise self._refusal(summary) from None

    def _exchange(self, sources: bytes, tick: Tick) -> bytes:
        sandbox, header = self._sandbox, builder.SIZE
        unsent, received = bytearray(header.pack(len(sources)) + sources), bytearray()
        with selectors.PollSelector() as selector:
            selector.register(sandbox.link, selectors.EVENT_READ | selectors.EVENT_WRITE)
            while len(received) < header.size or len(received) < self._announced(received):
                selector.select(_POLL_SECONDS)
                if unsent:
                    send_what_fits(sandbox.link, unsent)
                    if not unsent:
                        selector.modify(sandbox.link, selectors.EVENT_READ)
                received += sandbox.read()
                tick()
                self._enforce_limits()
        return bytes(received[header.size :])

    def _announced(self, received: bytearray) -> int:
        """How many bytes will come in all."""
        size: int = builder.SIZE.unpack_from(received)[0]
        if size > self._limits.build_size:
            raise self._refusal(self._too_large)
        return builder.SIZE.size + size

    def _enforce_limits(self) -> None:
        sandbox, most = self._sandbox, self._limits.build_time
        if sandbox.needs_memory_checks:
            sandbox.check_memory()
        if (now := time.monotonic()) < self._read_at + _READING_SECONDS:
            return
        self._read_at = now
        # A compiler may also block, and then it uses no CPU. A busy host is not its fault.
        taken = max(sandbox.cpu_seconds() or 0, now - self._started - sandbox.cpu_wait_seconds())
        if taken > most:
            raise self._refusal(f"Compiling it took over {most:g} s.")

    def _unzip(self, data: bytes) -> dict[str, File]:
        with open_archive(io.BytesIO(data), most_tar_bytes=0) as archive:
            entries = list_entries(archive, frozenset())
            if sum(info.file_size for info in entries.values()) > self._limits.build_size:
                raise self._refusal(self._too_large)
            return {
                path: File(read_entry(archive, info, info.file_size), executable=True)
                for path, info in entries.items()
            }

    def _cause_of(self, status: int | None) -> Rejected | PlatformError:
        said = self._sandbox.log.tail().decode(errors="replace")
        was_killed = status in (None, -signal.SIGKILL, 128 + signal.SIGKILL)
        if (was_killed or _KILLED.search(said)) and self._sandbox.ran_out_of_memory():
            return self._refusal(self._out_of_memory)
        if was_killed:
            return PlatformError("The sandbox was stopped while it compiled a bot.")
        if status == 128 + signal.SIGXFSZ or _NO_ROOM.search(said):
            return self._refusal(self._too_large)
        refusal = self._refusal("It does not compile.")
        if names := some_names(self._left_out, 10):
            return Rejected(f"{refusal}\nLeft out as tests, old copies or other programs: {names}.")
        return refusal

    @property
    def _out_of_memory(self) -> str:
        return f"Compiling it took over {self._limits.build_memory // MB:,} MB of memory."

    @property
    def _too_large(self) -> str:
        return f"Compiling it wrote over {self._limits.build_size // MB:,} MB."

    def _refusal(self, summary: str) -> Rejected:
        return Rejected(f"{summary}\n{self._sandbox.log.take_text()}".rstrip())
