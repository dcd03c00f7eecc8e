"""Which bots a match host keeps live, within its budget of memory. Memory counts as it is used."""

import time
from collections.abc import Collection, Mapping

from referee.play.match.live import Identity, LiveBot, LiveBots

# Each has a few open files in the host, and threads in Docker.
MAX_LIVE_BOTS = 256
# When the whole machine runs out, the budget falls to this share of what was in use.
_SHRINK = 0.75


class Window:
    def __init__(self, live: LiveBots) -> None:
        self._live = live
        self._ordered = self._shrunk = 0
        # By key: how many matches a bot has to come, beyond those that are here.
        self.matches_to_come: Mapping[str, int] = {}

    @property
    def budget(self) -> int:
        return self._shrunk or self._ordered

    def set_budget(self, budget: int) -> None:
        self._ordered = budget

    def shrink(self) -> None:
        self._shrunk = max(int(_SHRINK * min(self._live.memory, self.budget)), 1)

    def make_room(self, bots: int, each: int, spared: Collection[LiveBot]) -> bool:
        """Stop idle bots until more fit, at `each` bytes, and say whether they now do."""
        live = list(self._live)
        memory, count = (
            self._live.memory + bots * each - self.budget,
            len(live) + bots - MAX_LIVE_BOTS,
        )
        if memory <= 0 and count <= 0:
            return True
        idle = [bot for bot in live if not bot.cards and bot not in spared]
        for bot in sorted(idle, key=self._worth):
            self._live.stop(bot)
            memory, count = memory - bot.memory, count - 1
            if memory <= 0 and count <= 0:
                return True
        return False

    def stop_long_idle(self, spared: Collection[Identity]) -> None:
        now = time.monotonic()
        for bot in self._live:
            is_idle = not bot.cards and bot.identity not in spared
            if is_idle and (not bot.is_ready or now > bot.idle_since + bot.bot.idle_seconds):
                self._live.stop(bot)

    def _worth(self, bot: LiveBot) -> tuple[bool, int, float]:
        """The least goes first: a bot with nothing to come, and then the one with most to come.

        So the bots that are nearly done stay, while the others pass through and meet them. That
        takes the fewest starts for a round robin that does not fit in memory.
        """
        to_come = self.matches_to_come.get(bot.bot.key, 0)
        return to_come > 0, -to_come, bot.idle_since
