"""What a container has used, as the kernel counts it."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from referee.play.sandbox import cpu_waits, daemon

CGROUPS = Path("/sys/fs/cgroup")
# Where a container is put by Docker's two cgroup drivers, by Podman's, and by a rootless Podman.
_GROUPS = (
    "system.slice/docker-{}.scope",
    "docker/{}",
    "machine.slice/libpod-{}.scope",
    "libpod_parent/libpod-{}",
    f"user.slice/user-{os.getuid()}.slice/user@{os.getuid()}.service/user.slice/libpod-{{}}.scope",
)
_READER = "65533:65533"


class ContainerUsage:
    """A meter of a container's usage. It reads the cgroup if visible, or else asks the daemon.

    The daemon takes tens of milliseconds to answer, and before Docker 25 up to a second.
    """

    def __init__(self, container: str, check_daemon: Callable[[], None]) -> None:
        self._container = container
        self._check_daemon = check_daemon
        self._most_memory = 0
        # Threads that have ended stay in it.
        self._thread_waits: dict[str, float] = {}
        self._waited, self._counts = 0.0, (0.0, 0.0)
        # What our own readings from inside it have cost.
        self._our_cpu = 0.0

    def cpu_seconds(self) -> float | None:
        """The CPU time that the container has used, or None if it has gone."""
        total = self._total_cpu()
        return total and total - self._our_cpu

    def cpu_wait_seconds(self) -> float:
        """Measure how long the container has waited for a CPU.

        Linux has two counts of it. Each can fall short, so the one that grew more is taken.
        The threads' own count misses a thread that came and went between two readings. The
        cgroup's is a mean over the CPUs, and misses part of a wait that moved between them.
        """
        pids = map(int, self._read("cpuacct", "cgroup.procs") or self._read("", "cgroup.procs"))
        self._thread_waits |= cpu_waits.thread_waits(pids) or self._read_waits_inside()
        before, self._counts = self._counts, (sum(self._thread_waits.values()), self._pressure())
        self._waited += max(now - then for now, then in zip(self._counts, before, strict=True))
        return self._waited

    def _pressure(self) -> float:
        # A machine with both versions of cgroups mounts the second as "unified".
        words = self._read("", "cpu.pressure") or self._read("unified", "cpu.pressure")
        total = next((word for word in words if word.startswith("total=")), "0")
        return int(total.removeprefix("total=")) / 1e6

    def _read_waits_inside(self) -> dict[str, float]:
        """The reader runs as another user, so that the bot cannot tamper with it."""
        command = ["python3", "-I", "-S", "-c", Path(cpu_waits.__file__).read_text()]
        try:
            run = daemon.api().exec_create(self._container, command, user=_READER, workdir="/")
            reading = json.loads(daemon.api().exec_start(run))
        except (*daemon.FAILURES, ValueError):
            self._check_daemon()
            return {}
        self._our_cpu += reading["own_cpu"]
        return dict(reading["waits"])

    def _total_cpu(self) -> float | None:
        if nanoseconds := self._read("cpuacct", "cpuacct.usage"):
            return int(nanoseconds[0]) / 1e9
        if words := self._read("", "cpu.stat"):
            return int(words[words.index("usage_usec") + 1]) / 1e6
        usage = self._stats().get("cpu_stats", {}).get("cpu_usage", {})
        return float(usage.get("total_usage", 0)) / 1e9 or None

    def memory(self) -> int:
        """The memory in use, with /tmp and shared memory, and without the page cache."""
        words = self._read("memory", "memory.stat") or self._read("", "memory.stat")
        stat = _by_name(words) or self._stats().get("memory_stats", {}).get("stats", {})
        # The first is cgroup v1's name for the second.
        return sum(int(stat.get(name, 0)) for name in ("rss", "anon", "shmem"))

    def peak_memory(self) -> int:
        """The peak memory use, or the highest reading if the daemon has no peak (cgroup v2)."""
        if peak := self._read("memory", "memory.max_usage_in_bytes") or self._read(
            "", "memory.peak"
        ):
            return int(peak[0])
        self._stats()
        return self._most_memory

    def has_reached(self, limit: int) -> bool | None:
        """Say whether it has ever been at its limit of memory. None if it has gone."""
        # The cgroup comes first. Podman's statistics lack this count, and may give a wrong peak.
        if events := _by_name(self._read("", "memory.events")):
            return events["oom"] != "0"
        if not (memory := self._stats().get("memory_stats")):
            return None
        if "max_usage" in memory:
            return bool(memory["max_usage"] >= 0.98 * limit)
        # Under cgroup v2, this counts the times when it could get no more within its limit.
        return bool(memory.get("failcnt"))

    def counts_a_kill(self) -> bool:
        """Say whether its cgroup, if that is visible, counts a process killed for memory.

        Under Podman this is the only sign of a kill, since it sends no event for one.
        """
        words = self._read("memory", "memory.oom_control") or self._read("", "memory.events")
        return _by_name(words).get("oom_kill", "0") != "0"

    def _read(self, controller: str, name: str) -> list[str]:
        """Under cgroup v2 there is no folder for the controller."""
        for group in _GROUPS:
            path = f"{CGROUPS}/{controller}/{group.format(self._container)}/{name}"
            with suppress(OSError), open(path, "rb", buffering=0) as file:
                return file.read().decode().split()
        return []

    def _stats(self) -> dict[str, Any]:
        """Empty if the container has gone: a bot must not earn a retry by dying just now."""
        try:
            stats = dict(daemon.api().stats(self._container, stream=False, one_shot=True))
        except (*daemon.FAILURES, ValueError):
            self._check_daemon()
            return {}
        memory = stats.get("memory_stats", {})
        self._most_memory = max(
            self._most_memory, memory.get("max_usage", 0), memory.get("usage", 0)
        )
        return stats


def _by_name(words: list[str]) -> dict[str, str]:
    return dict(zip(words[::2], words[1::2], strict=True))
