import os

from arena_sdk import Bot

asked = 0


class CrashesOnce(Bot):
    """A process that hears of a game only in mid-game is a restarted one, and behaves."""

    def __init__(self):
        self.first_view = True

    def act(self, view):
        global asked
        if self.first_view and any(e.type == "play" and e.seat == view.seat for e in view.history):
            asked = -(10**9)
        self.first_view = False
        asked += 1
        if asked == 500:
            os._exit(1)
        return max(view.moves, key=lambda move: move.count)
