"""Digests of the games that seeds give. Run under a release, it prints its games.json."""

import hashlib
import json
import random
import tempfile
from pathlib import Path

import numpy as np

import arena99
from arena_sdk import Game, load_rules, sample_game
from arena_sdk.vector import VectorEnv

HOUSE_RULES = """
base = "family"
limit = 12
lives = 2
hand_size = 4
floor_at_zero = true
dealer_slip = 0.6
max_plays = 40
cards.2 = { add = [3, -9, -20], reverse = true, skip = true }
"""
RULESETS = {
    "classic": 2,
    "family": 4,
    "junior": 8,
    "family+nine-pass": 2,
    "classic+ten-either": 5,
    "classic+three-skips": 3,
    "classic+betting": 4,
    "family+dealer-slip": 6,
    "house.toml": 3,
}


def games(rules, seats):
    rng = random.Random(1)
    for _ in range(3):
        game = Game(load_rules(rules), seats, rng)
        while not game.is_over:
            if rng.random() < 0.03:
                world = sample_game(game.view(), rng)
                while not world.is_over:
                    world.play(world.moves[0])
                yield world.history
            move, forgets = rng.choice(game.moves), game.rules.manual_draw and rng.random() < 0.1
            game.play(move.without_draw() if forgets else move)
        yield game.history, game.places


def training(rules, seats):
    env, rng = VectorEnv(rules, seats, games=12, seed=1, rich=True), random.Random(1)
    state = env.reset()
    for _ in range(300):
        yield [field.tobytes() for field in state[:5]]
        state = env.step(
            [rng.choice(np.flatnonzero(row).tolist()) for row in state.legal_action_mask]
        )


def match(rules, seats):
    bots = (["hoarder", "random"] * 2)[: min(seats, 4)]
    result = arena99.play(bots, rules=rules, games=12, seed="1", sandbox="process")
    return [replay.events for replay in result.replays]


def digest(source, name):
    with tempfile.TemporaryDirectory() as folder:
        (house := Path(folder, "house.toml")).write_text(HOUSE_RULES)
        played = list(source(str(house) if name == house.name else name, RULESETS[name]))
    return hashlib.sha256(repr(played).encode()).hexdigest()[:16]


if __name__ == "__main__":
    sources = games, training, match
    found = {each.__name__: {name: digest(each, name) for name in RULESETS} for each in sources}
    print(json.dumps(found, indent=2))
