"""A bot's clock. Wall time is measured, but the bot is charged at most the CPU time it used."""

import time

from referee.limits import Limits
from referee.sandbox.base import BotFailure, Sandbox


class CpuMeter:
    """A sandbox's CPU time. A reading can take a second, so it is estimated between readings."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._reading = 0.0
        self._read_at = time.monotonic()

    def read(self) -> float:
        self._reading = self._sandbox.cpu_seconds()
        self._read_at = time.monotonic()
        return self._reading

    def ceiling(self) -> float:
        """An upper bound on the CPU time now, without taking a reading."""
        return self._reading + self._sandbox.limits.cpus * (time.monotonic() - self._read_at)


class CpuSpan:
    """A lower bound on the CPU time used since this object was created."""

    def __init__(self, meter: CpuMeter) -> None:
        self._meter = meter
        self._start = meter.ceiling()

    def used(self) -> float:
        reading = self._meter.read()
        self._start = min(self._start, reading)
        return reading - self._start


class MatchClock:
    def __init__(self, limits: Limits) -> None:
        self.decisions = 0
        self.waited = 0.0
        self._limits = limits
        self._charged = 0.0
        # Wall time charged provisionally. The next reading refunds whatever was not CPU time.
        self._unchecked = 0.0

    def follow(self, meter: CpuMeter) -> None:
        """Call for each sandbox, once its start-up is over."""
        self._charged += self._unchecked
        self._unchecked = 0.0
        self._meter, self._span = meter, CpuSpan(meter)

    def left(self, more_decisions: int = 0) -> float:
        return self._allowance(more_decisions) - self._charged - self._unchecked

    def add(self, seconds: float, decisions: int) -> BotFailure | None:
        """Count an answered batch, and return the verdict if the clock has run out."""
        self.decisions += decisions
        self.waited += seconds
        self._unchecked += seconds
        # Readings get rarer as the match goes on: each may leave a quarter of the time unchecked.
        if self.left() < 0 or self._unchecked > max(self._limits.clock_time, self._charged) / 4:
            self._unchecked = min(self._unchecked, self._span.used())
            self.follow(self._meter)
        allowed = f"{self._allowance():.1f} s for {self.decisions:,} decisions"
        if self.left() < 0:
            return BotFailure("timeout", f"The bot used up the match's clock of {allowed}.")
        if self.waited > self._limits.waiting_factor * self._allowance():
            waited = f"{self.waited:.1f} s"
            return BotFailure("timeout", f"The bot kept the match waiting {waited}, on {allowed}.")
        return None

    def _allowance(self, more_decisions: int = 0) -> float:
        decisions = self.decisions + more_decisions
        return self._limits.clock_time + self._limits.clock_increment * decisions
