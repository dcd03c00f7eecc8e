"""The names under which a stored bot's pickle of a `Game` looks for these classes."""

from arena_sdk._engine.chance import RandomChance
from arena_sdk._engine.core.engine import Engine

__all__ = ["Engine", "RandomChance"]
