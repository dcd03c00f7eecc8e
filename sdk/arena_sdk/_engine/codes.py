"""Cards, moves and events as plain integers, laid out as bot.proto describes.

The engine, the wire and stored replays all use these, so the numbers can never change.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Final, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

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
# The least that the protocol can carry. No ruleset gets there from 0.
LOWEST_COUNT: Final = -(2**31)

K = TypeVar("K")
V = TypeVar("V")
# One code, or an array of them.
Code = TypeVar("Code", int, "NDArray[np.int64]")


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


def pack(kind: int, seat: Any = 0, card: Any = 0, value: Any = 0) -> Any:
    """Pack an event's fields into one integer, or into an array if any field is an array."""
    return kind | seat << 4 | card << 8 | value << 16


def _unpack(event: int) -> tuple[int, int, int, int]:
    return event & 15, event >> 4 & 15, event >> 8 & 255, event >> 16


# An event's kind, seat, card and value.
unpack: Final = Memo(_unpack).__getitem__


def kind_of(event: Code) -> Code:
    return event & 15


def seat_of(event: Code) -> Code:
    return event >> 4 & 15


def card_of(event: Code) -> Code:
    return event >> 8 & 255


def value_of(event: Code) -> Code:
    return event >> 16


def move_of(play: Code) -> Code:
    """Strip the seat from a play event, which gives the code of its move."""
    return play & ~0xF0


def count_plays(events: Iterable[int]) -> int:
    return sum(event & 15 == PLAY for event in events)


def as_seen_by(viewer: Any, event: Code) -> Code:
    """Hide the event's card if it is dealt to, or drawn by, a seat other than `viewer`."""
    kind = kind_of(event)
    is_hidden = ((kind == DEAL) | (kind == DRAW)) & (seat_of(event) != viewer)
    seen: Code = event | is_hidden * (HIDDEN << 8)
    return seen


# The same by viewer, memoised for single events.
AS_SEEN_BY: Final = tuple(Memo(partial(as_seen_by, seat)).__getitem__ for seat in range(MAX_SEATS))
