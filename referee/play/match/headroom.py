"""How many games in flight a bot has the memory for, judged by how it has grown so far."""

from dataclasses import dataclass
from typing import Self

from referee.common.limits import MB

# However slow or large a bot is, it may have this many games in flight.
MIN_GAMES = 12
# A bot gets no more games once it holds this share of its memory. Its files need the rest.
_USABLE_MEMORY = 0.7
# Linux updates a container's count of memory in steps, so it may be short by this much.
_MEMORY_ERROR = 2 * MB


@dataclass(frozen=True)
class Headroom:
    games: float = MIN_GAMES
    # The most that the bot had had in flight, when its memory was measured.
    measured_with: int = 0

    @classmethod
    def measured(cls, most_games: int, *, at_start: int, now: int, limit: int) -> Self:
        """Judge by the bytes that a bot held at its start, and holds after `most_games` at once.

        It may keep much for each game, so it gets only as many more as half of the rest would hold.
        """
        spare = max(_USABLE_MEMORY * limit - now, 0)
        grown = max(now - at_start, 0) + _MEMORY_ERROR
        return cls(most_games * (1 + spare / 2 / grown), most_games)

    @property
    def is_rough(self) -> bool:
        """Whether it was measured with too few games to tell."""
        return self.measured_with < MIN_GAMES // 2
