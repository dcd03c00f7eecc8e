"""What a sandbox has had of a CPU, and how long it has waited for one. A reading can take 1 s."""

import asyncio
import time

from referee.play.sandbox.base import Sandbox

# Readings that are not needed for a verdict take at most this share of the time.
_READING_SHARE = 0.05


class CpuMeter:
    """A meter of a sandbox's CPU time. It gives bounds between readings."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._reading = self._collected = 0.0
        self._read_at = self._stale_at = time.monotonic()

    @property
    def is_stale(self) -> bool:
        return time.monotonic() > self._stale_at

    async def read(self) -> float:
        """Read the CPU time so far. A sandbox that has gone is taken to have used all it could."""
        started = time.monotonic()
        seconds, took = await asyncio.to_thread(self._timed_reading)
        self._reading = self.ceiling() if seconds is None else max(seconds, self._reading)
        self._read_at, self._stale_at = started, started + took / _READING_SHARE
        return self._reading

    def ceiling(self) -> float:
        """An upper bound on the CPU time now, without taking a reading."""
        return self._reading + self._sandbox.limits.cpus * (time.monotonic() - self._read_at)

    async def collect(self) -> float:
        """Take a reading, and return the CPU time used since this was last called."""
        reading = await self.read()
        before, self._collected = self._collected, reading
        return reading - before

    def most_uncollected(self) -> float:
        return self.ceiling() - self._collected

    def _timed_reading(self) -> tuple[float | None, float]:
        started = time.monotonic()
        return self._sandbox.cpu_seconds(), time.monotonic() - started


class CpuSpan:
    """A lower bound on the CPU time used since this object was created."""

    def __init__(self, meter: CpuMeter) -> None:
        self._meter = meter
        self._start = meter.ceiling()

    async def used(self) -> float:
        reading = await self._meter.read()
        self._start = min(self._start, reading)
        return reading - self._start


class CpuWaits:
    """The time that a sandbox has waited for a CPU, which is never its bot's fault."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._collected = 0.0

    async def collect(self) -> float:
        """Read the wait for a CPU since the last call. It can be slow: use only near a verdict."""
        reading = await asyncio.to_thread(self._sandbox.cpu_wait_seconds)
        before, self._collected = self._collected, max(reading, self._collected)
        return self._collected - before
