"""The bots that are live in a match host: starting them, running them, and stopping them."""

import asyncio
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from referee.common.errors import PlatformError
from referee.play.match.games import GamesInPlay, LiveMatch
from referee.play.match.gate import Gate
from referee.play.match.messages import BotStatus
from referee.play.match.player import BotPlayer
from referee.play.match.spec import MatchBot

# How long a call may keep its core. The SDK ends a batch after a quarter of a second by default.
_QUICK_PATIENCE, _SLOW_PATIENCE = 0.05, 1.0
# A bot that has not started by then is waited for no longer, and lets another start.
_START_PATIENCE = 5.0
# A bot with no match is stopped once it has used this much CPU time.
_MAX_IDLE_CPU = 1.0
# Between two looks at all the bots: the least and the most seconds, and the share spent looking.
_MIN_REST, _MAX_REST, _WATCH_SHARE = 1.0, 5.0, 0.05
# The reference player's number, at every table.
REFERENCE = 1

# What a process can serve: one table, for one key, in one kind of sandbox.
Identity: TypeAlias = tuple[GamesInPlay, str, type]


def identity_of(bot: MatchBot, games: GamesInPlay) -> Identity:
    return games, bot.key, type(bot.prepared)


class LiveBot(BotPlayer):
    """A player with a task of its own, which takes its turns whenever any wait."""

    def __init__(self, number: int, bot: MatchBot, games: GamesInPlay) -> None:
        super().__init__(number, bot, games)
        self.identity = identity_of(bot, games)
        self.is_ready = self.has_had_a_match = False
        self.is_called = asyncio.Event()
        self.started_at = self.idle_since = time.monotonic()
        self.idle_cpu = 0.0
        # When its step began, while it is taking one.
        self.busy_since = math.inf
        # Until it is measured, it counts at its limit.
        self.memory = games.table.limits.memory_size
        # How much of the time that it was waited for has been reported.
        self.reported_wait = 0.0

    def leave(self, match: LiveMatch) -> None:
        super().leave(match)
        self.has_had_a_match, self.idle_since, self.idle_cpu = True, time.monotonic(), 0.0

    @property
    def is_worth_waiting_for(self) -> bool:
        return not self.is_ready and time.monotonic() < self.started_at + _START_PATIENCE


