"""Write a bot for the card game 99.

The public names are those listed here and in `arena_sdk.testing`, `arena_sdk.learning` and
`arena_sdk.env`. They keep working in later releases. Whatever starts with `_` is private.
"""

from arena_sdk._bot import Bot
from arena_sdk._cards import Card, Move
from arena_sdk._events import Bust, Deal, Draw, Event, Forfeit, Forget, Play, Round, Shuffle
from arena_sdk._game import Game
from arena_sdk._rulefile import load_rules
from arena_sdk._rules import Effect, Rules, RulesError
from arena_sdk._search import sample_game, unseen_cards
from arena_sdk._view import View

__all__ = [
    "Bot",
    "Bust",
    "Card",
    "Deal",
    "Draw",
    "Effect",
    "Event",
    "Forfeit",
    "Forget",
    "Game",
    "Move",
    "Play",
    "Round",
    "Rules",
    "RulesError",
    "Shuffle",
    "View",
    "load_rules",
    "sample_game",
    "unseen_cards",
]
