"""99 as a PettingZoo AEC environment. Needs the `train` extra."""

from __future__ import annotations

import random
from typing import Any, ClassVar

import numpy as np

from arena_sdk._engine.game import Game
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.view import View
from arena_sdk._rulefile import load_rules
from arena_sdk.learning import action_mask, action_to_move, actions, encode, observation_size

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError as error:
    raise ImportError("arena_sdk.env needs PettingZoo: install arena99[train]") from error

__all__ = ["env"]


def env(rules: str | Rules = "classic", seats: int = 2, render_mode: str | None = None) -> Any:
    """A table of agents `player_0`, `player_1`, …; `env.unwrapped.view(agent)` gives a `View`.

    All rewards come at the end: 1 for the winner and -1 / (seats - 1) for each other seat.
    A game that reaches `max_plays` is truncated, with no reward.
    """
    rules = load_rules(rules) if isinstance(rules, str) else rules
    return OrderEnforcingWrapper(_NinetyNine(rules, seats, render_mode))


class _NinetyNine(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "ninety_nine_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, seats: int, render_mode: str | None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        self._rng = random.Random()
        self._game = Game(rules, seats, self._rng)
        choices, size = len(actions(rules)), observation_size(rules, seats)
        self.action_spaces = {agent: spaces.Discrete(choices) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (choices,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def view(self, agent: str) -> View:
        return self._game.view(self.possible_agents.index(agent))

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        return {"observation": encode(view), "action_mask": action_mask(view)}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self.agents = self.possible_agents[:]
        self._game = Game(self._game.rules, len(self.agents), self._rng)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._update_agents()

    def step(self, action: int) -> None:
        if self._game.is_over:
            self._was_dead_step(action)
            return
        self._game.play(action_to_move(self._game.view(), action))
        self._update_agents()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        game = self._game
        hands = " | ".join(" ".join(map(str, game.hand(s))) for s in range(len(game.lives)))
        text = f"count {game.count}, lives {game.lives}, seat {game.turn} to play: {hands}"
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _update_agents(self) -> None:
        game = self._game
        self.agent_selection = self.possible_agents[game.turn]
        if game.winner is not None:
            self.rewards = dict.fromkeys(self.agents, -1 / (len(self.agents) - 1))
            self.rewards[self.possible_agents[game.winner]] = 1.0
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif game.is_over:
            self.truncations = dict.fromkeys(self.agents, True)