class LiveBots:
    def __init__(
        self, on_change: Callable[[], None], on_failure: Callable[[LiveBot, Exception], None]
    ) -> None:
        """`on_failure` is given a bot that the platform has failed, or in which it met a bug."""
        self.cores = 1
        self._on_change, self._on_failure = on_change, on_failure
        self._numbers = itertools.count(REFERENCE + 1)
        self._bots: dict[int, LiveBot] = {}
        self._copies: defaultdict[Identity, list[LiveBot]] = defaultdict(list)
        # With those of the bots that are being stopped.
        self._tasks: dict[LiveBot, asyncio.Task[None]] = {}
        self._quick, self._slow = Gate(_QUICK_PATIENCE), Gate(_SLOW_PATIENCE)
        # By key: what a bot held when it was stopped for its memory. It will grow to that again.
        self.known_needs: dict[str, int] = {}

    def __iter__(self) -> Iterator[LiveBot]:
        return iter(list(self._bots.values()))

    def among(self, numbers: Iterable[int]) -> list[LiveBot]:
        return [self._bots[number] for number in numbers if number in self._bots]

    def copies(self, identity: Identity) -> list[LiveBot]:
        return self._copies.get(identity, [])

    @property
    def memory(self) -> int:
        return sum(bot.memory for bot in self._bots.values())

    def set_cores(self, cores: int) -> None:
        self.cores = cores
        # Quick calls are mostly on their way, or wait for the referee, so more fit than cores.
        self._quick.resize(2 * cores - 1)
        self._slow.resize(cores)

    def call(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if bot := self._bots.get(number):
                bot.is_called.set()

    def start(self, bot: MatchBot, games: GamesInPlay) -> LiveBot:
        live = LiveBot(next(self._numbers), bot, games)
        self._bots[live.number] = live
        self._copies[live.identity].append(live)
        self._tasks[live] = task = asyncio.create_task(self._run(live))
        task.add_done_callback(lambda _: self._forget(live))
        return live

    def stop(self, bot: LiveBot) -> None:
        """Stop a bot. Any matches that it still has must have been abandoned."""
        if self._bots.pop(bot.number, None):
            self._copies[bot.identity].remove(bot)
            if not self._copies[bot.identity]:
                del self._copies[bot.identity]
            bot.games.dismiss_player(bot.number)
            # The task of one that has failed is done already.
            if task := self._tasks.get(bot):
                task.cancel()

    def statuses(self) -> dict[str, BotStatus]:
        """Describe each live bot, by its key."""
        return {
            bot.bot.key: BotStatus(
                bot.pace.seconds if bot.pace.is_known else None,
                bot.memory if bot.is_ready else None,
            )
            for bot in reversed(self._bots.values())
        }

    def take_waits(self) -> dict[str, float]:
        """By key: the seconds for which each bot was waited for, since this was last called."""
        waited = defaultdict[str, float](float)
        for bot in self._bots.values():
            waited[bot.bot.key] += bot.clock.waited - bot.reported_wait
            bot.reported_wait = bot.clock.waited
        return dict(waited)

    def notice_stalls(self) -> None:
        """Count a bot as slow as soon as one of its steps drags on, and not only when that ends."""
        now = time.monotonic()
        for bot in self._bots.values():
            bot.pace.add_stall(now - bot.busy_since)

    async def close(self) -> None:
        """Stop all the bots, and wait until their sandboxes have gone."""
        for bot in self:
            self.stop(bot)
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def watch(self) -> None:
        """Measure each bot's memory again and again, and stop those that compute with no match."""
        while True:
            started = time.monotonic()
            for bot in self:
                if bot.is_ready and bot.number in self._bots:
                    await self._look_at(bot)
            rest = (time.monotonic() - started) / _WATCH_SHARE
            await asyncio.sleep(min(max(rest, _MIN_REST), _MAX_REST))

    async def _look_at(self, bot: LiveBot) -> None:
        try:
            await self._measure_memory(bot)
            if not bot.cards:
                bot.idle_cpu += await bot.charge()
        except PlatformError as error:
            self._on_failure(bot, error)
        is_lost = not bot.connection or bot.connection.is_broken
        if not bot.cards and bot.has_had_a_match and (is_lost or bot.idle_cpu > _MAX_IDLE_CPU):
            self.stop(bot)

    async def _measure_memory(self, bot: LiveBot) -> None:
        if bot.connection:
            sandbox = bot.connection.sandbox
            held = await asyncio.to_thread(sandbox.held_memory) + sandbox.overhead
            bot.memory = max(held, self.known_needs.get(bot.bot.key, 0))

    async def _run(self, bot: LiveBot) -> None:
        cores = math.ceil(bot.games.table.limits.cpus)
        try:
            await bot.start()
            await self._measure_memory(bot)
            bot.is_ready, bot.idle_since = True, time.monotonic()
            while True:
                self._on_change()
                if bot.games.has_turns(bot.number):
                    # The last step may have asked nothing, and so let no other task run.
                    await asyncio.sleep(0)
                else:
                    bot.is_called.clear()
                    await bot.is_called.wait()
                async with (self._slow if bot.pace.is_slow else self._quick).turn(cores):
                    bot.busy_since = time.monotonic()
                    await bot.take_turns()
                    bot.busy_since = math.inf
        except Exception as error:
            await bot.stop()
            self._on_failure(bot, error)
        finally:
            await bot.stop()

    def _forget(self, bot: LiveBot) -> None:
        del self._tasks[bot]
        self._on_change()
