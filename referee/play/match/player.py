"""One bot through one match: asking it, timing it, and restarting it after a failure."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from arena_sdk._engine import CARDS, FaultReason, move_from_code, pretty
from arena_sdk._engine.arrays import NO_CARD, Ints
from referee.common.errors import PlatformError
from referee.common.ticks import Tick
from referee.play.match.clock import MatchClock
from referee.play.match.connection import Connection
from referee.play.match.fault_search import FaultSearch
from referee.play.match.games import MatchGames, Turns
from referee.play.match.notes import NoteCollector
from referee.play.match.spec import BotResult, Fault, MatchBot, MatchSpec, SlowestDecision
from referee.play.match.warm import WarmSandboxes
from referee.play.match.wire import MAX_BATCH, Answers, build_batch, read_answers
from referee.play.replay.narrate import show_cards
from referee.play.sandbox.base import BotFailure
from referee.play.sandbox.relay import HeadAndTail

MAX_DETAILED_FAULTS = 20
_GROWTH = 8
# A warm sandbox that would begin a match with this share of the clock spent gives way to a new one.
_MAX_CARRIED_OVER = 0.1


class BotPlayer:
    def __init__(self, bot: MatchBot, spec: MatchSpec, warm: WarmSandboxes) -> None:
        self._bot = bot
        self._spec = spec
        self._warm = warm
        self._result = BotResult()
        self._clock = MatchClock(spec.limits)
        self._log = HeadAndTail(spec.limits.log_size)
        self._notes = NoteCollector(spec.first + spec.games)
        self._connection: Connection | None = None
        self._batch_size = 1
        self._search = FaultSearch()
        # Set when the bot has lost all its remaining games.
        self._verdict: BotFailure | None = None

    def take_turns(self, games: MatchGames, position: int, tick: Tick) -> None:
        """Ask the bot about the next batch of its queue."""
        if not self._connection:
            games.tell_again(position)
        if connection := self._connect(tick):
            turns = games.tell(position, 1 if self._search.asks_singly else self._batch_size)
            try:
                answers, seconds = self._ask(connection, turns, tick)
            except BotFailure as failure:
                connection.sandbox.check_platform()
                if self._search.asks_singly:
                    games.dequeue(position, 1)
                    self._forfeit(games, {int(turns.games[0]): failure})
                self._recover(connection, failure, len(turns.games))
            else:
                games.dequeue(position, len(answers.choices))
                self._keep_remarks(games, turns, answers)
                self._apply(games, turns, answers)
                self._account(connection, turns.move_totals[: len(answers.choices)], seconds)
        elif self._verdict:
            waiting = games.waiting(position)
            games.dequeue(position, len(waiting))
            self._forfeit(games, dict.fromkeys(waiting.tolist(), self._verdict))

    def pause(self) -> bool:
        """Pause the bot's sandbox, and return False if it has no live one.

        A sandbox that has died is found out at the next batch.
        """
        with suppress(PlatformError):
            if self._connection:
                self._connection.sandbox.pause()
                return True
        return False

    def resume(self) -> None:
        if self._connection:
            self._connection.sandbox.resume()

    def finish(self) -> BotResult:
        """Return the bot's result. Its sandbox is kept warm only if the match had no trouble."""
        result, clock, connection = self._result, self._clock, self._connection
        troubled = self._search.crashes or result.fault_counts
        stays_warm = self._spec.keep_warm and not troubled
        if connection and self._spec.measures_usage:
            result.usage.peak_memory = connection.sandbox.peak_memory()
        if connection and (stays_warm or self._spec.measures_usage):
            # For its usage, and so that its next match is not charged for this one.
            clock.charge(connection.meter.collect())
        if connection and stays_warm:
            self._warm.keep(self._bot, connection)
            self._connection = None
        result.log, result.notes = self._log.take_text(), self._notes.notes
        result.decisions, result.seconds = clock.decisions, clock.waited
        result.usage.cpu_seconds, result.usage.clock_share = clock.charged, clock.share_used
        return result

    def close(self) -> None:
        if self._connection:
            self._connection.sandbox.close()
            self._connection = None

    def _connect(self, tick: Tick) -> Connection | None:
        spec, usage = self._spec, self._result.usage
        seats = len(spec.lineup) + spec.other_seats
        while not self._connection and not self._verdict:
            self._connection = connection = self._warm.take(self._bot, spec)
            connection.sandbox.log = self._log
            try:
                seconds = connection.start(spec.rules, seats, tick, spec.measures_usage)
            except BotFailure as failure:
                connection.sandbox.check_platform()
                self.close()
                if not connection.is_reused:
                    self._verdict = failure
            else:
                self._result.started = True
                if not connection.is_reused:
                    usage.startup_seconds = max(usage.startup_seconds, seconds)
                self._start_clock(connection)
        return self._connection

    def _start_clock(self, connection: Connection) -> None:
        """A new sandbox's start-up is free. A warm one pays for all since its last match."""
        seconds = connection.meter.collect()
        if not connection.is_reused:
            return
        if seconds > _MAX_CARRIED_OVER * self._spec.limits.clock_time:
            self.close()
        else:
            self._clock.charge(seconds)

    def _ask(self, connection: Connection, turns: Turns, tick: Tick) -> tuple[Answers, float]:
        request = build_batch(turns)
        decisions = int(np.count_nonzero(turns.move_totals))
        request.batch.time_left = max(self._clock.left(decisions), 0)
        message, seconds = connection.ask(request, tick)
        return read_answers(message, turns.move_totals, self._spec.rules.manual_draw), seconds

    def _keep_remarks(self, games: MatchGames, turns: Turns, answers: Answers) -> None:
        """Its notes and its own timing. The moves must not have been made yet."""
        if not (answers.notes or answers.timing):
            return
        places = list(
            zip(turns.numbers.tolist(), games.turn_numbers(turns.games).tolist(), strict=True)
        )
        for turn, text in answers.notes.items():
            self._notes.add(*places[turn], text)
        if timing := answers.timing:
            usage = self._result.usage
            usage.own_cpu_seconds += timing.total_time
            if not usage.slowest or timing.slowest_time > usage.slowest.cpu_seconds:
                usage.slowest = SlowestDecision(timing.slowest_time, *places[timing.slowest_turn])

    def _apply(self, games: MatchGames, turns: Turns, answers: Answers) -> None:
        is_played = turns.move_totals[: len(answers.choices)] > 0
        if answers.faults:
            is_played[list(answers.faults)] = False
            self._forfeit(games, {int(turns.games[turn]): f for turn, f in answers.faults.items()})
        if (played := np.flatnonzero(is_played)).size:
            forgets = None if answers.forgets is None else answers.forgets[played]
            games.play(turns.games[played], turns.chosen(played, answers.choices[played]), forgets)

    def _account(self, connection: Connection, move_totals: Ints, seconds: float) -> None:
        """Charge the clock for an answered batch, and size the next one."""
        self._search = self._search.after_answer()
        if decisions := int(np.count_nonzero(move_totals)):
            # Aim at half of one decision's time, so that a stall is noticed quickly.
            fitting = decisions * self._spec.limits.decision_time / 2 / max(seconds, 1e-6)
            self._batch_size = max(min(int(fitting), _GROWTH * self._batch_size, MAX_BATCH), 1)
        self._clock.add(seconds, decisions, connection.meter)
        if self._clock.has_waited_too_long:
            self._clock.excuse(connection.waits_in_matches)
        if verdict := self._clock.verdict():
            self._verdict = verdict
            self.close()

    def _recover(self, connection: Connection, failure: BotFailure, turns_asked: int) -> None:
        self._clock.charge(connection.meter.collect())
        self._clock.excuse(connection.waits_in_matches)
        self.close()
        if not self._search.asks_singly:
            self._log.write(f"\n[arena: {failure} Restarting it.]\n".encode(errors="replace"))
        self._search = self._search.after_failure(turns_asked, connection.is_reused)
        self._batch_size = 1
        if (crashes := self._search.crashes) > self._spec.limits.crashes:
            count = f" That makes {crashes} crashes and stalls in this match."
            self._verdict = BotFailure(failure.reason, f"{failure}{count * (crashes > 1)}")
        else:
            self._verdict = self._clock.verdict()

    def _forfeit(self, games: MatchGames, failures: Mapping[int, BotFailure]) -> None:
        """`failures` goes by game. One that is already over costs nothing."""
        result, by_reason = self._result, defaultdict[FaultReason, list[int]](list)
        for game, failure in failures.items():
            if not games.engine.is_over[game]:
                by_reason[failure.reason].append(game)
                if len(result.faults) < MAX_DETAILED_FAULTS:
                    result.faults.append(self._describe(games, game, failure))
        for reason, lost in by_reason.items():
            result.fault_counts[reason] = result.fault_counts.get(reason, 0) + len(lost)
            games.forfeit(np.array(lost), reason)

    def _describe(self, games: MatchGames, game: int, failure: BotFailure) -> Fault:
        engine, message = games.engine, str(failure)
        seat = int(engine.turn[game])
        # A failure that ends the whole match is not about this position.
        if failure is not self._verdict:
            summary, _, detail = message.partition("\n")
            hand = show_cards(CARDS[card] for card in engine.hands[game, seat] if card != NO_CARD)
            moves = map(move_from_code, filter(None, engine.moves[game].tolist()))
            legal = ", ".join(f"{pretty(move.card)} → {move.count}" for move in moves)
            position = f"Hand {hand} at count {engine.count[game]}. Legal: {legal}."
            message = f"{summary}\n{position}\n{detail}".strip()
        (turn,) = games.turn_numbers(np.array([game])).tolist()
        return Fault(games.first + game, seat, turn, failure.reason, message)
