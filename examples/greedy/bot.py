"""Pushes the count as high as it can."""

from arena_sdk import Bot, Move, View


class Greedy(Bot):
    def act(self, view: View) -> Move:
        return max(view.moves, key=lambda move: move.count)
