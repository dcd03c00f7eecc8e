"""The game itself. The referee may use the names listed here, and no others.

Cards, moves and events are integers inside. Outside this package, read them with `codes`.
"""

from arena_sdk._engine import codes
from arena_sdk._engine.cards import (
    CARDS,
    RANKS,
    SUIT_LETTERS,
    SUITS,
    card_code,
    move_code,
    move_from_code,
    pretty,
)
from arena_sdk._engine.chance import Chance
from arena_sdk._engine.codes import AS_SEEN_BY
from arena_sdk._engine.core.engine import Engine
from arena_sdk._engine.core.shuffling import shuffle_by
from arena_sdk._engine.events import (
    FAULT_REASONS,
    FaultReason,
    decode_events,
    event_json,
    forfeits_in,
)
from arena_sdk._engine.game import engine_of, wrap_engine
from arena_sdk._engine.rules import coins

__all__ = [
    "AS_SEEN_BY",
    "CARDS",
    "FAULT_REASONS",
    "RANKS",
    "SUITS",
    "SUIT_LETTERS",
    "Chance",
    "Engine",
    "FaultReason",
    "card_code",
    "codes",
    "coins",
    "decode_events",
    "engine_of",
    "event_json",
    "forfeits_in",
    "move_code",
    "move_from_code",
    "pretty",
    "shuffle_by",
    "wrap_engine",
]
