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


class Deadline:
    """When the match's clock would run out, on `time.monotonic`. Shared by all its games."""

    at = math.inf


class Bot:
    """Extend this and write `act`. One instance plays one game, and is made with no arguments."""

    _arena_seed = 0
    _arena_deadline = Deadline()
    _arena_note = ""

    def act(self, view: View) -> Move:
        """Return one of `view.moves`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, view).")

    @classmethod
    def act_many(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Move]:
        """Override to answer many games in one call. If it raises, each is asked singly."""
        return [bot.act(view) for bot, view in zip(bots, views, strict=True)]

    def game_over(self, history: Sequence[Event]) -> None:
        """Override to receive the finished game's events, as this seat saw them."""

    @cached_property
    def rng(self) -> random.Random:
        """This game's own randomness, the same again when the game is replayed."""
        return random.Random(self._arena_seed)

    def time_left(self) -> float:
        """Seconds left on the match's clock, which all its games share. Infinite in a test."""
        return max(self._arena_deadline.at - time.monotonic(), 0.0)

    def note(self, text: object) -> None:
        """Attach text to the decision being made. Only the bot's owner and organisers see it.

        Another call adds a line. A decision's note is cut to 500 bytes.
        """
        earlier = self._arena_note
        vars(self)["_arena_note"] = cut_note(f"{earlier}\n{text}" if earlier else str(text))


B = TypeVar("B", bound=Bot)


def make_bot(cls: type[B], seed: int, deadline: Deadline = Bot._arena_deadline) -> B:
    """An instance whose `rng` and clock already work inside its own `__init__`."""
    bot = cls.__new__(cls)
    vars(bot).update(_arena_seed=seed, _arena_deadline=deadline)
    cls.__init__(bot)
    return bot


def take_note(bot: Bot) -> str:
    """What the bot has noted since this was last called."""
    note: str = vars(bot).pop("_arena_note", "")
    return note


def cut_note(text: str) -> str:
    """Lone surrogates are escaped too, since protobuf refuses them."""
    data = text[: MAX_NOTE_BYTES + 1].encode(errors="backslashreplace")
    if len(data) <= MAX_NOTE_BYTES:
        return data.decode()
    return data[: MAX_NOTE_BYTES - len("…".encode())].decode(errors="ignore") + "…"


def overrides(cls: type[Bot], method: str) -> bool:
    return any(method in vars(base) for base in cls.__mro__[: cls.__mro__.index(Bot)])
