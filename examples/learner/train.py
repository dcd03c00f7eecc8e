"""Train the learner against itself, as an actor-critic: python train.py [ROUNDS]

Needs NumPy. Writes weights.npz beside this file.
"""

import sys
from pathlib import Path

import numpy as np

from arena_sdk.vector import VectorEnv

GAMES, STEPS, HIDDEN = 1024, 32, 48
RATE, LAMBDA, ENTROPY_BONUS, CRITIC_WEIGHT = 0.02, 0.9, 0.04, 0.1
ROWS = np.arange(GAMES)
rng = np.random.default_rng(0)


def forward(weights, state):
    """The hidden layer, each action's chance, and the reward that the seat to play expects."""
    hidden = np.maximum(state.observation @ weights["w1"] + weights["b1"], 0)
    outputs = hidden @ weights["w2"] + weights["b2"]
    scores = np.where(state.legal_action_mask, outputs[:, :-1], -np.inf)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return hidden, odds / odds.sum(axis=1, keepdims=True), outputs[:, -1]


def play(weights, env, state):
    """A few steps in every game, with the network in both seats."""
    steps = []
    for _ in range(STEPS):
        hidden, chances, values = forward(weights, state)
        totals = chances.cumsum(axis=1)
        actions = (totals > rng.random((GAMES, 1)) * totals[:, -1:]).argmax(axis=1)
        after = env.step(actions)
        steps.append((state, hidden, chances, values, actions, after))
        state = after
    return steps, state


def gradients(weights, steps, outlook, bonus):
    """`outlook` is what the seat to play expects after the last step."""
    sums = dict.fromkeys(weights, 0.0)
    for state, hidden, chances, values, actions, after in reversed(steps):
        # Heads-up, one seat's gain is the other's loss.
        outlook = np.where(after.current_player == state.current_player, outlook, -outlook)
        returns = np.where(after.terminated, after.rewards[ROWS, state.current_player], outlook)
        outlook, advantages = LAMBDA * returns + (1 - LAMBDA) * values, returns - values

        # An action that went better than expected becomes more likely, and none becomes certain.
        pull = -chances * advantages[:, None]
        pull[ROWS, actions] += advantages
        logs = np.log(chances + 1e-9)
        pull -= bonus * chances * (logs - (chances * logs).sum(axis=1, keepdims=True))
        pull = np.column_stack([pull, CRITIC_WEIGHT * advantages])

        back = pull @ weights["w2"].T * (hidden > 0)
        sums["w1"] += state.observation.T @ back
        sums["b1"] += back.sum(axis=0)
        sums["w2"] += hidden.T @ pull
        sums["b2"] += pull.sum(axis=0)
    return sums


def train(rounds):
    env = VectorEnv("classic", seats=2, games=GAMES, seed=0, rich=True)
    state = env.reset()
    size, outputs = state.observation.shape[1], state.legal_action_mask.shape[1] + 1
    weights = {"w1": rng.normal(0, 0.2, (size, HIDDEN)), "b1": np.zeros(HIDDEN)}
    weights |= {"w2": np.zeros((HIDDEN, outputs)), "b2": np.zeros(outputs)}
    weights = {name: values.astype(np.float32) for name, values in weights.items()}
    means, squares = dict.fromkeys(weights, 0.0), dict.fromkeys(weights, 0.0)
    for done in range(rounds):
        left = 1 - done / rounds
        steps, state = play(weights, env, state)
        outlook = forward(weights, state)[2]
        for name, gradient in gradients(weights, steps, outlook, left * ENTROPY_BONUS).items():
            means[name] = 0.9 * means[name] + 0.1 * gradient  # Adam
            squares[name] = 0.99 * squares[name] + 0.01 * gradient**2
            weights[name] += left * RATE * means[name] / (squares[name] ** 0.5 + 1e-8)
        if (done + 1) % 50 == 0:
            print(f"round {done + 1} of {rounds}", flush=True)
    # The bot has no use for the critic's output.
    return weights | {"w2": weights["w2"][:, :-1], "b2": weights["b2"][:-1]}


if __name__ == "__main__":
    trained = train(int(sys.argv[1]) if sys.argv[1:] else 600)
    np.savez(Path(__file__).parent / "weights.npz", **trained)
