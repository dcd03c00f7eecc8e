"""Batches out and answers in. All that a bot learns of its games is in `Turns`."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena_sdk._bot import cut_note
from arena_sdk._engine import FAULT_REASONS
from arena_sdk._engine.arrays import Bools, Ints
from arena_sdk._proto import bot_pb2 as pb
from referee.common.limits import Limits
from referee.play.match.games import Turns
from referee.play.sandbox.base import BotFailure

MAX_BATCH = 1024
_MAX_MESSAGE = 4000
_KEY_MASK = 2**31 - 1
_OWN_FAULTS = (pb.FAULT_REASON_ILLEGAL, pb.FAULT_REASON_MEMORY)


@dataclass(frozen=True)
class Answers:
    # One for each turn that was answered. The turns after those were deferred.
    choices: Ints
    # None if no draw was forgotten.
    forgets: Bools | None
    # By turn, in order: those that the bot reported, and its illegal answers.
    faults: dict[int, BotFailure]
    # These two go by turn.
    notes: dict[int, str]
    printed: dict[int, str]
    timing: pb.Timing | None


class GameKeys:
    """A secret shuffle of the numbers below 2^31, so that no two bots know a game by one key."""

    def __init__(self) -> None:
        self._first, self._second, self._offset = (secrets.randbits(31) | 1 for _ in range(3))

    def of(self, serials: Ints) -> Ints:
        # Each step can be undone, so no two games get the same key.
        keys = (serials * self._first + self._offset) & _KEY_MASK
        return ((keys ^ keys >> 15) * self._second) & _KEY_MASK


def limits_to_wire(limits: Limits) -> pb.Limits:
    return pb.Limits(
        **{name: getattr(limits, name) for name in pb.Limits.DESCRIPTOR.fields_by_name}
    )


def build_batch(turns: Turns, keys: Ints) -> pb.Request:
    """Put turns into a request. `keys` are the numbers by which the bot knows their games."""
    request = pb.Request()
    batch = request.batch
    if turns.is_new.any():
        batch.new_games.extend(keys[turns.is_new].tolist())
        batch.new_seats.extend(turns.seats[turns.is_new].tolist())
        batch.new_rng_seeds.extend(turns.rng_seeds[turns.is_new].tolist())
    batch.games.extend(keys.tolist())
    batch.counts.extend(turns.counts.tolist())
    batch.directions.extend(turns.directions.tolist())
    batch.stock_sizes.extend(turns.stock_sizes.tolist())
    batch.lives = turns.lives.astype(np.uint8).tobytes()
    batch.hand_sizes = turns.hand_sizes.astype(np.uint8).tobytes()
    batch.hands = turns.hands.astype(np.uint8).tobytes()
    batch.move_totals.extend(turns.move_totals.tolist())
    batch.moves.extend(turns.moves.tolist())
    batch.event_totals.extend(turns.event_totals.tolist())
    batch.events.extend(turns.events.tolist())
    return request


def read_answers(answers: pb.Answers, move_totals: Ints, may_forget: bool) -> Answers:
    """Check and decode the answers to a batch, given its `move_totals`.

    Whatever the bot says of a turn with no moves is ignored.
    """
    answered, asked = len(answers.choices), len(move_totals)
    if not answered or answered + answers.deferred != asked:
        raise BotFailure("protocol", f"The bot gave {answered:,} choices for {asked:,} turns.")
    choices, totals = np.array(answers.choices, np.int64), move_totals[:answered]
    faults: dict[int, BotFailure] = {}
    forgets = None
    if answers.forgets:
        _check_turns(answers.forgets, answered)
        forgets = np.isin(np.arange(answered), answers.forgets)
        if not may_forget:
            no_draw = BotFailure("illegal", "The bot left out a compulsory draw.")
            faults = dict.fromkeys(answers.forgets, no_draw)
    for turn in np.flatnonzero((choices >= totals) & (totals > 0)).tolist():
        faults[turn] = BotFailure(
            "illegal", f"The bot chose move {choices[turn]} of {totals[turn]}."
        )
    if answers.faults:
        _check_turns([fault.turn for fault in answers.faults[: answered + 1]], answered)
        faults |= {fault.turn: _fault_from_wire(fault) for fault in answers.faults}
    faults = {turn: faults[turn] for turn in sorted(faults) if totals[turn]}
    notes, printed = _by_turn(answers.notes, totals), _by_turn(answers.printed, totals)
    return Answers(choices, forgets, faults, notes, printed, _timing(answers, totals))


def _by_turn(sent: Sequence[pb.Note], move_totals: Ints) -> dict[int, str]:
    if not sent:
        return {}
    notes, has_moves = sent[: len(move_totals) + 1], move_totals.tolist()
    _check_turns([note.turn for note in notes], len(move_totals))
    return {note.turn: cut_note(note.text) for note in notes if note.text and has_moves[note.turn]}


def _timing(answers: pb.Answers, move_totals: Ints) -> pb.Timing | None:
    """It is only shown, so one that makes no sense is left out."""
    if not answers.HasField("timing"):
        return None
    timing, turn = answers.timing, answers.timing.slowest_turn
    is_decision = turn < len(move_totals) and move_totals[turn] > 0
    return timing if is_decision and 0 <= timing.slowest_time <= timing.total_time < 1e9 else None


def _check_turns(turns: Sequence[int], answered: int) -> None:
    if len(turns) > answered or any(turn >= answered for turn in turns):
        raise BotFailure("protocol", "The bot named a turn that it did not answer.")


def inability_from_wire(unable: pb.Fault) -> BotFailure:
    """Read why a bot cannot go on. The adapter for lines may say that it broke the protocol."""
    return _fault_from_wire(unable, (*_OWN_FAULTS, pb.FAULT_REASON_PROTOCOL))


def _fault_from_wire(fault: pb.Fault, allowed: Sequence[int] = _OWN_FAULTS) -> BotFailure:
    reason = FAULT_REASONS[fault.reason - 1] if fault.reason in allowed else "error"
    return BotFailure(reason, fault.message[:_MAX_MESSAGE].strip() or "The bot gave no reason.")
