"""A bot's clock, which all its games share. It does no I/O.

It starts at `clock_time`, which is for warming up. Each decision and each game adds to it, and all
the CPU time of the sandbox after start-up is taken off. So over many games, however they are
grouped, a bot may spend what it earns.
"""

import math

from referee.common.limits import Limits
from referee.play.sandbox.base import BotFailure

# A request and its answer also queue for a CPU outside the sandbox: in Docker, and in the referee.
# That cannot be read, so each second of waiting inside it excuses this many in all.
_WAITS_ON_THE_WAY = 4


def describe_pace(spent: float, earned: float, decisions: int) -> str:
    """Say by how much a bot is over, as "30 ms a decision, which is 50% over the 20 ms allowed"."""
    used, allowed = (1000 * seconds / max(decisions, 1) for seconds in (spent, earned))
    digits = 1 if allowed >= 1 else 3
    return (
        f"{used:,.{digits}f} ms a decision, which is {spent / earned - 1:,.0%} over the "
        f"{allowed:,.{digits}f} ms allowed"
    )


class Clock:
    def __init__(self, limits: Limits, game_seconds: float) -> None:
        """`game_seconds` is what a usual game adds, and so what a forfeited one gives back."""
        self.decisions = 0
        self.earned = self.charged = self.waited = 0.0
        self._limits = limits
        self._game_seconds = game_seconds
        # What it has been given without earning it, and how much of that the bot is not told of.
        self._granted, self._hidden = limits.clock_time, 0.0
        # The time that answers took since the last charge. It stands in for their CPU time.
        self._estimated = 0.0
        # How much of `waited` is put down to a busy host, and `waited` when that was worked out.
        self._excused = self._waited_at_excuse = 0.0

    @property
    def left(self) -> float:
        return self._granted + self.earned - self.charged - self._estimated

    def may_be_over(self, most_uncharged: float) -> bool:
        return self.left < max(most_uncharged - self._estimated, 0)

    def shown(self, decisions: int) -> float:
        """What the bot is told with a batch: the time left, and what these decisions will add."""
        return max(self.left - self._hidden + decisions * self._limits.clock_increment, 0)

    def hide_spare_time(self) -> None:
        """Show the bot an empty clock from now on, while it truly has its starting time again."""
        self._granted += self._limits.clock_time - self.left
        self._hidden = self._limits.clock_time

    def add_games(self, games: int) -> None:
        self.earned += games * self._limits.clock_per_game

    def add_batch(self, seconds: float, decisions: int) -> None:
        self.decisions += decisions
        self.earned += decisions * self._limits.clock_increment
        self.waited += seconds
        self._estimated += seconds

    def charge(self, cpu_seconds: float) -> None:
        self.charged += cpu_seconds
        self._estimated = 0.0

    @property
    def has_waited_too_long(self) -> bool:
        return self._waiting > self._granted + self.earned

    def excuse(self, cpu_wait: float) -> None:
        """Take the time that the bot waited for a CPU off the time that it kept its games."""
        since = self.waited - self._waited_at_excuse
        self._excused += min(_WAITS_ON_THE_WAY * cpu_wait, since)
        self._waited_at_excuse = self.waited

    def settle(self, games: int) -> tuple[int, BotFailure] | None:
        """If the clock has run out, say how many of `games` games are forfeited for it, and why.

        Each gives a game's time back. Whatever is missing after that is let off.
        """
        missing = max(self.charged, self._waiting) - self._granted - self.earned
        if missing <= 0 or not games:
            return None
        lost = min(math.ceil(missing / self._game_seconds), games)
        self._granted += max(lost * self._game_seconds, missing)
        return lost, BotFailure("timeout", self._describe())

    @property
    def _waiting(self) -> float:
        """The time for which it kept its games waiting, on the scale of the clock."""
        return (self.waited - self._excused) / self._limits.waiting_factor

    def _describe(self) -> str:
        if self.charged < self._waiting:
            factor = self._limits.waiting_factor
            pace = describe_pace(factor * self._waiting, factor * self.earned, self.decisions)
            return f"The bot used up its clock by keeping its games waiting.\nIt took {pace}."
        return (
            f"The bot used up its clock.\nIt used "
            f"{describe_pace(self.charged, self.earned, self.decisions)}. All its CPU time counts: "
            "in any thread or process, and during other seats' turns."
        )
