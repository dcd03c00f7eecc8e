"""`arena debug`: give a bot the positions that a seat had in a stored game."""

import time
from collections.abc import Callable
from typing import Protocol

from pydantic import BaseModel

from arena_sdk import Move
from arena_sdk._engine import CARDS, FAULT_REASONS, Engine, codes, move_from_code
from referee.common.errors import InputError
from referee.common.text import name_key
from referee.play.bundle.examples import HOUSE_BOTS
from referee.play.replay.reenact import reenact
from referee.play.replay.replay import Replay


class NoMove(Exception):
    """A bot's failure to move at one decision. The message is for its author."""


class DebuggedBot(Protocol):
    def decide(self, engine: Engine, is_break: bool) -> Move:
        """Ask the bot for a legal move, and raise `NoMove` if it gives none."""

    def take_note(self) -> str:
        """Return what the bot noted at its last decision."""

    def finish(self, engine: Engine) -> None: ...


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
    note: str = ""
    # The note in the replay.
    note_then: str = ""


class DebugReport(BaseModel):
    game: str
    seat: int
    differences: int
    decisions: list[Decision]


def choose_seat(replay: Replay, name: str, seat: int | None) -> int:
    """Choose the seat whose turns the bot is to be given.

    By default it is the seat with the bot's name, or else the only one that is not a house bot's.
    """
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
        raise InputError(f"Say which seat {name} should take: {seats}.", field="seat")
    return found[0]


def debug(
    replay: Replay,
    seat: int,
    bot: DebuggedBot,
    break_at: int | None,
    watch: Callable[[Decision], None],
) -> DebugReport:
    """Ask a bot at each of a seat's turns. The game goes on as recorded, whatever it answers."""
    own = [turn for turn, (engine, _) in enumerate(reenact(replay), start=1) if engine.turn == seat]
    if break_at is not None and break_at not in own:
        listed = ", ".join(map(str, own[:60])) or "none"
        raise InputError(f"Turn {break_at} is not one of seat {seat}'s, which are: {listed}.")
    decisions = []
    for turn, (engine, action) in enumerate(reenact(replay), start=1):
        if engine.turn == seat:
            hand = [str(CARDS[card]) for card in engine.hand(seat)]
            then = _recorded(replay, engine, action)
            noted = replay.notes.get(turn, "")
            decisions.append(
                Decision(turn=turn, hand=hand, count=engine.count, then=then, note_then=noted)
            )
            _ask(bot, engine, decisions[-1], turn == break_at)
            watch(decisions[-1])
    bot.finish(engine)
    differences = sum(decision.differs for decision in decisions)
    return DebugReport(game=replay.id, seat=seat, differences=differences, decisions=decisions)


def _recorded(replay: Replay, engine: Engine, action: int) -> str:
    kind, seat, _, value = codes.unpack(action)
    if kind == codes.FORFEIT:
        return f"forfeit: {FAULT_REASONS[value - 1]}"
    move, after = move_from_code(codes.move_of(action)), len(engine.events) + 1
    forgot = list(replay.events[after : after + 1]) == [codes.pack(codes.FORGET, seat)]
    return str(move.without_draw() if forgot else move)


def _ask(bot: DebuggedBot, engine: Engine, decision: Decision, is_break: bool) -> None:
    started = time.perf_counter()
    try:
        decision.now = str(bot.decide(engine, is_break))
    except NoMove as error:
        decision.error = str(error)
    decision.seconds = round(time.perf_counter() - started, 6)
    decision.note = bot.take_note()
    failed_again = decision.error is not None and decision.then.startswith("forfeit")
    decision.differs = decision.now != decision.then and not failed_again
