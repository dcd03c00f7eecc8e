"""99 as a PettingZoo AEC environment. Needs the `train` extra."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np

from arena_sdk._bot import Bot, make_bot, overrides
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
    raise ImportError("arena_sdk.env needs PettingZoo: pip install pettingzoo") from error

__all__ = ["env"]


_Opponents: TypeAlias = type[Bot] | Sequence[type[Bot]] | Mapping[int, type[Bot]]


def env(
    rules: str | Rules = "classic",
    seats: int = 2,
    render_mode: str | None = None,
    *,
    opponents: _Opponents = (),
) -> Any:
    """Make a PettingZoo environment whose agents are `player_0`, `player_1`, and so on.

    `env.unwrapped.view(agent)` gives a `View`. `opponents` are subclasses of `Bot`, whose seats
    have no agent. One class takes every seat but 0, a list the last seats, and a dict goes by seat.

    All rewards come at the end: 1 for the winner and -1 / (seats - 1) for each other seat.
    A game that reaches `max_plays` is truncated, with no reward.
    """
    rules = load_rules(rules) if isinstance(rules, str) else rules
    rules.check_seats(seats)
    return OrderEnforcingWrapper(_NinetyNine(rules, seats, render_mode, _seat(opponents, seats)))


def _seat(opponents: _Opponents, seats: int) -> dict[int, type[Bot]]:
    if not isinstance(opponents, Mapping):
        listed = opponents if isinstance(opponents, Sequence) else [opponents] * (seats - 1)
        opponents = dict(enumerate(listed, start=seats - len(listed)))
    for cls in opponents.values():
        if not (isinstance(cls, type) and issubclass(cls, Bot)):
            raise TypeError(f"An opponent is a subclass of Bot, such as MyBot, not {cls!r:.60}.")
    if not opponents.keys() < set(range(seats)):
        raise ValueError(f"Opponents sit in seats 0 to {seats - 1}, and leave one for an agent.")
    return dict(opponents)


class _NinetyNine(AECEnv):  # type: ignore[misc]
    metadata: ClassVar[dict[str, Any]] = {
        "name": "ninety_nine_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self, rules: Rules, seats: int, render_mode: str | None, opponents: dict[int, type[Bot]]
    ) -> None:
        super().__init__()
        self.render_mode = render_mode
        self._seats = {f"player_{seat}": seat for seat in range(seats) if seat not in opponents}
        self.possible_agents = list(self._seats)
        self._opponents = opponents
        self._bots: dict[int, Bot] = {}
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
        """Return the space of an agent's observations: `observation` and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """Return the space of an agent's actions, which index `learning.actions(rules)`."""
        return self.action_spaces[agent]

    def view(self, agent: str) -> View:
        """Return what an agent knows, as the `View` that a bot would get."""
        return self._game.view(self._seats[agent])

    def observe(self, agent: str) -> dict[str, Any]:
        """Return an agent's view as numbers, with the mask of its legal actions."""
        view = self.view(agent)
        return {"observation": encode(view), "action_mask": action_mask(view)}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new game, and let any opponents play until it is an agent's turn."""
        if seed is not None:
            self._rng.seed(int(seed))
        self.agents = self.possible_agents[:]
        self._game = Game(self._game.rules, len(self._game.lives), self._rng)
        self._bots = {
            seat: make_bot(cls, self._rng.getrandbits(48)) for seat, cls in self._opponents.items()
        }
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._update_agents()

    def step(self, action: int) -> None:
        """Play the selected agent's action, and then any opponents' turns that follow."""
        if self._game.is_over:
            self._was_dead_step(action)
            return
        self._game.play(action_to_move(self._game.view(), action))
        self._update_agents()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Describe the table and all hands in a line: printed in "human" mode, else returned."""
        game = self._game
        hands = " | ".join(" ".join(map(str, game.hand(s))) for s in range(len(game.lives)))
        text = f"count {game.count}, lives {game.lives}, seat {game.turn} to play: {hands}"
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """Do nothing, since the environment holds nothing to release."""

    def _update_agents(self) -> None:
        game = self._game
        self._play_opponents()
        # An opponent's move may have ended the game.
        self.agent_selection = self.agents[0] if game.turn in self._bots else f"player_{game.turn}"
        if game.winner is not None:
            loss = -1 / (len(game.lives) - 1)
            self.rewards = {
                agent: 1.0 if seat == game.winner else loss for agent, seat in self._seats.items()
            }
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif game.is_over:
            self.truncations = dict.fromkeys(self.agents, True)

    def _play_opponents(self) -> None:
        game = self._game
        while not game.is_over and game.turn in self._bots:
            bot, view = self._bots[game.turn], game.view()
            has_act = overrides(type(bot), "act")
            game.play(bot.act(view) if has_act else type(bot).act_many([bot], [view])[0])
        if game.is_over:
            for seat, bot in self._bots.items():
                bot.game_over(game.view(seat).history)
