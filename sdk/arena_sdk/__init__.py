"""Write a bot for the card game 99.

The public names are those listed here and in the modules `testing`, `learning`, `env` and
`vector`. They keep working in later releases. Whatever starts with `_` is private.
"""

import sys as _sys

from arena_sdk import _engine
from arena_sdk._bot import Bot
from arena_sdk._engine.cards import Card, Move
from arena_sdk._engine.events import Bust, Deal, Draw, Event, Forfeit, Forget, Play, Round, Shuffle
from arena_sdk._engine.game import Game
from arena_sdk._engine.rollouts import rollouts
from arena_sdk._engine.rules import Effect, Rules, RulesError
from arena_sdk._engine.search import sample_game, unseen_cards
from arena_sdk._engine.view import View
from arena_sdk._rulefile import load_rules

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
    "rollouts",
    "sample_game",
    "unseen_cards",
]

# A stored bot's files may hold pickles that name the engine's modules in this way.
for _name in ("cards", "events", "rules", "view"):
    _sys.modules[f"arena_sdk._{_name}"] = getattr(_engine, _name)
