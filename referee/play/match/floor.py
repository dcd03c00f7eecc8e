"""All the blocks of one match host, played together.

A block is some matches at one table. Its bots are started, its matches begin as those bots have
room, and each is scored as soon as its games are over. Blocks share the bots that are live, so one
call to a bot carries its turns from all its games.
"""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NoReturn

from referee.common.errors import ArenaError
from referee.play.match.games import GamesInPlay, LiveMatch
from referee.play.match.live import REFERENCE, LiveBot, LiveBots
from referee.play.match.lobby import Lobby
from referee.play.match.messages import (
    Drop,
    Ended,
    NewBlock,
    Orders,
    Outcome,
    Status,
    Ticket,
)
from referee.play.match.reference_player import ReferencePlayer
from referee.play.match.scoring import FinishedGames
from referee.play.match.seats import Seats
from referee.play.match.sizing import games_per_match
from referee.play.match.spec import Table
from referee.play.match.window import Window
from referee.play.sandbox.base import HostOutOfMemory

# A table has room for the games of this many of the largest matches.
_MATCHES_IN_MEMORY = 64
# Steps come no closer together than the first, and no further apart than the second.
_STEP_SECONDS, _IDLE_SECONDS = 0.01, 0.25
# Looking over all the matches takes at most this share of the time.
_SURVEY_SHARE = 0.04
_STATUS_SECONDS = 0.1
_GAMES_SCORED_AT_ONCE = 500


