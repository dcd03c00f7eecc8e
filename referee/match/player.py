"""One bot through one match: asking it, timing it, and restarting it after a failure."""

from contextlib import suppress

from arena_sdk._engine import CARDS, move_from_code, pretty
from referee.errors import PlatformError
from referee.match.clock import MatchClock
from referee.match.connection import Connection
from referee.match.fault_search import FaultSearch
from referee.match.spec import BotResult, Fault, MatchBot, MatchSpec
from referee.match.table import SeatState
from referee.match.warm import WarmSandboxes
from referee.match.wire import MAX_BATCH, Answers, build_batch, read_answers
from referee.replay.narrate import show_cards
from referee.sandbox.base import BotFailure
from referee.sandbox.relay import HeadAndTail
from referee.ticks import Tick

MAX_DETAILED_FAULTS = 20
_GROWTH = 8
# A warm sandbox that would begin a match with this share of the clock spent gives way to a new one.
_MAX_CARRIED_OVER = 0.1


class BotPlayer:
    def __init__(self, bot: MatchBot, spec: MatchSpec, warm: WarmSandboxes) -> None:
        self.queue: list[SeatState] = []
        self._bot = bot
        self._spec = spec
        self._warm = warm
        self._result = BotResult()
        self._clock = MatchClock(spec.limits)
        self._log = HeadAndTail(spec.limits.log_size)
        self._connection: Connection | None = None
        self._games_sent: set[SeatState] = set()
        self._batch_size = 1
        self._search = FaultSearch()
        # Set when the bot has lost all its remaining games.
        self._verdict: BotFailure | None = None

    def take_turns(self, tick: Tick) -> None:
        """Ask the bot about the next batch of its queue."""
        if connection := self._connect(tick):
            seat_states = self.queue[: 1 if self._search.asks_singly else self._batch_size]
            try:
                self._ask(connection, seat_states, tick)
            except BotFailure as failure:
                self._recover(connection, failure, seat_states)
        elif self._verdict:
            seat_states, self.queue[:] = self.queue[:], []
            for seat_state in seat_states:
                self._forfeit(seat_state, self._verdict)

    def pause(self) -> bool:
        """False if it has no live sandbox. One that has died is found out at the next batch."""
        with suppress(PlatformError):
            if self._connection:
                self._connection.sandbox.pause()
                return True
        return False

    def resume(self) -> None:
        if self._connection:
            self._connection.sandbox.resume()

    def finish(self) -> BotResult:
        """A sandbox is kept for another match only if this one went without any trouble."""
        result = self._result
        if self._connection and self._spec.measure_memory:
            result.peak_memory = self._connection.sandbox.peak_memory()
        troubled = self._search.crashes or result.fault_counts
        if self._connection and self._spec.keep_warm and not troubled:
            # So that its next match is not charged for this one.
            self._connection.meter.collect()
            self._warm.keep(self._bot, self._connection)
            self._connection = None
        result.log = self._log.take_text()
        result.decisions, result.seconds = self._clock.decisions, self._clock.waited
        return result

    def close(self) -> None:
        if self._connection:
            self._connection.sandbox.close()
            self._connection = None
        for seat_state in self._games_sent:
            seat_state.sent = 0
        self._games_sent.clear()

    def _connect(self, tick: Tick) -> Connection | None:
        while not self._connection and not self._verdict:
            self._connection = connection = self._warm.take(self._bot, self._spec)
            connection.sandbox.log = self._log
            try:
                connection.start(self._spec.rules, len(self._spec.lineup) + self._spec.humans, tick)
            except BotFailure as failure:
                connection.sandbox.check_platform()
                self.close()
                if not connection.is_reused:
                    self._verdict = failure
            else:
                self._result.started = True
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

    def _ask(self, connection: Connection, seat_states: list[SeatState], tick: Tick) -> None:
        request = build_batch(seat_states)
        if request.batch.new_games:
            self._games_sent.update(seat_states)
        has_moves = list(map(bool, request.batch.move_totals))
        request.batch.time_left = max(self._clock.left(sum(has_moves)), 0)
        message, seconds = connection.ask(request, tick)
        answers = read_answers(message, len(seat_states))

        del self.queue[: len(answers.choices)]
        self._apply(seat_states, answers)
        self._search = self._search.after_answer()
        if decisions := sum(has_moves[: len(answers.choices)]):
            # Aim at half of one decision's time, so that a stall is noticed quickly.
            fitting = decisions * self._spec.limits.decision_time / 2 / max(seconds, 1e-6)
            self._batch_size = max(min(int(fitting), _GROWTH * self._batch_size, MAX_BATCH), 1)
        self._clock.add(seconds, decisions, connection.meter)
        if verdict := self._clock.verdict():
            self._verdict = verdict
            self.close()

    def _apply(self, seat_states: list[SeatState], answers: Answers) -> None:
        unusual = answers.forgets | answers.faults.keys()
        for turn, (seat_state, choice) in enumerate(
            zip(seat_states, answers.choices, strict=False)
        ):
            engine = seat_state.engine
            if choice < len(engine.moves) and turn not in unusual:
                engine.play(engine.moves[choice])
                seat_state.pass_turn()
            elif engine.moves:
                self._apply_unusual(seat_state, answers, turn)

    def _apply_unusual(self, seat_state: SeatState, answers: Answers, turn: int) -> None:
        moves = seat_state.engine.moves
        if fault := answers.fault_at(turn, len(moves), self._spec.rules.manual_draw):
            self._forfeit(seat_state, fault)
        else:
            seat_state.engine.play(moves[answers.choices[turn]], draws=False)
            seat_state.pass_turn()

    def _recover(
        self, connection: Connection, failure: BotFailure, seat_states: list[SeatState]
    ) -> None:
        connection.sandbox.check_platform()
        self._clock.charge(connection.meter.collect())
        self.close()
        if self._search.asks_singly:
            self._forfeit(self.queue.pop(0), failure)
        else:
            self._log.write(f"\n[arena: {failure} Restarting it.]\n".encode(errors="replace"))
        self._search = self._search.after_failure(len(seat_states), connection.is_reused)
        self._batch_size = 1
        if (crashes := self._search.crashes) > self._spec.limits.crashes:
            count = f" That makes {crashes} crashes and stalls in this match."
            self._verdict = BotFailure(failure.reason, f"{failure}{count * (crashes > 1)}")
        else:
            self._verdict = self._clock.verdict()

    def _forfeit(self, seat_state: SeatState, failure: BotFailure) -> None:
        engine, result = seat_state.engine, self._result
        if not engine.moves:
            return
        result.fault_counts[failure.reason] = result.fault_counts.get(failure.reason, 0) + 1
        if len(result.faults) < MAX_DETAILED_FAULTS:
            summary, _, detail = str(failure).partition("\n")
            hand = show_cards(CARDS[card] for card in engine.hands[seat_state.seat])
            legal = (f"{pretty(m.card)} → {m.count}" for m in map(move_from_code, engine.moves))
            position = f"Hand {hand} at count {engine.count}. Legal: {', '.join(legal)}."
            # A failure that ends the whole match is not about this position.
            message = f"{summary}\n{position}\n{detail}".strip()
            message = str(failure) if failure is self._verdict else message
            turn = engine.plays + len(engine.forfeited) + 1
            result.faults.append(
                Fault(seat_state.number, seat_state.seat, turn, failure.reason, message)
            )
        engine.forfeit(failure.reason)
        seat_state.pass_turn()
