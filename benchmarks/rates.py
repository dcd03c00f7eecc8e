"""Print one rate a second: python rates.py FUNCTION ARGUMENTS_AS_JSON

It is run in other environments too, so each function imports only what it measures.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from typing import Any

_SECONDS = 1.0


def _rate(work: Callable[[], int]) -> float:
    """Repeat some work, which returns how much it did. The first call only warms up."""
    work()
    done, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < _SECONDS:
        done += work()
    return done / seconds


def vector_env(rules: str, seats: int, games: int, rich: bool) -> float:
    from arena_sdk.vector import VectorEnv

    env = VectorEnv(rules, seats, games, seed=0, rich=rich)
    state = env.reset()

    def work() -> int:
        nonlocal state
        for _ in range(20):
            state = env.step(state.legal_action_mask.argmax(axis=1))
        return 20 * games

    return _rate(work)


def pettingzoo(rules: str, seats: int) -> float:
    from arena_sdk.env import env

    game = env(rules, seats)
    game.reset(seed=0)

    def work() -> int:
        game.reset()
        steps = 0
        for _ in game.agent_iter():
            observation, _, terminated, truncated, _ = game.last()
            is_out = terminated or truncated
            game.step(None if is_out else int(observation["action_mask"].argmax()))
            steps += not is_out
        return steps

    return _rate(work)


def rollouts(rules: str, seats: int, by_hand: bool) -> float:
    """Games played out under `hoarder`, from positions ten plays in whose moves all differ."""
    import arena_sdk

    rng, views = random.Random(0), list[arena_sdk.View]()
    is_safe = (ruleset := arena_sdk.load_rules(rules)).is_safe

    def hoard(game: arena_sdk.Game) -> None:
        game.play(max(game.moves, key=lambda move: (not is_safe(move.card), move.count)))

    while len(views) < 5:
        game = arena_sdk.Game(ruleset, seats, rng)
        for _ in range(10):
            hoard(game)
        if len({(move.card.rank, move.count) for move in game.moves}) == len(game.moves) > 1:
            views.append(game.view())

    def loop(view: arena_sdk.View) -> int:
        world = arena_sdk.sample_game(view, rng)
        for move in view.moves:
            (game := world.copy()).play(move)
            # Like `rollouts`, it stops once the seat cannot win.
            while not game.is_over and game.lives[view.seat]:
                hoard(game)
        return len(view.moves)

    def call(view: arena_sdk.View) -> int:
        return 1000 * len(arena_sdk.rollouts(view, rng, samples=1000))

    return _rate(lambda: sum(map(loop if by_hand else call, views)))


def pgx(name: str, games: int) -> float:
    """As its makers run it: batched, compiled, and dealing again as each game ends."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env, key = pgx.make(name), jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        keys = jax.random.split(key, games + 1)
        actions = state.legal_action_mask.argmax(axis=1)
        return jax.vmap(auto_reset(env.step, env.init))(state, actions, keys[1:]), keys[0]

    compiled = jax.jit(step)

    def work() -> int:
        nonlocal state, key
        for _ in range(20):
            state, key = compiled(state, key)
        state.observation.block_until_ready()
        return 20 * games

    return _rate(work)


def open_spiel(name: str) -> float:
    """With an observation and a mask at each decision. Dealing a card is not a step."""
    import pyspiel

    game, rng = pyspiel.load_game(name), random.Random(0)

    def work() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(rng.choice(state.legal_actions()))
            else:
                state.observation_tensor()
                state.apply_action(state.legal_actions_mask().index(1))
                steps += 1
        return steps

    return _rate(work)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*json.loads(sys.argv[2])))
