"""What one bot notes, or prints, at its decisions in one match."""

from collections.abc import Iterable
from typing import TypeAlias

# By game number, and then by turn.
Notes: TypeAlias = dict[int, dict[int, str]]

_MAX_SIZE = 20_000_000
# What a note takes in memory, beside its text.
_OVERHEAD = 100


def of_game(of_bots: Iterable[Notes], game: int) -> dict[int, str]:
    """Merge what several bots noted in one game, by turn."""
    return {turn: text for own in of_bots for turn, text in own.get(game, {}).items()}


class NoteCollector:
    """A bot's notes in a match. When full, it drops the last games whole, so none is cut short."""

    def __init__(self, end: int, max_size: int = _MAX_SIZE) -> None:
        """`end` is the number after the match's last game."""
        self.notes: Notes = {}
        self._end = end
        self._room = max_size

    def add(self, game: int, turn: int, text: str) -> None:
        if game < self._end:
            self.notes.setdefault(game, {})[turn] = text
            self._room -= len(text) + _OVERHEAD
        while self._room < 0:
            self._end -= 1
            dropped = self.notes.pop(self._end, {})
            self._room += sum(len(text) + _OVERHEAD for text in dropped.values())
