"""Cards, moves and events as plain integers, laid out as bot.proto describes.

The engine, the wire and stored replays all use these, so the numbers can never change.
"""

from collections.abc import Callable, Iterable
from typing import Final, TypeVar

ROUND: Final = 1
DEAL: Final = 2
PLAY: Final = 3
SHUFFLE: Final = 4
DRAW: Final = 5
FORGET: Final = 6
BUST: Final = 7
FORFEIT: Final = 8

HIDDEN: Final = 255
MAX_SEATS: Final = 16

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """A bounded memoising dict. A hit runs no Python code, which the hot loops rely on."""

    # Far above what a usual ruleset needs. Only a count that falls without end gets here.
    MAX_SIZE = 20_000

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        if len(self) >= self.MAX_SIZE:
            self.clear()
        value = self[key] = self._make(key)
        return value


def pack(kind: int, seat: int = 0, card: int = 0, value: int = 0) -> int:
    return kind | seat << 4 | card << 8 | value << 16


def _unpack(event: int) -> tuple[int, int, int, int]:
    return event & 15, event >> 4 & 15, event >> 8 & 255, event >> 16


# An event's kind, seat, card and value.
unpack: Final = Memo(_unpack).__getitem__


def kind_of(event: int) -> int:
    return event & 15


def seat_of(event: int) -> int:
    return event >> 4 & 15


def card_of(event: int) -> int:
    return event >> 8 & 255


def move_of(play: int) -> int:
    """A play event without its seat, which is how the legal moves are coded."""
    return play & ~0xF0


def count_plays(events: Iterable[int]) -> int:
    return sum(event & 15 == PLAY for event in events)


def _mask_for(viewer: int) -> Callable[[int], int]:
    def mask(event: int) -> int:
        kind, seat, _, _ = unpack(event)
        return pack(kind, seat, HIDDEN) if kind in (DEAL, DRAW) and seat != viewer else event

    return Memo(mask).__getitem__


# AS_SEEN_BY[seat](event) is the event with any card that the seat may not see taken out.
AS_SEEN_BY: Final = tuple(_mask_for(seat) for seat in range(MAX_SEATS))
