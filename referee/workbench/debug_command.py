"""A `command` bot under `arena debug`. It is sent one turn at a time, over the protocol."""

from collections.abc import Callable
from contextlib import suppress

from arena_sdk import Move
from arena_sdk._engine import Engine, move_from_code
from referee.errors import Rejected
from referee.limits import Limits
from referee.match.connection import Connection
from referee.match.table import SeatState
from referee.match.wire import Answers, build_batch, read_answers
from referee.replay.replay import Replay
from referee.sandbox.base import BotFailure, PreparedBot
from referee.text import Notify
from referee.ticks import no_tick
from referee.workbench.debug import NoMove


class CommandBot:
    """`show` gets what it prints. `pause` is called just before the turn to break at is sent."""

    def __init__(
        self,
        prepared: PreparedBot,
        limits: Limits,
        replay: Replay,
        seat: int,
        show: Notify,
        pause: Callable[[str], None],
    ) -> None:
        self._prepared = prepared
        self._limits = limits
        self._replay = replay
        self._seat = seat
        self._show = show
        self._pause = pause
        self._connection: Connection | None = None
        # How many of the game's events this process of the bot has been told.
        self._sent = 0

    def decide(self, engine: Engine, is_break: bool) -> Move:
        connection = self._connection or self._start()
        if is_break:
            self._pause(connection.sandbox.whereabouts())
        try:
            answers = self._ask(connection, engine)
        except BotFailure as failure:
            raise NoMove(str(failure)) from None
        if fault := answers.fault_at(0, len(engine.moves), engine.rules.manual_draw):
            raise NoMove(str(fault))
        move = move_from_code(engine.moves[answers.choices[0]])
        return move.without_draw() if answers.forgets else move

    def finish(self, engine: Engine) -> None:
        with suppress(BotFailure):
            self._ask(self._connection or self._start(), engine)

    def close(self) -> None:
        if self._connection:
            self._show_output(self._connection)
            self._connection.sandbox.close()
        self._connection, self._sent = None, 0

    def _start(self) -> Connection:
        self._connection = connection = Connection(self._prepared.start(self._limits))
        try:
            connection.start(self._replay.rules, len(self._replay.seats), no_tick)
        except BotFailure as failure:
            raise Rejected(str(failure)) from None
        return connection

    def _ask(self, connection: Connection, engine: Engine) -> Answers:
        """After a failure the bot is started again, and sent the game from its first deal."""
        seed = self._replay.rng_seeds[self._seat]
        seat_state = SeatState(engine, self._replay.number, self._seat, seed, [], [])
        seat_state.sent, self._sent = self._sent, len(engine.events)
        request = build_batch([seat_state])
        request.batch.time_left = self._limits.clock_time
        try:
            answers = read_answers(connection.ask(request, no_tick)[0], 1)
        except BotFailure:
            self.close()
            raise
        self._show_output(connection)
        return answers

    def _show_output(self, connection: Connection) -> None:
        if printed := connection.sandbox.log.take_text():
            self._show(printed)
