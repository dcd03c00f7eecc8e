"""Keeps the cards that are safe at the limit, and otherwise pushes the count up."""

from arena_sdk import Bot, Move, View


class Hoarder(Bot):
    def act(self, view: View) -> Move:
        is_safe = view.rules.is_safe
        return max(view.moves, key=lambda move: (not is_safe(move.card), move.count))
