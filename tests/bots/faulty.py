"""Plays as greedy does, until its third decision in a doomed game. By default all are doomed."""

import json
from pathlib import Path

from arena_sdk import Bot, Play

DATA = json.loads(Path("data.json").read_text())


class Faulty(Bot):
    def __init__(self):
        self.doomed = DATA.get("doomed") in (None, self.rng.random())

    def act(self, view):
        if self.doomed:
            plays = sum(isinstance(e, Play) and e.seat == view.seat for e in view.history)
            if plays == 2:
                return self.misbehave(view)
        return max(view.moves, key=lambda move: move.count)
