"""The Python and the platform that wheels are for."""

import json
import platform
import sys
from dataclasses import dataclass
from typing import Self

from packaging import tags

# A script to run in an image. `Target.from_probe` reads what it prints.
PROBE = (
    "import json, platform, sys;"
    "print(json.dumps([sys.version_info[:3], platform.machine(), *platform.libc_ver()]))"
)
# The versions of glibc 2 that uv can resolve for.
_UV_GLIBC = (17, 28, *range(31, 41))
_UV_MACHINES = ("x86_64", "aarch64")


@dataclass(frozen=True)
class Target:
    """The Linux image that wheels must suit or, with no `machine`, the Python that is running."""

    python: tuple[int, ...] = sys.version_info[:3]
    machine: str = ""
    # The 36 of glibc 2.36, or 0 for musl.
    glibc: int = 0

    @classmethod
    def from_probe(cls, printed: str) -> Self:
        """Read what `PROBE` printed. Python names musl from 3.14 on, and no library before that."""
        python, machine, libc, version = json.loads(printed)
        return cls(tuple(python), machine, int(version.split(".")[1]) if libc == "glibc" else 0)

    @property
    def platforms(self) -> list[str]:
        if not self.glibc:
            return [f"musllinux_1_{minor}_{self.machine}" for minor in (2, 1)]
        systems = [*(f"manylinux_2_{n}" for n in range(self.glibc, 4, -1)), "manylinux2014"]
        return [f"{system}_{self.machine}" for system in systems]

    @property
    def version(self) -> str:
        return ".".join(map(str, self.python))

    @property
    def computer(self) -> tuple[str, str]:
        """The system and the CPU, as `uname` gives them."""
        return ("Linux", self.machine) if self.machine else (platform.system(), platform.machine())

    def uv_options(self) -> list[str]:
        """Give uv's options for this target. On a rarer CPU, uv uses the host, which is similar."""
        options = [f"--python-version={self.version}"]
        if self.machine in _UV_MACHINES:
            known = [f"manylinux_2_{minor}" for minor in _UV_GLIBC if minor <= self.glibc]
            system = known[-1] if known else "unknown-linux-musl"
            options.append(f"--python-platform={self.machine}-{system}")
        return options

    def suits(self, wheel_file: str) -> bool:
        """Say whether an installed package runs on this target, given its WHEEL file's text."""
        supported = {
            *tags.cpython_tags(self.python[:2], platforms=self.platforms),
            *tags.compatible_tags(self.python[:2], platforms=self.platforms),
        }
        lines = (line[4:].strip() for line in wheel_file.splitlines() if line[:4] == "Tag:")
        return any(supported & tags.parse_tag(line) for line in lines)

    def __str__(self) -> str:
        return f"Python {self.version} on {' '.join(self.computer)}"
