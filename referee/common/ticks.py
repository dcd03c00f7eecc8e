"""How long waits are interrupted."""

from collections.abc import Callable
from typing import TypeAlias

# Called several times a second during a long wait. It may raise, to abandon the work.
Tick: TypeAlias = Callable[[], None]


def no_tick() -> None:
    """Do nothing. This is the `Tick` for a wait that is never abandoned."""
