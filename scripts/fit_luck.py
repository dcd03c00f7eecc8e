"""Fit the network that `arena compare` takes luck out with: fit_luck.py RULES [GAMES] [FILE].

It learns each position's chance to win by temporal differences, from fresh games between simple
bots, in which each target has the luck of the later cards taken out by the network so far.
"""

import itertools
import random
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from arena_sdk import Game, Move, Rules, load_rules
from arena_sdk._engine import engine_of
from referee.ratings.luck import WEIGHTS, Draws, Floats, LuckModel

HIDDEN = (96, 48)
GAMES_PER_STEP = 100
MINIBATCH = 512
# How far a target looks past the next card: 0 trusts the network, and 1 only the result.
LAMBDA = 0.8

Policy = Callable[[Game, random.Random], Move]


def greedy(game: Game, rng: random.Random) -> Move:
    return max(game.moves, key=lambda move: move.count)


def hoarder(game: Game, rng: random.Random) -> Move:
    return max(game.moves, key=lambda move: (not game.rules.is_safe(move.card), move.count))


def careless(game: Game, rng: random.Random) -> Move:
    return rng.choice(game.moves) if rng.random() < 0.1 else hoarder(game, rng)


def play(rules: Rules, rng: random.Random) -> Game:
    policies: list[Policy] = rng.choices([hoarder, greedy, careless], [6, 3, 1], k=2)
    game = Game(rules, 2, rng)
    while not game.is_over:
        game.play(policies[game.turn](game, rng))
    return game


def targets(model: LuckModel, draws: Draws, games: list[Game]) -> Floats:
    values = model.values(draws)
    values = np.where(draws.seat[:, None] == 0, values, 1 - values)
    came = values[np.arange(len(values)), draws.rank].tolist()
    mean = (values * draws.odds).sum(axis=1).tolist()
    result = []
    last, ahead = -1, 0.0
    for row, game in reversed(list(enumerate(draws.game.tolist()))):
        if game != last:
            last, ahead = game, float(games[game].winner == 0)
        result.append(ahead)
        ahead = mean[row] + LAMBDA * (ahead - came[row])
    for_first = np.array(result[::-1], dtype=np.float32)
    return np.where(draws.seat == 0, for_first, 1 - for_first)


def gradients(layers: list[Floats], inputs: Floats, wanted: Floats) -> list[Floats]:
    """Of the cross-entropy, up to a constant factor."""
    w1, b1, w2, b2, w3, b3 = layers
    first = np.maximum(inputs @ w1 + b1, 0)
    second = np.maximum(first @ w2 + b2, 0)
    d3 = (0.5 + 0.5 * np.tanh(second @ w3 + b3) - wanted[:, None]) / len(inputs)
    d2 = d3 @ w3.T * (second > 0)
    d1 = d2 @ w2.T * (first > 0)
    return [inputs.T @ d1, d1.sum(0), first.T @ d2, d2.sum(0), second.T @ d3, d3.sum(0)]


def fit(rules: Rules, total: int) -> list[Floats]:
    rng, noise = random.Random(99), np.random.default_rng(99)
    sizes = [Draws.of(rules, [engine_of(play(rules, rng)).events]).features.shape[1], *HIDDEN, 1]
    layers: list[Floats] = []
    for rows, columns in itertools.pairwise(sizes):
        layers.append(noise.normal(0, rows**-0.5, (rows, columns)).astype(np.float32))
        layers.append(np.zeros(columns, np.float32))
    means, squares = [0 * layer for layer in layers], [0 * layer + 1e-4 for layer in layers]

    for done in range(0, total, GAMES_PER_STEP):
        games = [play(rules, rng) for _ in range(GAMES_PER_STEP)]
        draws = Draws.of(rules, [engine_of(game).events for game in games])
        wanted = targets(LuckModel(rules, layers), draws, games)
        inputs = draws.features.copy()
        inputs[np.arange(len(inputs)), draws.rank] += 1
        rate = 2e-3 * (1 - done / total)
        for rows in np.array_split(noise.permutation(len(inputs)), len(inputs) // MINIBATCH):
            slopes = gradients(layers, inputs[rows], wanted[rows])
            for layer, mean, square, slope in zip(layers, means, squares, slopes, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.001 * (slope * slope - square)
                layer -= rate * mean / (np.sqrt(square) + 1e-8)
    return layers


def main() -> None:
    name, *more = sys.argv[1:]
    layers = fit(load_rules(name), int(more[0]) if more else 300_000)
    file = Path(more[1]) if len(more) > 1 else WEIGHTS / f"{name}.npz"
    np.savez_compressed(file, *(layer.astype(np.float16) for layer in layers))


if __name__ == "__main__":
    main()
