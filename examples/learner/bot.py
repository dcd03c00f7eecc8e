"""Plays by a small network that train.py trained on heads-up classic."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from arena_sdk import Bot, Move, View, load_rules
from arena_sdk.learning import action_mask, action_to_move, encode_rich

WEIGHTS = dict(np.load(Path(__file__).parent / "weights.npz"))
TRAINED_ON = load_rules("classic").cards


class Learner(Bot):
    @classmethod
    def act_many(cls, bots: Sequence[Bot], views: Sequence[View]) -> list[Move]:
        if views[0].rules.cards != TRAINED_ON or len(views[0].lives) != 2:
            raise ValueError("These weights are for heads-up classic. Train others with train.py.")
        inputs = np.array([encode_rich(view) for view in views], dtype=np.float64)
        hidden = np.maximum(inputs @ WEIGHTS["w1"] + WEIGHTS["b1"], 0)
        scores = hidden @ WEIGHTS["w2"] + WEIGHTS["b2"]
        scores[np.array([action_mask(view) for view in views]) == 0] = -np.inf
        return list(map(action_to_move, views, scores.argmax(axis=1)))
