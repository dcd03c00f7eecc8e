"""The bot's side of the protocol: batches in, `act` called, answers out."""

from __future__ import annotations

import math
import sys
import time
from array import array
from collections.abc import Sequence
from itertools import accumulate, repeat

from arena_sdk._bot import Bot, Clock, make_bot, overrides, take_note
from arena_sdk._engine.cards import Move, move_from_code
from arena_sdk._engine.view import SeatHistory, Tables, View
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.errors import describe_error
from arena_sdk._runtime.pace import BATCH_SLICE, PRINTING_TURNS, time_for_move
from arena_sdk._runtime.printed import PRINTED, take_printed
from arena_sdk._runtime.stopwatch import Stopwatch
from arena_sdk._runtime.wire import rules_from_wire

# Tracebacks beyond these would only make the answer too big.
_DETAILED_FAULTS = 20


class Session:
    def __init__(self, cls: type[Bot], start: pb.Start) -> None:
        self._cls = cls
        self._rules = rules_from_wire(start.rules)
        self._seats = start.seats
        self._slice = start.limits.decision_time * BATCH_SLICE
        self._wants_timing = start.wants_timing
        self._has_act_many = overrides(cls, "act_many")
        self._has_act = overrides(cls, "act")
        self._has_game_over = overrides(cls, "game_over")
        self._limits = start.limits
        self._clock = Clock()
        # By game. A game's bot is made when it is first needed.
        self._histories: dict[int, SeatHistory] = {}
        self._seeds: dict[int, int] = {}
        self._bots: dict[int, Bot] = {}
        self._errors_shown = 0

    def answer(self, batch: pb.Batch) -> pb.Answers:
        """Ask the bot for its moves in a batch of games, and return them with any faults.

        This loop and that of `_read` run for every decision, so they make few calls.
        """
        now, bots = time.monotonic, self._bots
        self._set_clock(batch)
        # A slice is the quickest way from a repeated field to a list.
        games = batch.games[:]
        views = self._read(batch, games)
        watch = Stopwatch() if self._wants_timing else None
        offered = self._ask_in_bulk(games, views, watch) if self._has_act_many else {}
        stop_at = math.inf if offered else now() + self._slice
        asks_act = self._has_act and not offered

        answers = pb.Answers()
        choices: list[int] = []
        # What was printed at import, between batches or in `act_many` belongs to no one turn.
        PRINTED.clear()
        for game, view in zip(games, views, strict=True):
            if not (moves := view._moves):
                self._finish(game)
                choices.append(0)
            else:
                try:
                    if asks_act:
                        move = (bots[game] if game in bots else self._instance(game)).act(view)
                    else:
                        move = offered[game] if offered else self._ask_for_one(game, view)
                    index = 0
                    for legal in moves:
                        if legal is move:
                            break
                        index += 1
                    else:
                        index = _unusual_choice(move, view, len(choices), answers)
                except BaseException as error:
                    doing, index = "act()" if game in bots else f"{self._cls.__name__}()", 0
                    message = describe_error(doing, error)
                    _report(answers, len(choices), fault_reason(error), message)
                choices.append(index)
            if watch:
                watch.lap(len(choices) - 1, bool(moves))
            if PRINTED:
                answers.printed.add(turn=len(choices) - 1, text=take_printed())
                if len(answers.printed) == PRINTING_TURNS:
                    break
            if now() > stop_at:
                break
        answers.choices.extend(choices)
        answers.deferred = len(views) - len(choices)
        self._add_notes(answers, games[: len(choices)])
        if watch:
            answers.timing.CopyFrom(watch.timing())
        return answers

    def _set_clock(self, batch: pb.Batch) -> None:
        decisions = len(batch.games) - batch.move_totals[:].count(0)
        # Turns that are left for a later batch earn nothing yet, and `act` may leave all but one.
        unearned = 0 if self._has_act_many else max(decisions - 1, 0) * self._limits.clock_increment
        self._clock.deadline = time.monotonic() + batch.time_left - unearned
        self._clock.time_for_move = time_for_move(self._limits, batch.time_left, decisions)

    def _add_notes(self, answers: pb.Answers, games: list[int]) -> None:
        for turn, bot in enumerate(map(self._bots.get, games)):
            if bot is not None and bot._arena_note:
                answers.notes.add(turn=turn, text=take_note(bot))

    def _read(self, batch: pb.Batch, games: list[int]) -> list[View]:
        for game, seat, seed in zip(
            batch.new_games, batch.new_seats, batch.new_rng_seeds, strict=True
        ):
            self._histories[game] = history = SeatHistory(self._rules, seat)
            # Thousands of games may be open, and a list of ints would be five times the size.
            history.events, self._seeds[game] = array("q"), seed
            self._bots.pop(game, None)

        histories, seats = list(map(self._histories.__getitem__, games)), self._seats
        sizes, starts = batch.hand_sizes, range(0, len(games) * seats, seats)
        held = [
            sizes[start + history.seat] for start, history in zip(starts, histories, strict=True)
        ]
        tables = Tables(
            seats,
            batch.lives,
            sizes,
            batch.hands,
            batch.directions[:],
            batch.stock_sizes[:],
            list(accumulate(held, initial=0)),
        )
        moves, events = tuple(map(move_from_code, batch.moves[:])), array("q", batch.events[:])
        # Setting their slots here takes a third of the time that their constructor would.
        views = list(map(View.__new__, repeat(View, len(games))))
        move = event = 0
        for view, turn, history, count, move_end, event_end in zip(
            views,
            range(len(games)),
            histories,
            batch.counts[:],
            accumulate(batch.move_totals[:]),
            accumulate(batch.event_totals[:]),
            strict=True,
        ):
            history.events += events[event:event_end]
            view._history, view._seen, view._tables = history, len(history.events), tables
            view._turn, view._count, view._moves = turn, count, moves[move:move_end]
            move, event = move_end, event_end
        return views

    def _instance(self, game: int) -> Bot:
        if game not in self._bots:
            self._bots[game] = make_bot(self._cls, self._seeds[game], self._clock)
        return self._bots[game]

    def _ask_for_one(self, game: int, view: View) -> Move:
        return self._cls.act_many([self._instance(game)], [view])[0]

    def _ask_in_bulk(
        self, games: list[int], views: list[View], watch: Stopwatch | None
    ) -> dict[int, Move]:
        """By game. Empty if `act_many` fails."""
        asked = {game: view for game, view in zip(games, views, strict=True) if view._moves}
        if not asked:
            return {}
        try:
            bots = list(map(self._instance, asked))
            moves: Sequence[Move] = list(self._cls.act_many(bots, list(asked.values())))
            if len(moves) != len(asked):
                raise ValueError(f"{len(moves)} moves were returned for {len(asked)} views")
        except BaseException as error:
            self._show("act_many()", error)
            for game in asked.keys() & self._bots.keys():
                take_note(self._bots[game])
            return {}
        finally:
            if watch:
                watch.lap_in_bulk(len(asked))
        return dict(zip(asked, moves, strict=True))

    def _finish(self, game: int) -> None:
        history = self._histories.pop(game)
        if self._has_game_over:
            try:
                self._instance(game).game_over(history.history(len(history.events)))
            except BaseException as error:
                self._show("game_over()", error)
        del self._seeds[game]
        self._bots.pop(game, None)

    def _show(self, doing: str, error: BaseException) -> None:
        """Log an error that costs no game."""
        self._errors_shown += 1
        if self._errors_shown <= _DETAILED_FAULTS:
            print(describe_error(doing, error), file=sys.stderr)


def _unusual_choice(move: object, view: View, turn: int, answers: pb.Answers) -> int:
    """The index of a move that is not itself in `view.moves`, but may equal one of them.

    A forgotten draw, or a fault, is added to `answers`.
    """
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
    """Escape lone surrogates, which an exception's text may hold and protobuf refuses."""
    return message.encode(errors="backslashreplace").decode()


def _report(answers: pb.Answers, turn: int, reason: pb.FaultReason, message: str) -> None:
    if len(answers.faults) >= _DETAILED_FAULTS:
        message = message.partition("\n")[0][:100]
    answers.faults.add(turn=turn, reason=reason, message=sendable(message))
