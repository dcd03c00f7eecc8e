"""A game's position as plain values, from which an engine can go on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Position:
    """Where each card is, and whose turn it is. A pickled `Game` holds these fields by name."""

    # By seat.
    hands: list[list[int]]
    lives: Sequence[int]
    # The seats in this round, those that are out in the order that they went, and those of them
    # that forfeited.
    playing: Sequence[int]
    out: Sequence[int]
    forfeited: Sequence[int] = ()
    # The top card of each is its last.
    stock: list[int] = field(default_factory=list)
    pile: list[int] = field(default_factory=list)
    aside: list[int] = field(default_factory=list)
    events: list[int] = field(default_factory=list)
    count: int = 0
    plays: int = 0
    turn: int = 0
    dealer: int = 0
    direction: int = 1
