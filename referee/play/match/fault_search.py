"""Finding the game in which a bot crashed or stalled, as a pure state machine.

A failed batch does not say which of its games was at fault. So the bot is restarted and asked about
those games one at a time, and only a game in which it fails again is forfeited.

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
    # The crashes and stalls that count towards the match's limit.
    crashes: int = 0
    # Whether the failure that is being isolated is already among `crashes`.
    is_counted: bool = False

    @property
    def asks_singly(self) -> bool:
        """Whether turns are asked one at a time, so that a failure shows which game to forfeit."""
        return self.state is not State.BATCHING

    def after_answer(self) -> Self:
        if self.turns_left > 1:
            return replace(self, turns_left=self.turns_left - 1)
        return type(self)(crashes=self.crashes)

    def after_failure(self, turns_asked: int, sandbox_was_reused: bool) -> Self:
        """Return the state that follows a crash or a stall.

        An earlier match may have damaged a reused sandbox, so there only a repeat counts.
        """
        if self.state is State.BATCHING:
            counts = not sandbox_was_reused
            return type(self)(State.ISOLATING, turns_asked, self.crashes + counts, counts)
        crashes = self.crashes if self.is_counted else self.crashes + 1
        return type(self)(State.CAUTIOUS, CAUTIOUS_TURNS, crashes)
