"""A bot in a sandbox under `arena debug`. It is sent one turn at a time, over the protocol."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from arena_sdk import Move
from arena_sdk._engine import AS_SEEN_BY, Engine, move_from_code
from arena_sdk._proto import bot_pb2 as pb
from referee.common.errors import Rejected
from referee.common.limits import Limits
from referee.common.text import Notify
from referee.play.match.wire import Answers, read_answers
from referee.play.replay.replay import Replay
from referee.play.sandbox.base import BotFailure, PreparedBot
from referee.play.workbench.blocking_connection import BlockingConnection
from referee.play.workbench.debug import NoMove


class CommandBot:
    """A bot that is debugged in a sandbox.

    `show` gets what it prints. `pause` is called just before the turn to break at is sent.
    """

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
        self._connection: BlockingConnection | None = None
        # How many of the game's events this process of the bot has been told.
        self._sent = 0
        self._note = ""

    def decide(self, engine: Engine, is_break: bool) -> Move:
        connection = self._connection or self._start()
        if is_break:
            self._pause(connection.sandbox.whereabouts())
        try:
            answers = self._ask(connection, engine)
        except BotFailure as failure:
            raise NoMove(str(failure)) from None
        self._note = answers.notes.get(0, "")
        if fault := answers.faults.get(0):
            raise NoMove(str(fault))
        move = move_from_code(engine.moves[answers.choices[0]])
        return move if answers.forgets is None else move.without_draw()

    def take_note(self) -> str:
        note, self._note = self._note, ""
        return note

    def finish(self, engine: Engine) -> None:
        with suppress(BotFailure):
            self._ask(self._connection or self._start(), engine)

    def close(self) -> None:
        if self._connection:
            self._show_output(self._connection)
            self._connection.close()
        self._connection, self._sent = None, 0

    def _start(self) -> BlockingConnection:
        self._connection = connection = BlockingConnection(self._prepared, self._limits)
        try:
            connection.start(self._replay.rules, len(self._replay.seats))
        except BotFailure as failure:
            raise Rejected(str(failure)) from None
        return connection

    def _ask(self, connection: BlockingConnection, engine: Engine) -> Answers:
        """After a failure the bot is started again, and sent the game from its first deal."""
        seed = self._replay.rng_seeds[self._seat]
        batch = single_turn(engine, self._replay.number, self._seat, seed, self._sent)
        batch.time_left, self._sent = self._limits.clock_time, len(engine.events)
        try:
            message = connection.ask(pb.Request(batch=batch))
            answers = read_answers(message, np.array(batch.move_totals), engine.rules.manual_draw)
        except BotFailure:
            self.close()
            raise
        self._show_output(connection)
        return answers

    def _show_output(self, connection: BlockingConnection) -> None:
        if printed := connection.sandbox.log.take_text():
            self._show(printed)


def single_turn(engine: Engine, number: int, seat: int, rng_seed: int, sent: int) -> pb.Batch:
    """Build the batch that a match would send a seat that was told the first `sent` events."""
    is_new = not sent
    return pb.Batch(
        new_games=[number] * is_new,
        new_seats=[seat] * is_new,
        new_rng_seeds=[rng_seed] * is_new,
        games=[number],
        counts=[engine.count],
        directions=[engine.direction],
        stock_sizes=[engine.stock_size],
        lives=engine.lives,
        hand_sizes=engine.hand_sizes,
        hands=engine.hand(seat),
        move_totals=[len(engine.moves)],
        moves=engine.moves,
        event_totals=[len(engine.events) - sent],
        events=map(AS_SEEN_BY[seat], engine.events[sent:]),
    )
