"""One live bot through all its matches: asking it, timing it, and restarting it after a failure."""

import asyncio
import itertools
import time
from typing import NamedTuple

import numpy as np

from arena_sdk._engine.arrays import Ints
from referee.play.match.clock import Clock
from referee.play.match.connection import Connection
from referee.play.match.fault_search import FaultSearch, State
from referee.play.match.games import GamesInPlay, LiveMatch, Turns
from referee.play.match.headroom import Headroom
from referee.play.match.pace import Pace
from referee.play.match.scorecard import Scorecard, forfeit
from referee.play.match.sizing import seconds_per_game
from referee.play.match.spec import MatchBot, MatchSpec, SlowestDecision, Usage
from referee.play.match.wire import MAX_BATCH, Answers, GameKeys, build_batch, read_answers
from referee.play.sandbox.base import BotFailure
from referee.play.sandbox.relay import HeadAndTail

_GROWTH = 8
# A bot that runs out of time this often, with no game played to its end between, cannot keep up.
_HOPELESS_TIMEOUTS = 30


class _Suspicion(NamedTuple):
    """A failed batch, while the game at fault is searched for."""

    failure: BotFailure
    # They each count the failure if no game turns out to cause it, and the clock is charged.
    matches: list[LiveMatch]
    cpu_seconds: float


