"""Steps a second in the two training environments, with observations and masks."""

import time
from collections.abc import Iterator
from functools import partial

from arena_sdk.env import env
from arena_sdk.vector import VectorEnv
from benchmarks.harness import Row, median_of

_GAMES = 1024


def measure() -> Iterator[Row]:
    for rules, seats in (("classic", 2), ("family", 4)):
        single = median_of(5, partial(_pettingzoo_rate, rules, seats))
        yield Row(f"PettingZoo, {rules}, {seats} seats", f"{single:,.0f} steps a second")
        for rich in (False, True):
            rate = median_of(5, partial(_vector_rate, rules, seats, rich))
            result = f"{rate:,.0f} steps a second, {rate / single:.0f}× PettingZoo"
            yield Row(f"VectorEnv, {_GAMES:,} games{', rich' * rich}", result)


def _pettingzoo_rate(rules: str, seats: int) -> float:
    """Both rates are for a policy that takes the first legal action."""
    game, steps, started = env(rules, seats), 0, time.perf_counter()
    for seed in range(200):
        game.reset(seed=seed)
        for _ in game.agent_iter():
            observation, _, terminated, truncated, _ = game.last()
            is_out = terminated or truncated
            game.step(None if is_out else int(observation["action_mask"].argmax()))
            steps += not is_out
    return steps / (time.perf_counter() - started)


def _vector_rate(rules: str, seats: int, rich: bool) -> float:
    games, steps = VectorEnv(rules, seats=seats, games=_GAMES, seed=0, rich=rich), 1000
    started = time.perf_counter()
    state = games.reset()
    for _ in range(steps):
        state = games.step(state.legal_action_mask.argmax(axis=1))
    return steps * _GAMES / (time.perf_counter() - started)
