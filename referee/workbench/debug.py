"""`arena debug`: give a bot the views that a seat had in a stored game, in this process."""

import bdb
import os
import pdb
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel

from arena_sdk import Bot, Move, View
from arena_sdk._bot import make_bot, overrides
from arena_sdk._engine import FAULT_REASONS, codes, move_from_code, wrap_engine
from arena_sdk._runtime.loader import LoadError, describe_error, load_bot
from referee import cache
from referee.bundle.examples import HOUSE_BOTS
from referee.errors import InputError, Rejected
from referee.limits import MAX_LIMITS
from referee.replay.reenact import reenact
from referee.replay.replay import Replay
from referee.sandbox.process import ProcessProvider
from referee.text import Notify, name_key
from referee.workbench.participants import Participant


class Decision(BaseModel):
    turn: int
    hand: list[str]
    count: int
    # The move in the replay, or "forfeit: REASON".
    then: str
    now: str | None = None
    error: str | None = None
    differs: bool = False
    seconds: float = 0.0


class DebugReport(BaseModel):
    game: str
    seat: int
    differences: int
    decisions: list[Decision]


def choose_seat(replay: Replay, name: str, seat: int | None) -> int:
    """By default the seat with the bot's name, or else the only one that is not a house bot's."""
    if seat is not None:
        replay.check_seat(seat)
        return seat
    wanted = name_key(name.partition("@")[0])
    names = [name_key(other.partition("@")[0]) for other in replay.seats]
    found = [n for n, other in enumerate(names) if other == wanted]
    found = found or [
        n for n, other in enumerate(names) if other.partition("#")[0] not in HOUSE_BOTS
    ]
    if len(found) != 1:
        seats = ", ".join(f"{number} ({other})" for number, other in enumerate(replay.seats))
        raise InputError(f"Say which seat {name} should take, with --seat: {seats}.")
    return found[0]


@contextmanager
def loaded_here(participant: Participant, notify: Notify) -> Iterator[type[Bot]]:
    """This changes the working directory and `sys.path`, as the sandbox would have them."""
    if not participant.bundle or participant.bundle.manifest.command:
        raise InputError("debug needs a Python bot that uses the SDK.")
    prepared = ProcessProvider(notify).prepare(participant.bundle, MAX_LIMITS, participant.pins)
    with prepared.hold():
        cache.keep_to_budget()
        if prepared.packages:
            sys.path[:0] = map(str, prepared.packages.folders)
        os.chdir(prepared.folder)
        sys.dont_write_bytecode = True
        try:
            cls = load_bot(prepared.entry)
        except LoadError as error:
            raise Rejected(str(error)) from None
        yield cls


def debug(
    replay: Replay,
    seat: int,
    cls: type[Bot],
    break_at: int | None,
    watch: Callable[[Decision], None],
) -> DebugReport:
    """The game goes on as it was recorded, whatever the bot now answers."""
    turns = list(_turns(replay, seat))
    if break_at is not None and break_at not in [decision.turn for decision, _ in turns]:
        own = ", ".join(str(decision.turn) for decision, _ in turns[:60]) or "none"
        raise InputError(f"Turn {break_at} is not one of seat {seat}'s, which are: {own}.")
    try:
        bot = make_bot(cls, replay.rng_seeds[seat])
    except (Exception, SystemExit) as error:
        raise Rejected(describe_error(f"{cls.__name__}()", error)) from None
    for decision, view in turns:
        _ask(bot, view, decision, decision.turn == break_at)
        watch(decision)
    try:
        bot.game_over(tuple(replay.history(seat)))
    except (Exception, SystemExit) as error:
        print(describe_error("game_over()", error), file=sys.stderr)
    decisions = [decision for decision, _ in turns]
    differences = sum(decision.differs for decision in decisions)
    return DebugReport(game=replay.id, seat=seat, differences=differences, decisions=decisions)


def _turns(replay: Replay, seat: int) -> Iterator[tuple[Decision, View]]:
    game = None
    for turn, (engine, action) in enumerate(reenact(replay), start=1):
        game = game or wrap_engine(engine)
        if engine.turn != seat:
            continue
        kind, _, _, value = codes.unpack(action)
        if kind == codes.FORFEIT:
            then = f"forfeit: {FAULT_REASONS[value - 1]}"
        else:
            move, after = move_from_code(codes.move_of(action)), len(engine.events) + 1
            forgot = list(replay.events[after : after + 1]) == [codes.pack(codes.FORGET, seat)]
            then = str(move.without_draw() if forgot else move)
        view = game.view(seat)
        yield Decision(turn=turn, hand=list(map(str, view.hand)), count=view.count, then=then), view


def _ask(bot: Bot, view: View, decision: Decision, in_debugger: bool) -> None:
    cls = type(bot)
    call: Callable[..., Any] = pdb.runcall if in_debugger else lambda f, *args: f(*args)
    started = time.perf_counter()
    try:
        if overrides(cls, "act"):
            move = call(bot.act, view)
        else:
            move = next(iter(call(cls.act_many, [bot], [view])))
        if in_debugger and move is None:
            raise bdb.BdbQuit
    except bdb.BdbQuit:
        raise KeyboardInterrupt from None
    except (Exception, SystemExit) as error:
        decision.error = describe_error("act()", error)
    else:
        is_allowed = isinstance(move, Move) and (move.draws or view.rules.manual_draw)
        if is_allowed and Move(move.card, move.count) in view.moves:
            decision.now = str(move)
        else:
            decision.error = f"act() returned {move!r:.200}, which is not one of view.moves."
    decision.seconds = round(time.perf_counter() - started, 6)
    failed_again = decision.error is not None and decision.then.startswith("forfeit")
    decision.differs = decision.now != decision.then and not failed_again