class BotPlayer:
    """A bot at one table. It has one process at a time, which serves one seat in each game."""

    def __init__(self, number: int, bot: MatchBot, games: GamesInPlay) -> None:
        self.number = number
        self.bot = bot
        self.games = games
        self.cards: dict[LiveMatch, Scorecard] = {}
        self.pace = Pace(games.table.limits)
        self.connection: Connection | None = None
        table = games.table
        self.clock = Clock(table.limits, seconds_per_game(table.rules, table.seats, table.limits))
        self._log = HeadAndTail(table.limits.log_size)
        self._keys = GameKeys()
        # By deal key: the games of each match that it has been in.
        self._seen: dict[bytes, list[range]] = {}
        # Since its last match ended, and the clock's totals at that time.
        self._usage, self._used_before = Usage(), Usage()
        self._batch_size = 1
        # What its process held when it had started, and the most games that it has had in flight.
        self._first_memory = self._most_games = 0
        self._search = FaultSearch()
        self._suspicion: _Suspicion | None = None
        self._start_failure: BotFailure | None = None
        self._failed_starts = self._timeouts_in_a_row = 0
        self._has_verdicts = self._has_ended_a_match = False

    def has_seen_any(self, spec: MatchSpec) -> bool:
        """Say whether it has already been in any of the match's games, and could remember them.

        Matches can overlap, when a lineup's games were cut up again after a withdrawal.
        """
        end = spec.first + spec.games
        return any(
            seen.start < end and spec.first < seen.stop
            for seen in self._seen.get(spec.deal_key, ())
        )

    def join(self, match: LiveMatch) -> None:
        spec = match.spec
        self.cards[match] = Scorecard(self.games, match, match.players.index(self.number))
        self._seen.setdefault(spec.deal_key, []).append(range(spec.first, spec.first + spec.games))
        if spec.tests_pace:
            self.clock.hide_spare_time()

    def leave(self, match: LiveMatch) -> None:
        """Leave a match that has ended. Its result gets the log and the usage up to now."""
        result, clock, before = self.cards.pop(match).result, self.clock, self._used_before
        if match.is_abandoned:
            return
        self._has_ended_a_match = True
        # What it printed about a fault should go with that fault.
        if self._log and (result.faults or not any(c.result.faults for c in self.cards.values())):
            result.log = self._log.take_text()
        self._used_before = Usage(clock.decisions, clock.waited, clock.charged, clock.earned)
        result.usage, self._usage = self._usage, Usage()
        result.usage.decisions = clock.decisions - before.decisions
        result.usage.seconds = clock.waited - before.seconds
        result.usage.cpu_seconds = clock.charged - before.cpu_seconds
        result.usage.earned_seconds = clock.earned - before.earned_seconds

    async def start(self) -> None:
        """Start the bot's process. If it cannot play, the next `take_turns` forfeits for it."""
        table = self.games.table
        self.connection = connection = await Connection.open(self.bot.prepared, table.limits)
        connection.sandbox.log = self._log
        self.games.tell_again(self.number)
        try:
            seconds = await connection.start(table.rules, table.seats, table.measures_usage)
        except BotFailure as failure:
            await asyncio.to_thread(connection.sandbox.check_platform)
            await self.stop()
            self._start_failure = failure
        else:
            # Start-up is not on the clock.
            await connection.meter.collect()
            self._first_memory = await asyncio.to_thread(connection.sandbox.held_memory)
            self._usage.startup_seconds = max(self._usage.startup_seconds, seconds)
            self._failed_starts, self._has_ended_a_match = 0, False

    async def stop(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            await connection.close()

    async def take_turns(self) -> None:
        """Take one step with the turns that wait for the bot, which is usually one batch."""
        if failure := self._start_failure:
            self._give_up_oldest(failure)
        if not (places := self._without_lost_matches(self.games.waiting(self.number))).size:
            return
        if not (connection := self.connection):
            await self.start()
            return
        turns = self.games.tell(places[: 1 if self._search.asks_singly else self._batch_size])
        asked_at = time.monotonic()
        try:
            answers, seconds = await self._ask(connection, turns)
        except BotFailure as failure:
            await self._recover(connection, failure, turns, time.monotonic() - asked_at)
        else:
            await self._account(connection, turns.move_totals[: len(answers.choices)], seconds)
            self._keep_remarks(turns, answers)
            self._apply(turns, answers)

    async def charge(self) -> float:
        """Bring the clock up to date, and return the CPU time used since it last was."""
        seconds = await self.connection.meter.collect() if self.connection else 0.0
        self.clock.charge(seconds)
        self.pace.add_reading(seconds)
        return seconds

    async def _ask(self, connection: Connection, turns: Turns) -> tuple[Answers, float]:
        self.clock.add_games(turns.games_begun)
        request = build_batch(turns, self._keys.of(turns.serials))
        request.batch.time_left = self.clock.shown(int(np.count_nonzero(turns.move_totals)))
        message, seconds = await connection.ask(request)
        may_forget = self.games.table.rules.manual_draw
        return read_answers(message, turns.move_totals, may_forget), seconds

    async def _account(self, connection: Connection, move_totals: Ints, seconds: float) -> None:
        """Charge the clock for an answered batch, and size the next one."""
        clock, table = self.clock, self.games.table
        if decisions := int(np.count_nonzero(move_totals)):
            # Aim at half of one decision's time, so that a stall is noticed quickly.
            fitting = decisions * table.limits.decision_time / 2 / max(seconds, 1e-6)
            self._batch_size = max(min(int(fitting), _GROWTH * self._batch_size, MAX_BATCH), 1)
        clock.add_batch(seconds, decisions)
        self.pace.add_batch(seconds, decisions)
        meter = connection.meter
        if clock.may_be_over(meter.most_uncollected()) or (
            self.pace.wants_reading and meter.is_stale
        ):
            await self.charge()
            await self._weigh(connection)
        if clock.has_waited_too_long:
            clock.excuse(await connection.waits_on_clock.collect())
        if self._search.asks_singly:
            self._search = self._search.after_answer()
        if self._suspicion and self._search.state is not State.ISOLATING:
            self._blame_all(self._suspicion)

    async def _weigh(self, connection: Connection) -> None:
        """Find out how many games the bot has the memory for, while that is in doubt."""
        if self.pace.wants_weighing:
            self._most_games = max(self._most_games, self.games.count_known(self.number))
            held = await asyncio.to_thread(connection.sandbox.held_memory)
            limit = self.games.table.limits.memory_size
            self.pace.headroom = Headroom.measured(
                self._most_games, at_start=self._first_memory, now=held, limit=limit
            )

    async def measure(self) -> None:
        """Bring the usage up to date, for a result that must be exact."""
        await self.charge()
        if self.connection:
            peak = await asyncio.to_thread(self.connection.sandbox.peak_memory)
            self._usage.peak_memory = peak

    def _keep_remarks(self, turns: Turns, answers: Answers) -> None:
        """Its notes, its prints and its own timing. The moves must not have been made yet."""
        if not (answers.notes or answers.printed or answers.timing):
            return
        games, rows = self.games, turns.games.tolist()
        numbers, turn_numbers = games.numbers[turns.games], games.turn_numbers(turns.games)
        places = list(zip(numbers.tolist(), turn_numbers.tolist(), strict=True))
        self.pace.makes_notes |= bool(answers.notes or answers.printed)
        for turn, text in answers.notes.items():
            self.cards[games.match_of(rows[turn])].notes.add(*places[turn], text)
        for turn, text in answers.printed.items():
            self.cards[games.match_of(rows[turn])].printed.add(*places[turn], text)
        if timing := answers.timing:
            usage = self._usage
            usage.own_cpu_seconds += timing.total_time
            if not usage.slowest or timing.slowest_time > usage.slowest.cpu_seconds:
                usage.slowest = SlowestDecision(timing.slowest_time, *places[timing.slowest_turn])

    def _apply(self, turns: Turns, answers: Answers) -> None:
        games, answered = self.games, len(answers.choices)
        rows, has_moves = turns.games[:answered], turns.move_totals[:answered] > 0
        if not has_moves.all():
            self._hear_ends(turns.places[:answered][~has_moves])
        # A match may have been abandoned while the bot was thinking.
        is_played = has_moves & ~games.engine.is_over[rows]
        is_played[list(answers.faults)] = False
        faults = answers.faults | self._timeouts(rows, np.flatnonzero(is_played))
        if faults:
            is_played[list(faults)] = False
            self._forfeit({int(rows[turn]): failure for turn, failure in faults.items()})
        if (played := np.flatnonzero(is_played)).size:
            moves = games.engine.moves[rows[played], answers.choices[played]]
            forgets = None if answers.forgets is None else answers.forgets[played]
            games.play(rows[played], moves, forgets)

    def _hear_ends(self, places: Ints) -> None:
        games = self.games
        if self._timeouts_in_a_row and not games.engine.forfeits[places // games.table.seats].all():
            self._timeouts_in_a_row = 0
        games.dismiss(places)

    def _timeouts(self, rows: Ints, turns: Ints) -> dict[int, BotFailure]:
        """If the clock has run out, the last of these turns are lost. A slow one ends its batch."""
        if not (overdrawn := self.clock.settle(len(turns))):
            return {}
        lost, failure = overdrawn
        self._timeouts_in_a_row += lost
        if self._timeouts_in_a_row > _HOPELESS_TIMEOUTS:
            self.cards[self.games.match_of(rows[turns[-1]])].verdict = failure
            self._has_verdicts = True
        return dict.fromkeys(turns[-lost:].tolist(), failure)

    async def _recover(
        self, connection: Connection, failure: BotFailure, turns: Turns, seconds: float
    ) -> None:
        """Stop the bot after a crash or a stall, and lay the blame if it is clear where."""
        await asyncio.to_thread(connection.sandbox.check_platform)
        cpu = await connection.meter.collect()
        in_this_call = min(cpu, seconds * self.games.table.limits.cpus)
        self.clock.charge(cpu - in_this_call)
        self.clock.excuse(await connection.waits_on_clock.collect())
        # After the readings, so that the bot is not charged for this wait.
        located = await connection.locate(failure)
        await self.stop()
        if self._search.asks_singly:
            # The game pays for the failure. The clock, which other games share, does not.
            game, self._suspicion = int(turns.games[0]), None
            if self.games.engine.is_over[game] and not turns.move_totals[0]:
                self.games.dismiss(turns.places)
            self._forfeit({game: located})
            self._count_crash(self.games.match_of(game), located)
        else:
            summary, _, _ = str(failure).partition("\n")
            self._log.write(f"\n[arena: {summary} Restarting it.]\n".encode(errors="replace"))
            # A match that has ended may have damaged the process, so then only a repeat counts.
            suspects = [] if self._has_ended_a_match else self.games.matches_of(turns.games)
            self._suspicion = _Suspicion(located, suspects, in_this_call)
        self._search = self._search.after_failure(len(turns.games))
        self._batch_size = 1

    def _blame_all(self, suspicion: _Suspicion) -> None:
        self._suspicion = None
        self.clock.charge(suspicion.cpu_seconds)
        for match in suspicion.matches:
            self._count_crash(match, suspicion.failure)

    def _count_crash(self, match: LiveMatch, failure: BotFailure) -> None:
        if card := self.cards.get(match):
            card.count_crash(failure)
            self._has_verdicts |= bool(card.verdict)

    def _give_up_oldest(self, failure: BotFailure) -> None:
        """A failed start loses one match, and each further one in a row twice as many."""
        undecided = (card for card in self.cards.values() if not card.verdict)
        for card in itertools.islice(undecided, 2 ** min(self._failed_starts, 20)):
            card.verdict, self._start_failure, self._has_verdicts = failure, None, True
            card.result.start_error = None if self.clock.decisions else str(failure)
        self._failed_starts += self._start_failure is None

    def _without_lost_matches(self, places: Ints) -> Ints:
        """Forfeit the turns in matches that the bot has lost, and return the other places."""
        if not self._has_verdicts:
            return places
        games, rows = self.games, places // self.games.table.seats
        verdicts = [self.cards[games.match_of(row)].verdict for row in rows.tolist()]
        is_lost, is_over = np.array(list(map(bool, verdicts)), bool), games.engine.is_over[rows]
        # A process that knows of a game is told of its end, so that it can forget it.
        is_told = is_over & games.knows(places) & bool(self.connection)
        games.dismiss(places[is_lost & is_over & ~is_told])
        self._forfeit({row: v for row, v in zip(rows.tolist(), verdicts, strict=True) if v})
        self._has_verdicts = any(card.verdict for card in self.cards.values())
        others: Ints = places[~is_lost | is_told]
        return others

    def _forfeit(self, failures: dict[int, BotFailure]) -> None:
        forfeit(self.games, self.cards, failures)
