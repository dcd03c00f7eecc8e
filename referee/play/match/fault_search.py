"""Finding the game in which a bot crashed or stalled, as a pure state machine.

A failed batch does not say which of its games was at fault. So the bot is restarted and asked about
those games one at a time, and only a game in which it fails again is forfeited. That takes one more
restart, where halving the batch would take five, and a restart costs as much as 500 calls.

    state       after an answer              after a failure
    BATCHING    BATCHING                     ISOLATING
    ISOLATING   BATCHING, after the batch    CAUTIOUS, and the game is forfeited
    CAUTIOUS    BATCHING, after 1,024 turns  CAUTIOUS, and the game is forfeited
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

CAUTIOUS_TURNS = 1024


class State(Enum):
    # Many turns go in each request.
    BATCHING = auto()
    # The turns of a failed batch are asked again, one at a time.
    ISOLATING = auto()
    # A game was found at fault. More failures are likely, so turns are still asked one at a time.
    CAUTIOUS = auto()


@dataclass(frozen=True)
class FaultSearch:
    state: State = State.BATCHING
    # How many more turns to ask one at a time.
    turns_left: int = 0

    @property
    def asks_singly(self) -> bool:
        """Whether turns are asked one at a time, so that a failure shows which game to forfeit."""
        return self.state is not State.BATCHING

    def after_answer(self) -> Self:
        if self.turns_left > 1:
            return replace(self, turns_left=self.turns_left - 1)
        return type(self)()

    def after_failure(self, turns_asked: int) -> Self:
        """Return the state that follows a crash or a stall."""
        if self.state is State.BATCHING:
            return type(self)(State.ISOLATING, turns_asked)
        return type(self)(State.CAUTIOUS, CAUTIOUS_TURNS)
