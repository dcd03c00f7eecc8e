"""A bot for 99. Try it: arena play . greedy"""

from arena_sdk import Bot, Move, View


class MyBot(Bot):
    def act(self, view: View) -> Move:
        # view.moves are the legal moves, each a card and the count after it.
        # There are also view.hand, view.count, view.lives, view.history and view.rules.
        return max(view.moves, key=lambda move: move.count)