class Floor:
    def __init__(self, send: Callable[[Ended | Status], None]) -> None:
        self._send = send
        self._has_changed, self._reference_is_called = asyncio.Event(), asyncio.Event()
        self._live = LiveBots(
            self._has_changed.set, lambda *failure: self._failures.append(failure)
        )
        self._window = Window(self._live)
        self._lobby = Lobby(self._live, self._window)
        self._tables: dict[Table, GamesInPlay] = {}
        self._references: dict[GamesInPlay, ReferencePlayer] = {}
        # The matches that have begun. An abandoned one has no ticket.
        self._tickets: dict[LiveMatch, Ticket] = {}
        # Those whose games are all over, in order.
        self._to_score: dict[LiveMatch, None] = {}
        self._has_ended = asyncio.Event()
        # Both are dealt with between steps, so that nothing changes under one.
        self._messages: deque[NewBlock | Drop | Orders] = deque()
        self._failures: deque[tuple[LiveBot, Exception]] = deque()
        self._survey_due = self._status_due = 0.0

    def receive(self, message: NewBlock | Drop | Orders) -> None:
        self._messages.append(message)
        self._has_changed.set()

    async def run(self) -> None:
        """Play for ever. When this is cancelled or fails, it removes the sandboxes."""
        try:
            async with asyncio.TaskGroup() as tasks:
                for work in (
                    self._live.watch,
                    self._play_reference,
                    self._step_for_ever,
                    self._score_for_ever,
                ):
                    tasks.create_task(work())
        finally:
            await self._live.close()

    async def _step_for_ever(self) -> NoReturn:
        while True:
            timer = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._has_changed.set)
            await self._has_changed.wait()
            timer.cancel()
            self._has_changed.clear()
            while self._messages:
                self._obey(self._messages.popleft())
            while self._failures:
                self._recover(*self._failures.popleft())
            self._survey()
            if time.monotonic() > self._status_due:
                self._send(self._status())
            await asyncio.sleep(max(self._survey_due - time.monotonic(), _STEP_SECONDS))

    async def _play_reference(self) -> NoReturn:
        while True:
            await self._reference_is_called.wait()
            self._reference_is_called.clear()
            for games, reference in self._references.items():
                reference.take_turns(games, REFERENCE)
            self._has_changed.set()
            await asyncio.sleep(0)

    def _call(self, numbers: Collection[int]) -> None:
        self._live.call(numbers)
        if REFERENCE in numbers:
            self._reference_is_called.set()

    def _obey(self, message: NewBlock | Drop | Orders) -> None:
        if isinstance(message, Orders):
            self._live.set_cores(message.cores)
            self._window.set_budget(message.memory)
            self._window.matches_to_come = message.matches_to_come
        elif isinstance(message, NewBlock):
            games = self._games_at(next(iter(message.matches.values())).table)
            self._lobby.add(message.number, message.matches, games)
        else:
            self._drop({Ticket(message.block, id) for id in message.ids})

    def _games_at(self, table: Table) -> GamesInPlay:
        if table not in self._tables:
            capacity = _MATCHES_IN_MEMORY * games_per_match(table.rules, table.seats)
            self._tables[table] = games = GamesInPlay(table, capacity, self._call)
            if table.reference:
                self._references[games] = ReferencePlayer(table.reference)
        return self._tables[table]

    # Beginning and ending matches

    def _survey(self) -> None:
        """Find the matches that have ended, and deal games wherever there is room."""
        started, open_games = time.thread_time(), dict[LiveMatch, int]()
        for games in self._tables.values():
            open_games |= games.open_games()
        self._live.notice_stalls()
        seats = Seats(self._live, open_games)
        deals = defaultdict[GamesInPlay, list[tuple[LiveMatch, int]]](list)

        def deal(match: LiveMatch, bots: Sequence[LiveBot]) -> None:
            if (count := min(seats.room_at(bots), match.spec.games - match.dealt)) > 0:
                seats.take(bots, count)
                deals[bots[0].games].append((match, count))

        for match, count in open_games.items():
            if match.dealt < match.spec.games and not match.is_abandoned:
                if seats.is_jammed(players := self._live.among(match.players)):
                    # It will get other processes.
                    self._begin_again([match])
                else:
                    deal(match, players)
            elif not count:
                self._to_score[match] = None
                self._has_ended.set()
        for ticket, spec, bots in self._lobby.admit(seats):
            others = [REFERENCE] * (spec.table.seats - len(bots))
            match = bots[0].games.join(spec, [*(bot.number for bot in bots), *others])
            self._tickets[match] = ticket
            for bot in bots:
                bot.join(match)
            deal(match, bots)
        dealing_started = time.thread_time()
        for games, wanted in deals.items():
            games.deal(wanted)
        dealing = time.thread_time() - dealing_started
        # Last, since it abandons matches. A game dealt after that would wait for a stopped bot.
        self._tidy()
        looking = time.thread_time() - started - dealing
        self._survey_due = time.monotonic() + min(looking / _SURVEY_SHARE - dealing, _IDLE_SECONDS)

    async def _score_for_ever(self) -> NoReturn:
        while True:
            await self._has_ended.wait()
            self._has_ended.clear()
            while self._to_score:
                games, matches, size = self._tables[next(iter(self._to_score)).spec.table], [], 0
                for match in self._to_score:
                    if size >= _GAMES_SCORED_AT_ONCE or match not in games:
                        break
                    matches.append(match)
                    size += match.spec.games
                await self._score(games, matches)
                await asyncio.sleep(0)

    async def _score(self, games: GamesInPlay, matches: Sequence[LiveMatch]) -> None:
        for match in matches:
            for bot in self._live.among(match.players):
                if games.table.measures_usage and not match.is_abandoned:
                    await bot.measure()
                bot.leave(match)
        played = [match for match in matches if not match.is_abandoned]
        tickets = list(map(self._tickets.pop, played))
        finished = FinishedGames(games, played) if played else None
        for match in matches:
            games.clear_away(match)
            del self._to_score[match]
        self._has_changed.set()
        if finished:
            # NumPy lets the calls go on meanwhile.
            results = await asyncio.to_thread(finished.score)
            self._report(dict(zip(tickets, results, strict=True)))

    def _report(self, outcomes: Mapping[Ticket, Outcome]) -> None:
        by_block = defaultdict[int, dict[int, Outcome]](dict)
        for ticket, outcome in outcomes.items():
            by_block[ticket.block][ticket.id] = outcome
        self._send(Ended(dict(by_block)))

    def _abandon(self, matches: Iterable[LiveMatch]) -> dict[Ticket, LiveMatch]:
        """Give up those of these matches that are still in play, and return them."""
        abandoned = {self._tickets.pop(m): m for m in list(matches) if m in self._tickets}
        for match in abandoned.values():
            self._tables[match.spec.table].abandon(match)
        return abandoned

    def _drop(self, tickets: Collection[Ticket]) -> None:
        for ticket in tickets:
            self._lobby.remove(ticket)
        abandoned = self._abandon(m for m, ticket in self._tickets.items() if ticket in tickets)
        wanted = self._lobby.wanted
        for match in abandoned.values():
            for bot in self._live.among(match.players):
                # It may be in the middle of a long call, which nobody needs now.
                is_quick = bot.pace.is_known and not bot.pace.is_slow
                is_needed = bot.identity in wanted or not self._tickets.keys().isdisjoint(bot.cards)
                if not (is_quick or is_needed):
                    self._live.stop(bot)

    def _recover(self, bot: LiveBot, error: Exception) -> None:
        """Deal with a failure that is not the bot's. None of its games has a result."""
        if not isinstance(error, ArenaError):
            raise error
        if isinstance(error, HostOutOfMemory):
            self._window.shrink()
            if self._plays_without(bot):
                self._give_way(bot)
                return
        waiting = self._lobby.needing(bot.identity)
        for ticket in waiting:
            self._lobby.remove(ticket)
        self._report(dict.fromkeys([*self._abandon(bot.cards), *waiting], error))
        self._live.stop(bot)

    # Memory

    def _tidy(self) -> None:
        """Stop the bots that there is no use or no memory for, and forget tables that have none."""
        live, wanted = self._live, self._lobby.wanted
        self._window.stop_long_idle(wanted)
        self._lobby.slow_keys.update(bot.bot.key for bot in live if bot.pace.is_slow)
        playing = [bot for bot in live if not self._tickets.keys().isdisjoint(bot.cards)]
        is_measured = all(bot.is_ready for bot in live)
        if playing and is_measured and not self._window.make_room(0, 0, spared=()):
            largest = max(playing, key=lambda bot: bot.memory)
            if self._plays_without(largest):
                live.known_needs[largest.bot.key] = largest.memory
                self._give_way(largest)
        elif self._lobby.take_starvation() and (slow := [b for b in playing if b.pace.is_slow]):
            self._give_way(min(slow, key=lambda bot: sum(match.dealt for match in bot.cards)))
        in_use = {bot.games for bot in live} | {games for games, _, _ in wanted}
        for table, games in list(self._tables.items()):
            if games not in in_use and games.is_empty:
                del self._tables[table]
                self._references.pop(games, None)

    def _plays_without(self, bot: LiveBot) -> bool:
        return any(match not in bot.cards for match in self._tickets)

    def _give_way(self, bot: LiveBot) -> None:
        """Stop a bot for its memory. Its matches begin again later, with the same deals."""
        self._begin_again(bot.cards)
        self._live.stop(bot)

    def _begin_again(self, matches: Iterable[LiveMatch]) -> None:
        for ticket, match in self._abandon(matches).items():
            self._lobby.add(ticket.block, {ticket.id: match.spec}, self._tables[match.spec.table])

    def _status(self) -> Status:
        started = time.monotonic()
        progress = defaultdict[int, dict[int, float]](dict)
        for games in self._tables.values():
            for match, done in games.progress().items():
                if ticket := self._tickets.get(match):
                    progress[ticket.block][ticket.id] = done
        took = time.monotonic() - started
        self._status_due = started + max(_STATUS_SECONDS, took / _SURVEY_SHARE)
        return Status(
            self._live.statuses(), dict(progress), self._window.budget, self._live.take_waits()
        )
