"""Batches out and answers in. All that a bot ever learns of a game goes through `build_batch`."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena_sdk._engine import FAULT_REASONS
from arena_sdk._proto import bot_pb2 as pb
from referee.limits import Limits
from referee.match.table import SeatState
from referee.sandbox.base import BotFailure

MAX_BATCH = 1024
# Keeps a batch under the 4 MB that gRPC servers accept unless told otherwise.
_MAX_EVENTS = 200_000
_MAX_MESSAGE = 4000
_OWN_FAULTS = (pb.FAULT_REASON_ILLEGAL, pb.FAULT_REASON_MEMORY)


@dataclass(frozen=True)
class Answers:
    # One for each turn that was answered. The turns after those were deferred.
    choices: list[int]
    forgets: frozenset[int]
    faults: dict[int, BotFailure]

    def fault_at(self, turn: int, moves: int, may_forget: bool) -> BotFailure | None:
        """`moves` is how many were legal."""
        if turn in self.faults:
            return self.faults[turn]
        if self.choices[turn] >= moves:
            return BotFailure("illegal", f"The bot chose move {self.choices[turn]} of {moves}.")
        if turn in self.forgets and not may_forget:
            return BotFailure("illegal", "The bot left out a compulsory draw.")
        return None


def limits_to_wire(limits: Limits) -> pb.Limits:
    return pb.Limits(
        **{name: getattr(limits, name) for name in pb.Limits.DESCRIPTOR.fields_by_name}
    )


def build_batch(seat_states: list[SeatState]) -> pb.Request:
    """Marks the events as sent, and cuts `seat_states` short if not all of them fit."""
    new: list[SeatState] = []
    events: list[int] = []
    event_totals = []
    for seat_state in seat_states:
        if not seat_state.sent:
            new.append(seat_state)
        unsent = seat_state.engine.events[seat_state.sent :]
        seat_state.sent += len(unsent)
        event_totals.append(len(unsent))
        events += map(seat_state.as_seen, unsent)
        if len(events) > _MAX_EVENTS:
            del seat_states[len(event_totals) :]
    engines = [seat_state.engine for seat_state in seat_states]

    request = pb.Request()
    batch = request.batch
    batch.new_games.extend([seat_state.number for seat_state in new])
    batch.new_seats.extend([seat_state.seat for seat_state in new])
    batch.new_rng_seeds.extend([seat_state.rng_seed for seat_state in new])
    batch.games.extend([seat_state.number for seat_state in seat_states])
    batch.counts.extend([engine.count for engine in engines])
    batch.directions.extend([engine.direction for engine in engines])
    batch.stock_sizes.extend([len(engine.stock) for engine in engines])
    batch.lives = b"".join([engine.lives for engine in engines])
    batch.hand_sizes = b"".join([engine.hand_sizes for engine in engines])
    batch.hands = b"".join([seat_state.engine.hands[seat_state.seat] for seat_state in seat_states])
    batch.move_totals.extend([len(engine.moves) for engine in engines])
    batch.moves.extend([move for engine in engines for move in engine.moves])
    batch.event_totals.extend(event_totals)
    batch.events.extend(events)
    return request


def read_answers(answers: pb.Answers, asked: int) -> Answers:
    """Check that the answers fit the batch. A choice that names no move is for the caller."""
    answered = len(answers.choices)
    if not answered or answered + answers.deferred != asked:
        raise BotFailure("protocol", f"The bot gave {answered:,} choices for {asked:,} turns.")
    _check_turns(answers.forgets, answered)
    _check_turns([fault.turn for fault in answers.faults[: answered + 1]], answered)
    faults = {fault.turn: fault_from_wire(fault) for fault in answers.faults}
    return Answers(list(answers.choices), frozenset(answers.forgets), faults)


def _check_turns(turns: Sequence[int], answered: int) -> None:
    if len(turns) > answered or any(turn >= answered for turn in turns):
        raise BotFailure("protocol", "The bot named a turn that it did not answer.")


def fault_from_wire(fault: pb.Fault) -> BotFailure:
    reason = FAULT_REASONS[fault.reason - 1] if fault.reason in _OWN_FAULTS else "error"
    return BotFailure(reason, fault.message[:_MAX_MESSAGE].strip() or "The bot gave no reason.")
