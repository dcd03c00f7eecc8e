"""Train the learner by policy gradient against greedy: python train.py [ROUNDS]

Needs the `train` extra. Writes weights.npz beside this file.
"""

import sys
from pathlib import Path

import numpy as np

from arena_sdk.env import env
from arena_sdk.learning import action_to_move

TABLES, HIDDEN, RATE, DISCOUNT = 64, 48, 0.01, 0.9
ME = "player_0"
rng = np.random.default_rng(0)


def forward(weights, inputs, masks):
    hidden = np.maximum(inputs @ weights["w1"] + weights["b1"], 0)
    scores = np.where(masks, hidden @ weights["w2"] + weights["b2"], -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return hidden, odds / odds.sum(axis=1, keepdims=True)


def my_turn(table):
    """Let greedy play the other seat, and say whether the game still waits for a move."""
    while not table.terminations[ME] and table.agent_selection != ME:
        view = table.unwrapped.view(table.agent_selection)
        legal = np.flatnonzero(table.observe(table.agent_selection)["action_mask"])
        table.step(max(legal, key=lambda action: action_to_move(view, action).count))
    return not table.terminations[ME]


def lead(table):
    mine, theirs = table.unwrapped.view(ME).lives
    return mine - theirs


def play_games(weights, tables):
    """A game at each table. Each move is credited with the lives won and lost soon after it."""
    steps = {table: [] for table in tables}
    for table in tables:
        table.reset(seed=int(rng.integers(2**32)))
    while waiting := [table for table in tables if my_turn(table)]:
        seen = [table.observe(ME) for table in waiting]
        inputs, masks = (np.array([s[key] for s in seen]) for key in ("observation", "action_mask"))
        _, chances = forward(weights, inputs, masks)
        for table, observation, mask, chance in zip(waiting, inputs, masks, chances, strict=True):
            action = rng.choice(len(chance), p=chance)
            steps[table].append((observation, mask, action, lead(table)))
            table.step(action)
    rows = []
    for table in tables:
        credit, after = 0.0, lead(table)
        for *step, before in reversed(steps[table]):
            credit, after = after - before + DISCOUNT * credit, before
            rows.append((*step, credit))
    return map(np.array, zip(*rows, strict=True))


def gradients(weights, inputs, masks, actions, credits):
    hidden, chances = forward(weights, inputs, masks)
    # What a straight line predicts from the position is no credit to the move.
    expected = inputs @ np.linalg.lstsq(inputs, credits, rcond=1e-4)[0]
    pull = (np.eye(masks.shape[1])[actions] - chances) * (credits - expected)[:, None]
    back = pull @ weights["w2"].T * (hidden > 0)
    return {"w1": inputs.T @ back, "b1": back.sum(0), "w2": hidden.T @ pull, "b2": pull.sum(0)}


def train(rounds):
    tables = [env("classic", seats=2) for _ in range(TABLES)]
    (size,) = tables[0].observation_space(ME)["observation"].shape
    choices = tables[0].action_space(ME).n
    weights = {"w1": rng.normal(0, 0.2, (size, HIDDEN)), "b1": np.zeros(HIDDEN)}
    weights |= {"w2": np.zeros((HIDDEN, choices)), "b2": np.zeros(choices)}
    squares = dict.fromkeys(weights, 0.0)
    for done in range(1, rounds + 1):
        for name, gradient in gradients(weights, *play_games(weights, tables)).items():
            squares[name] = 0.9 * squares[name] + 0.1 * gradient**2  # RMSProp
            weights[name] += RATE * (1 - done / rounds) * gradient / (squares[name] ** 0.5 + 1e-8)
        if done % 10 == 0:
            wins = sum(lead(table) > 0 for table in tables)
            print(f"round {done}: won {wins} of {TABLES}", flush=True)
    return weights


if __name__ == "__main__":
    trained = train(int(sys.argv[1]) if sys.argv[1:] else 300)
    np.savez(Path(__file__).parent / "weights.npz", **trained)
