"""The class that a bot author extends."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Self, TypeVar

from arena_sdk._engine.cards import Move
from arena_sdk._engine.events import Event
from arena_sdk._engine.view import View

# In UTF-8. A full batch of such notes takes half of what a response may have.
MAX_NOTE_BYTES = 500


class Clock:
    """A bot's clock, which all its games share. These values are for a bot in a test."""

    # The `time.monotonic` time at which it runs out.
    deadline = math.inf
    # What the default limits give.
    time_for_move = 0.0181


class Bot:
    """The base class of a bot: write `act`. Each game gets an instance, made with no arguments."""

    _arena_seed = 0
    _arena_clock = Clock()
    _arena_note = ""

    def act(self, view: View) -> Move:
        """Choose the move to make at this turn. Return one of `view.moves`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, view).")

    @classmethod
    def act_many(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Move]:
        """Choose moves for many games at once. Optional. If it raises, each is asked singly."""
        return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

    def game_over(self, history: Sequence[Event]) -> None:
        """Receive the finished game's events, as this seat saw them. Override it to use them."""

    @cached_property
    def rng(self) -> random.Random:
        """This game's own random generator. A replay of the game gets the same numbers."""
        return random.Random(self._arena_seed)

    def time_left(self) -> float:
        """Seconds left on the bot's clock, which all its games share. Infinite in a test."""
        return max(self._arena_clock.deadline - time.monotonic(), 0.0)

    def time_for_move(self) -> float:
        """The CPU seconds that this decision may use, at a pace that can be kept up.

        It is a budget, and does not count down. In a test it is what the default limits give.
        """
        return self._arena_clock.time_for_move

    def note(self, text: object) -> None:
        """Attach text to the decision being made. Only the bot's owner and organisers see it.

        Another call adds a line. A decision's note is cut to 500 bytes.
        """
        earlier = self._arena_note
        vars(self)["_arena_note"] = cut_note(f"{earlier}\n{text}" if earlier else str(text))


B = TypeVar("B", bound=Bot)


def make_bot(cls: type[B], seed: int, clock: Clock = Bot._arena_clock) -> B:
    """Make an instance of a bot, whose `rng` and clock already work inside its `__init__`."""
    bot = cls.__new__(cls)
    vars(bot).update(_arena_seed=seed, _arena_clock=clock)
    cls.__init__(bot)
    return bot


def take_note(bot: Bot) -> str:
    """Remove and return what the bot has noted since this was last called."""
    note: str = vars(bot).pop("_arena_note", "")
    return note


def cut_note(text: str) -> str:
    """Cut a note to `MAX_NOTE_BYTES`, and escape lone surrogates, which protobuf refuses."""
    data = text[: MAX_NOTE_BYTES + 1].encode(errors="backslashreplace")
    if len(data) <= MAX_NOTE_BYTES:
        return data.decode()
    return data[: MAX_NOTE_BYTES - len("…".encode())].decode(errors="ignore") + "…"


def overrides(cls: type[Bot], method: str) -> bool:
    return any(method in vars(base) for base in cls.__mro__[: cls.__mro__.index(Bot)])
