"""Many games at once, for training. Needs only NumPy. The names of the fields are Pgx's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena_sdk._engine.cards import RANKS
from arena_sdk._engine.core.training import IllegalAction, TrainingGames
from arena_sdk._engine.rules import Rules
from arena_sdk._rulefile import load_rules
from arena_sdk.learning import actions as list_actions
from arena_sdk.learning import observation_size, rich_observation_size

__all__ = ["State", "VectorEnv"]

_MAX_GAMES = 1_000_000


class State(NamedTuple):
    """What `reset` and `step` return: arrays with a row for each game, yours to keep or change."""

    # What `current_player` knows: the numbers that `encode` gives, or else `encode_rich`.
    observation: NDArray[np.float32]
    legal_action_mask: NDArray[np.bool_]
    current_player: NDArray[np.int64]
    # By seat, where the step ended the game: 1 for the winner and -1 / (seats - 1) for each other
    # seat. A game that reached `max_plays` has no reward.
    rewards: NDArray[np.float32]
    # Whether the step ended the game. The first three fields then describe a new one.
    terminated: NDArray[np.bool_]
    # Whether it was `max_plays` that ended the game, which then has no winner.
    truncated: NDArray[np.bool_]


class VectorEnv:
    """A training environment of `games` tables. Each deals a new game as soon as one ends.

    With `rich`, observations are those of `learning.encode_rich`.
    """

    def __init__(
        self,
        rules: str | Rules = "classic",
        seats: int = 2,
        games: int = 1024,
        seed: int | None = None,
        *,
        rich: bool = False,
    ) -> None:
        rules = load_rules(rules) if isinstance(rules, str) else rules
        rules.check_seats(seats)
        if not 1 <= games <= _MAX_GAMES:
            raise ValueError(f"games must be from 1 to {_MAX_GAMES:,}, not {games:,}.")
        size = (rich_observation_size if rich else observation_size)(rules, seats)
        choices = [(RANKS.index(rank), amount or 0) for rank, amount in list_actions(rules)]
        self._games = TrainingGames(rules, seats, games, choices, size, np.random.default_rng(seed))
        self._is_dealt = False

    def reset(self) -> State:
        """Deal a new game at every table."""
        self._games.reset()
        self._is_dealt = True
        return self._state()

    def step(self, actions: ArrayLike) -> State:
        """Play an action for each game's `current_player`. If any is illegal, none is played."""
        games, given = self._games, np.asarray(actions)
        if not self._is_dealt:
            raise RuntimeError("Call reset() before step().")
        if given.shape != games.actions.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"step() takes {len(games.actions):,} integers, one for each game, and not an "
                f"array of {given.dtype} with the shape {given.shape}."
            )
        games.actions[...] = given
        try:
            games.step()
        except IllegalAction as error:
            (game,) = error.args
            legal = np.flatnonzero(games.is_legal[game]).tolist()
            message = f"Action {given[game]} is not legal in game {game}. Legal: {legal}."
            raise ValueError(message) from None
        return self._state()

    def _state(self) -> State:
        games = self._games
        return State(
            games.observation,
            games.is_legal.copy(),
            games.turn.copy(),
            games.rewards.copy(),
            games.terminated.copy(),
            games.truncated.copy(),
        )
