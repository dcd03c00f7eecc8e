"""The bot's side of one match: batches in, `act` called, answers out."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from arena_sdk._bot import Bot, Deadline, make_bot, overrides
from arena_sdk._engine.cards import Move, move_from_code
from arena_sdk._engine.view import SeatHistory, View
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.errors import describe_error
from arena_sdk._runtime.wire import rules_from_wire

# After this share of one decision's time, the rest of a batch is left for the next. The referee
# can then tell a stalled decision from a long run of honest ones.
_SLICE = 1 / 8
# Tracebacks beyond these would only make the answer too big.
_DETAILED_FAULTS = 20


@dataclass(slots=True)
class _Seat:
    history: SeatHistory
    seed: int
    bot: Bot | None = None


class MatchSession:
    def __init__(self, cls: type[Bot], start: pb.Start) -> None:
        self._cls = cls
        self._rules = rules_from_wire(start.rules)
        self._table_size = start.seats
        self._slice = start.limits.decision_time * _SLICE
        self._has_act_many = overrides(cls, "act_many")
        self._has_act = overrides(cls, "act")
        self._has_game_over = overrides(cls, "game_over")
        self._deadline = Deadline()
        self._seats: dict[int, _Seat] = {}
        self._errors_shown = 0

    def answer(self, batch: pb.Batch) -> pb.Answers:
        now = time.monotonic
        self._deadline.at = now() + batch.time_left
        games = list(batch.games)
        seats, views = self._read(batch, games)
        offered = self._ask_in_bulk(seats, views) if self._has_act_many else {}
        stop_at = now() + self._slice

        answers = pb.Answers()
        choices: list[int] = []
        for turn, (seat, view) in enumerate(zip(seats, views, strict=True)):
            choice = 0
            if not view._moves:
                self._finish(self._seats.pop(games[turn]))
            else:
                try:
                    move = offered[turn] if offered else self._ask(seat, view)
                    choice = _choice(move, view, turn, answers)
                except BaseException as error:
                    doing = "act()" if seat.bot is not None else f"{self._cls.__name__}()"
                    _report(answers, turn, fault_reason(error), describe_error(doing, error))
            choices.append(choice)
            if not offered and now() > stop_at:
                break
        answers.choices.extend(choices)
        answers.deferred = len(views) - len(choices)
        return answers

    def _read(self, batch: pb.Batch, games: list[int]) -> tuple[list[_Seat], list[View]]:
        for game, number, seed in zip(
            batch.new_games, batch.new_seats, batch.new_rng_seeds, strict=True
        ):
            self._seats[game] = _Seat(SeatHistory(self._rules, number), seed)

        seats = [self._seats[game] for game in games]
        views = []
        moves, events = tuple(map(move_from_code, batch.moves)), list(batch.events)
        hands, lives, all_sizes = batch.hands, batch.lives, batch.hand_sizes
        table = hand = move = event = 0
        for seat, count, direction, stock_size, move_total, event_total in zip(
            seats,
            batch.counts,
            batch.directions,
            batch.stock_sizes,
            batch.move_totals,
            batch.event_totals,
            strict=True,
        ):
            history = seat.history
            history.events += events[event : (event := event + event_total)]
            sizes = all_sizes[table : (table_end := table + self._table_size)]
            views.append(
                View(
                    history,
                    hands[hand : (hand := hand + sizes[history.seat])],
                    count,
                    moves[move : (move := move + move_total)],
                    lives[table : (table := table_end)],
                    sizes,
                    direction,
                    stock_size,
                )
            )
        return seats, views

    def _instance(self, seat: _Seat) -> Bot:
        if seat.bot is None:
            seat.bot = make_bot(self._cls, seat.seed, self._deadline)
        return seat.bot

    def _ask(self, seat: _Seat, view: View) -> Move:
        bot = seat.bot if seat.bot is not None else self._instance(seat)
        return bot.act(view) if self._has_act else self._cls.act_many([bot], [view])[0]

    def _ask_in_bulk(self, seats: list[_Seat], views: list[View]) -> dict[int, Move]:
        turns = [turn for turn, view in enumerate(views) if view._moves]
        if not turns:
            return {}
        try:
            bots = [self._instance(seats[turn]) for turn in turns]
            moves: Sequence[Move] = list(self._cls.act_many(bots, [views[t] for t in turns]))
            if len(moves) != len(turns):
                raise ValueError(f"{len(moves)} moves were returned for {len(turns)} views")
        except BaseException as error:
            self._show("act_many()", error)
            return {}
        return dict(zip(turns, moves, strict=True))

    def _finish(self, seat: _Seat) -> None:
        if self._has_game_over:
            history = seat.history
            try:
                self._instance(seat).game_over(history.history(len(history.events)))
            except BaseException as error:
                self._show("game_over()", error)

    def _show(self, doing: str, error: BaseException) -> None:
        """Log an error that costs no game."""
        self._errors_shown += 1
        if self._errors_shown <= _DETAILED_FAULTS:
            print(describe_error(doing, error), file=sys.stderr)


def _choice(move: object, view: View, turn: int, answers: pb.Answers) -> int:
    """The index of the bot's move. A forgotten draw, or a fault, is added to `answers`."""
    index = 0
    for legal in view._moves:
        if legal is move:
            return index
        index += 1  # noqa: SIM113 - quicker than enumerate, on the hottest line of the SDK
    if isinstance(move, Move) and (drawing := Move(move.card, move.count)) in view._moves:
        if not move.draws:
            answers.forgets.append(turn)
        return view._moves.index(drawing)
    shown = str(move) if isinstance(move, Move) else repr(move)
    message = f"act() returned {shown[:200]}.\nReturn one of view.moves."
    _report(answers, turn, pb.FAULT_REASON_ILLEGAL, message)
    return 0


def fault_reason(error: BaseException | None) -> pb.FaultReason:
    return pb.FAULT_REASON_MEMORY if isinstance(error, MemoryError) else pb.FAULT_REASON_ERROR


def sendable(message: str) -> str:
    """Protobuf refuses lone surrogates, which an exception's text may hold."""
    return message.encode(errors="backslashreplace").decode()


def _report(answers: pb.Answers, turn: int, reason: pb.FaultReason, message: str) -> None:
    if len(answers.faults) >= _DETAILED_FAULTS:
        message = message.partition("\n")[0][:100]
    answers.faults.add(turn=turn, reason=reason, message=sendable(message))
