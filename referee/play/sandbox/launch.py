"""How a bot is started, and what to tell its author if it never listens."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from arena_sdk._runtime import ATTRIBUTES_FLAG
from arena_sdk._runtime.errors import advice_on_library
from arena_sdk._runtime.lines import Idioms
from referee.common.limits import MB, Limits
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.target import Target
from referee.play.languages.language import BUILT, CPUS, HEAP, Language
from referee.play.sandbox.engine_builds import EngineBuild

# The status of a shell, or of the relay, that could not find or run a program.
_CANNOT_RUN = (126, 127)
_ELF = b"\x7fELF"
_ELF_MACHINES = {3: "i686", 40: "armv7l", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
_OTHER_SYSTEMS = {
    b"MZ": "Windows",
    b"\xcf\xfa\xed\xfe": "Darwin",
    b"\xca\xfe\xba\xbe": "Darwin",
}
_LISTEN = (
    "A bot must listen at $ARENA_BOT_ADDRESS, which is `unix:` and then the path of a socket. "
    "No TCP port can be reached."
)
_NOT_IN_IMAGE = (
    "The sandbox has Python and little else. Submit source with no command, for the arena to "
    "build, or a program that is linked statically. Or ask an organiser for an ARENA_BASE_IMAGE "
    "that has what is missing."
)
_SLOW_IMPORT = (
    "Its import had not finished. "
    'Put training, and any loop of its own, under: if __name__ == "__main__":'
)
_NEVER_READ = "It had not read its first line from standard input."
# Of a sandbox's memory, this is left for the adapter, and for a runtime's own code and stacks.
_OUTSIDE_THE_HEAP = 144 * MB


class Kind(Enum):
    SDK = auto()
    # A program that listens by itself.
    GRPC = auto()
    # A program behind the adapter for the line protocol.
    LINES = auto()


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    kind: Kind
    engine: EngineBuild
    # What looks wrong with its program. It is still tried, since Docker may emulate a CPU.
    flaw: str = ""
    # The variables of its language. These and the command may have `HEAP` and `CPUS` in them.
    environment: tuple[tuple[str, str], ...] = ()
    # What its compiler printed, if it has just been built.
    compiler_warnings: str = field(default="", compare=False)

    @property
    def warnings(self) -> list[str]:
        return [f"The compiler says:\n{self.compiler_warnings}"] if self.compiler_warnings else []

    def within(self, limits: Limits) -> "Launch":
        """Return a copy with the sizes of the heap and of the threads filled in."""
        heap = max(limits.memory_size - _OUTSIDE_THE_HEAP, limits.memory_size // 4) // MB

        def filled(word: str) -> str:
            return word.replace(HEAP, str(heap)).replace(CPUS, str(max(int(limits.cpus), 1)))

        variables = tuple((name, filled(value)) for name, value in self.environment)
        return replace(self, command=tuple(map(filled, self.command)), environment=variables)

    def with_attributes(self, pickled: bytes) -> "Launch":
        """Return a copy that overrides an SDK bot's class attributes, given as a pickled dict."""
        return replace(self, command=(*self.command, ATTRIBUTES_FLAG, pickled.hex()))

    def advice_on_silence(self) -> str:
        if self.kind is Kind.LINES:
            return _NEVER_READ
        return _SLOW_IMPORT if self.kind is Kind.SDK else f"It never listened. {_LISTEN}"

    def advice_on_exit(self, status: int, output: str) -> str:
        if self.kind is Kind.SDK:
            return ""
        if "`GLIBC" in output or "`CXXABI" in output:
            return f"It was built against newer system libraries. {_NOT_IN_IMAGE}"
        if advice := self.flaw or advice_on_library(output):
            return advice
        if status in _CANNOT_RUN:
            return f"A program that it needs is missing, or cannot be run. {_NOT_IN_IMAGE}"
        return f"It ended before it listened. {_LISTEN}" if self.kind is Kind.GRPC else ""


def launch_for(
    bundle: Bundle,
    target: Target,
    python: str,
    entry: str,
    packages: Sequence[str],
    engine: EngineBuild,
) -> Launch:
    """Decide how to start a Python bot or a command. `entry` and `packages` are for the first."""
    if not (command := bundle.manifest.command):
        serve = (python, "-P", "-u", "-m", "arena_sdk._runtime.server", entry, *packages)
        return Launch(serve, Kind.SDK, engine)
    paths = [path for path in map(posixpath.normpath, command) if path in bundle.files]
    flaws = (
        _flaw(path, bundle.files[path].data, path == bundle.manifest.program, target)
        for path in paths
    )
    flaw = next(filter(None, flaws), "")
    if bundle.manifest.speaks_lines:
        return Launch(_behind_adapter(python, Idioms(), command), Kind.LINES, engine, flaw)
    return Launch(command, Kind.GRPC, engine, flaw)


def launch_from_source(
    language: Language, bundle: Bundle, python: str, built: str, engine: EngineBuild, warnings: str
) -> Launch:
    """Decide how to start a bot in another language. `built` is the folder of its build."""
    command = [word.replace(BUILT, built) for word in language.run(bundle.sources)]
    idioms = Idioms(language.flush, language.log, language.out_of_memory)
    variables = tuple(language.environment.items())
    adapted = _behind_adapter(python, idioms, command)
    return Launch(adapted, Kind.LINES, engine, environment=variables, compiler_warnings=warnings)


def _behind_adapter(python: str, idioms: Idioms, command: Sequence[str]) -> tuple[str, ...]:
    return (python, "-P", "-u", "-m", "arena_sdk._runtime.lines", json.dumps(idioms), *command)


def _flaw(path: str, data: bytes, is_program: bool, target: Target) -> str:
    is_script = data.startswith(b"#!") if is_program else path.endswith(".sh")
    if is_script and b"\r\n" in data[:4096]:
        return f"{path} has Windows line endings (CRLF). Save it with LF endings."
    if is_script or not is_program:
        return ""
    if not (built_for := _built_for(data)):
        return f"{path} is not a program. A script must start with a line such as #!/bin/sh"
    system, machine = target.computer
    if built_for in ((system, machine), (system, "")):
        return ""
    return (
        f"{path} is built for {_describe(*built_for)}, and bots run on "
        f"{_describe(system, machine)} here. Build it for that"
        f"{', or run it in Docker' * (system != 'Linux' and built_for[0] == 'Linux')}."
    )


def _built_for(data: bytes) -> tuple[str, str] | None:
    """The system, and for Linux the CPU."""
    if data.startswith(_ELF):
        return "Linux", _ELF_MACHINES.get(int.from_bytes(data[18:20], "little"), "another CPU")
    return next(
        ((name, "") for start, name in _OTHER_SYSTEMS.items() if data.startswith(start)), None
    )


def _describe(system: str, machine: str) -> str:
    return f"{system.replace('Darwin', 'macOS')} {machine}".strip()
