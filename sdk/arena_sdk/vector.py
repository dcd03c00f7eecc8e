"""Many games at once, for training. Needs only NumPy. The names of the fields are Pgx's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena_sdk._engine import codes
from arena_sdk._engine.cards import RANKS, SUITS
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.vector import NO_WINNER, Bools, Ints, RandomVectorChance, VectorEngine
from arena_sdk._rulefile import load_rules
from arena_sdk._vector_observer import Observer
from arena_sdk.learning import actions as list_actions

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
        self._all = np.arange(games)
        self._is_rich = rich
        self._observer = Observer(seats, games)
        chance = RandomVectorChance(np.random.default_rng(seed), seats)
        self._engine = VectorEngine(rules, seats, games, chance, self._observer)
        # By action.
        self._ranks = np.array([RANKS.index(rank) for rank, _ in list_actions(rules)])
        self._jumps = np.array([add is None for _, add in list_actions(rules)])
        self._amounts = np.array([add or 0 for _, add in list_actions(rules)])
        self._is_legal: Bools | None = None

    def reset(self) -> State:
        """Deal a new game at every table."""
        self._deal(self._all)
        rewards = np.zeros(self._engine.lives.shape, np.float32)
        return self._state(rewards, np.zeros(len(self._all), bool))

    def step(self, actions: ArrayLike) -> State:
        """Play an action for each game's `current_player`. If any is illegal, none is played."""
        self._engine.play(self._all, self._moves(self._checked(actions)))
        rewards, terminated = self._rewards(), self._engine.is_over.copy()
        self._deal(np.flatnonzero(terminated))
        return self._state(rewards, terminated)

    def _checked(self, actions: ArrayLike) -> Ints:
        if self._is_legal is None:
            raise RuntimeError("Call reset() before step().")
        given = np.asarray(actions)
        if given.shape != self._all.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"step() takes {len(self._all):,} integers, one for each game, and not an array "
                f"of {given.dtype} with the shape {given.shape}."
            )
        chosen = given.astype(np.int64).clip(0, len(self._ranks) - 1)
        if not (is_legal := self._is_legal[self._all, chosen] & (chosen == given)).all():
            game = is_legal.argmin()
            legal = np.flatnonzero(self._is_legal[game]).tolist()
            raise ValueError(f"Action {given[game]} is not legal in game {game}. Legal: {legal}.")
        return chosen

    def _moves(self, actions: Ints) -> Ints:
        """Of several cards of the rank, the oldest is played, as by `action_to_move`."""
        engine, rules = self._engine, self._engine.rules
        hands = engine.hands[self._all, engine.turn]
        places = (hands // len(SUITS) == self._ranks[actions, None]).argmax(axis=1)
        counts = np.where(self._jumps[actions], rules.limit, engine.count + self._amounts[actions])
        if rules.floor_at_zero:
            counts = np.maximum(counts, 0)
        moves: Ints = codes.pack(codes.PLAY, 0, hands[self._all, places], counts)
        return moves

    def _rewards(self) -> NDArray[np.float32]:
        engine = self._engine
        rewards = np.zeros(engine.lives.shape, np.float32)
        won = np.flatnonzero(engine.winner != NO_WINNER)
        rewards[won] = -1 / (engine.seats - 1)
        rewards[won, engine.winner[won]] = 1
        return rewards

    def _deal(self, games: Ints) -> None:
        """Seat 0 is the first to play. A game that is over before any play is dealt again."""
        engine = self._engine
        while games.size:
            self._observer.forget(games)
            engine.deal(games, np.full(len(games), engine.seats - 1))
            games = games[engine.is_over[games]]

    def _state(self, rewards: NDArray[np.float32], terminated: Bools) -> State:
        engine = self._engine
        observation = self._observer.encode(engine, self._is_rich)
        # An observation begins with the cards held, by rank.
        is_held = observation.take(self._ranks, axis=1) > 0
        fits = self._amounts <= (engine.rules.limit - engine.count)[:, None]
        self._is_legal = is_legal = is_held & fits
        return State(observation, is_legal.copy(), engine.turn.copy(), rewards, terminated)
