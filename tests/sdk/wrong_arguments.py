"""Call the engine with wrong arguments, at random: python wrong_arguments.py ROUNDS

Any exception will do. A crash ends the process, which the test that runs this notices.
"""

import copy
import random
import sys
import warnings
from contextlib import suppress
from dataclasses import fields, replace

import numpy as np

from arena_sdk import Effect, Game, load_rules, rollouts
from arena_sdk._engine import RANKS, Engine, core, shuffle_by
from arena_sdk._engine.chance import RandomChance
from arena_sdk._engine.core.batch import GameBatch
from arena_sdk._engine.core.playouts import Playouts
from arena_sdk._engine.core.table import Rulebook, Table
from arena_sdk._engine.core.training import TrainingGames
from arena_sdk._engine.position import Position
from arena_sdk.testing import make_view
from arena_sdk.vector import VectorEnv

warnings.simplefilter("ignore")
rng = random.Random(1)
NUMBERS = [-(2**63), -(2**31), -53, -1, 0, 1, 2, 3, 13, 16, 17, 26, 51, 52, 255, 256, 2**62, 2**64]
OTHERS = [None, "", "error", 1.5, float("nan"), (), {}, object()]
RULESETS = [
    load_rules("classic"),
    load_rules("junior"),
    replace(load_rules("family"), dealer_slip=0.5, lives=1),
    replace(load_rules(), hand_size=25, cards=dict.fromkeys(RANKS, Effect((*range(8),)))),
]


def junk():
    numbers = [rng.choice(NUMBERS[2:-3]) for _ in range(rng.choice([1, 2, 3, 60, 300]))]
    kinds = [
        NUMBERS,
        NUMBERS,
        OTHERS,
        [numbers, np.array(numbers), dict.fromkeys(numbers, numbers)],
    ]
    return rng.choice(rng.choice(kinds))


def call(function, *arguments):
    """Call it with some of the arguments replaced."""
    with suppress(Exception):
        return function(*[junk() if rng.random() < 0.2 else each for each in arguments])


def tampered(rules):
    """Rules that were changed after their own checks."""
    rules = replace(rules, max_plays=200)
    if rng.random() < 0.3:
        wrong = junk() if rng.random() < 0.8 else dict.fromkeys(RANKS, Effect((*range(40),)))
        vars(rules)[rng.choice(["limit", "lives", "hand_size", "cards", "_book"])] = wrong
        if rng.random() < 0.8:
            del vars(rules)["_book"]
    return rules


class MeddlingChance(RandomChance):
    """It returns wrong cards, and plays on in the game that is waiting for it."""

    engine = None

    def shuffle(self, cards):
        if self.engine and rng.random() < 0.1:
            poke(self.engine)
        return call(list, super().shuffle(cards)) if rng.random() < 0.1 else super().shuffle(cards)


def poke(engine):
    name = rng.choice(["deal", "hand", "forfeit", "position", "copy", *["play"] * 20])
    if name == "play":
        call(engine.play, rng.choice(engine.moves or [0]), rng.random() < 0.9)
    elif name == "position":
        wrong = {rng.choice(fields(Position)).name: junk()}
        call(engine.set_position, replace(engine.position(), **wrong))
    elif name == "copy":
        call(poke, call(rng.choice([Engine.copy, copy.deepcopy]), engine))
    else:
        call(getattr(engine, name), "error" if name == "forfeit" else 0)
    return engine.lives, engine.hand_sizes, engine.places, engine.winner


def one_game(rules, seats):
    chance = MeddlingChance(rng)
    if chance.engine is None and (engine := call(Engine, rules, seats, chance)):
        chance.engine = engine
        call(engine.deal, 0)
        for _ in range(60):
            poke(engine)
        face_down = {rng.randrange(52): rng.sample(range(52), 20) for _ in range(rng.randrange(60))}
        if playouts := call(Playouts, engine, face_down, "hoarder", 1):
            call(lambda moves: playouts.wins(moves, 2), [0])


def many_games(rules, seats):
    if batch := call(GameBatch, rules, seats, 3):
        games = np.arange(3)
        call(batch.deal, games, [RandomChance(rng)] * 3, [0, 0, 1])
        for _ in range(10):
            call(batch.play, games, batch.moves[:, 0], np.zeros(3, bool))
            call(batch.events, games, 1)
        call(batch.forfeit, games, "error")


def training(rules, seats):
    actions = [(rng.choice([*range(13), junk()]), 1) for _ in range(rng.choice([3, 3, 200]))]
    actions = rng.choice([actions, [(rank, rng.randint(-20, 60)) for rank in range(13)]])
    size, generator = rng.choice([1, 41 + 2 * seats, 50, 400]), np.random.default_rng(1)
    with suppress(Exception):
        games = TrainingGames(rules, seats, 3, rng.choice([actions, junk()]), size, generator)
        call(games.reset)
        for _ in range(20):
            games.actions[:] = games.is_legal.argmax(axis=1)
            call(games.step)
    with suppress(Exception):
        env = VectorEnv(rules, seats, 3, 1)
        mask = env.reset().legal_action_mask
        for _ in range(20):
            state = call(env.step, mask.argmax(axis=1))
            mask = state.legal_action_mask if state else mask


def the_rest(rules, seats):
    call(
        shuffle_by,
        rng.randbytes(rng.choice([8, 416])),
        rng.choice([rng.randbytes(3), bytes(52), bytes(60)]),
    )
    call(Table, call(Rulebook, rules), seats)
    call(rules.counts_after, RULESETS[1].deck[0], 0)
    if game := call(Game, rules, seats, rng):
        call(game.hand, 0)
        call(game.play, *game.moves[:1])
        call(lambda view: rollouts(view, rng, 2), call(game.view, game.turn))
    call(lambda count, lives: make_view("KH", count, rules=rules, lives=lives), 5, [1, 1])


for _ in range(int(sys.argv[1])):
    for part in (one_game, many_games, training, the_rest):
        with suppress(Exception):
            part(tampered(rng.choice(RULESETS)), rng.choice([2, 2, 3, 12, 16]))
print(core.FORM)
