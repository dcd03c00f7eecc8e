import time

from arena_sdk import Bot


class Dawdles(Bot):
    """It takes time, but no CPU."""

    def act(self, view):
        time.sleep(0.03)
        return view.moves[0]
