"""A bot's clock. It counts all the CPU time of its sandbox after start-up, whoever's turn it is."""

import time

from referee.common.limits import Limits
from referee.play.sandbox.base import BotFailure, Sandbox

# Readings that are not needed for a verdict take at most this share of the time.
_READING_SHARE = 0.02
# A request and its answer also queue for a CPU outside the sandbox: in Docker, and in the referee.
# That cannot be read, so each second of waiting inside it excuses this many in all.
_WAITS_ON_THE_WAY = 4


class CpuMeter:
    """A meter of a sandbox's CPU time. It gives bounds between readings, which can take 1 s."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._reading = self._collected = 0.0
        self._read_at = self._stale_at = time.monotonic()

    @property
    def is_stale(self) -> bool:
        return time.monotonic() > self._stale_at

    def read(self) -> float:
        """Read the CPU time so far. A sandbox that has gone is taken to have used all it could."""
        started, seconds = time.monotonic(), self._sandbox.cpu_seconds()
        self._reading = self.ceiling() if seconds is None else max(seconds, self._reading)
        self._read_at = time.monotonic()
        self._stale_at = started + (self._read_at - started) / _READING_SHARE
        return self._reading

    def ceiling(self) -> float:
        """An upper bound on the CPU time now, without taking a reading."""
        return self._reading + self._sandbox.limits.cpus * (time.monotonic() - self._read_at)

    def collect(self) -> float:
        """Take a reading, and return the CPU time used since this was last called."""
        before, self._collected = self._collected, self.read()
        return self._collected - before

    def most_uncollected(self) -> float:
        return self.ceiling() - self._collected


class CpuSpan:
    """A lower bound on the CPU time used since this object was created."""

    def __init__(self, meter: CpuMeter) -> None:
        self._meter = meter
        self._start = meter.ceiling()

    def used(self) -> float:
        reading = self._meter.read()
        self._start = min(self._start, reading)
        return reading - self._start


class CpuWaits:
    """The time that a sandbox has waited for a CPU, which is never its bot's fault."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._collected = 0.0

    def collect(self) -> float:
        """Read the wait for a CPU since the last call. It can be slow: use only near a verdict."""
        before = self._collected
        self._collected = max(self._sandbox.cpu_wait_seconds(), before)
        return self._collected - before


class MatchClock:
    def __init__(self, limits: Limits) -> None:
        self.decisions = 0
        self.waited = 0.0
        self.charged = 0.0
        self._limits = limits
        # The time that answers took since the last charge. It stands in for their CPU time.
        self._estimated = 0.0
        # How much of `waited` is put down to a busy host, and `waited` when that was worked out.
        self._excused = self._waited_at_excuse = 0.0

    @property
    def share_used(self) -> float:
        return self.charged / self._allowance()

    def left(self, more_decisions: int = 0) -> float:
        return self._allowance(more_decisions) - self.charged - self._estimated

    def charge(self, cpu_seconds: float) -> None:
        self.charged += cpu_seconds
        self._estimated = 0.0

    def add(self, seconds: float, decisions: int, meter: CpuMeter) -> None:
        """Count an answered batch."""
        self.decisions += decisions
        self.waited += seconds
        self._estimated += seconds
        may_be_over = self.charged + meter.most_uncollected() > self._allowance()
        if may_be_over or meter.is_stale or self.left() < 0:
            self.charge(meter.collect())

    @property
    def has_waited_too_long(self) -> bool:
        return self.waited - self._excused > self._limits.waiting_factor * self._allowance()

    def excuse(self, waits: CpuWaits) -> None:
        """Take the time that the bot waited for a CPU off the time that it kept the match."""
        since = self.waited - self._waited_at_excuse
        self._excused += min(_WAITS_ON_THE_WAY * waits.collect(), since)
        self._waited_at_excuse = self.waited

    def verdict(self) -> BotFailure | None:
        """Return the bot's timeout failure if its clock has run out, and otherwise None."""
        allowed = f"{self._allowance():.1f} s for {self.decisions:,} decisions"
        if self.charged > self._allowance():
            return BotFailure(
                "timeout",
                f"The bot used up the match's clock of {allowed}.\nAll its CPU time counts: in any "
                "thread or process, during other seats' turns, and before a crash.",
            )
        if self.has_waited_too_long:
            waited = f"{self.waited - self._excused:.1f} s"
            return BotFailure("timeout", f"The bot kept the match waiting {waited}, on {allowed}.")
        return None

    def _allowance(self, more_decisions: int = 0) -> float:
        decisions = self.decisions + more_decisions
        return self._limits.clock_time + self._limits.clock_increment * decisions
