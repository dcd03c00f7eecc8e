"""What the inputs of both networks have in common. Stored models rely on all of it."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_sdk import Effect, Rules
from arena_sdk._engine import RANKS
from arena_sdk._engine.arrays import Bools, Ints

_ROOM_STEPS = np.array([*range(12), 14, 17, 20, 25, 30, 35, 40, 50, 60, 70, 80, 90])[:, None]
ROOM_FEATURES = len(_ROOM_STEPS) + 1
LIVES_FEATURES = 5


class RankTable:
    """What each rank does, as arrays."""

    def __init__(self, rules: Rules) -> None:
        effects = [rules.cards.get(rank, Effect(add=(1,))) for rank in RANKS]
        self.in_deck = np.array([rank in rules.cards for rank in RANKS])
        self.is_safe = np.array([effect.safe for effect in effects])
        self.jumps = np.array([effect.jump for effect in effects])
        self.reverses = np.array([effect.reverse for effect in effects])
        self.skips = np.array([effect.skip for effect in effects])
        # How much room it needs below the limit.
        self.least = np.array([min(effect.add or (0,)) for effect in effects])


rank_table = lru_cache(maxsize=16)(RankTable)


def neighbours(is_alive: Bools, seat: Ints, direction: Ints) -> tuple[Ints, Ints]:
    """Order the living seats by nearness: `seat`, the next, the previous, the second next, etc.

    `is_alive` has a row for each seat. The results have a row for each of those places: the seat,
    and how many turns after `seat` it comes, or -1 in a place that is left over.
    """
    places, living = np.arange(len(is_alive))[:, None], is_alive.sum(axis=0)
    turns = np.where(places % 2, (places + 1) // 2, living - places // 2) * (places > 0)
    is_used, columns = places < living, np.arange(len(seat))
    # The living seats from the lowest up, and a last row that the others overwrite.
    in_order = np.zeros((len(is_alive) + 1, len(seat)), np.int64)
    ordinals = is_alive.cumsum(axis=0) - 1
    in_order[np.where(is_alive, ordinals, -1), columns] = places
    wanted = (ordinals[seat, columns] + direction * turns) % living
    return in_order[wanted, columns], np.where(is_used, turns, -1)


def room_features(rules: Rules, counts: Ints) -> list[NDArray[Any]]:
    room = rules.limit - counts
    return [np.minimum(room / rules.limit, 2)[None], room <= _ROOM_STEPS]


def lives_features(rules: Rules, lives: Ints) -> list[NDArray[Any]]:
    """Turn numbers of lives into a network's inputs, each with the shape of `lives`."""
    return [lives > 0, lives > 1, lives > 2, lives > 3, lives / rules.lives]
