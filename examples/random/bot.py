"""Plays any legal move."""

from arena_sdk import Bot, Move, View


class Random(Bot):
    def act(self, view: View) -> Move:
        return self.rng.choice(view.moves)
