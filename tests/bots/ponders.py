import os

from arena_sdk import Bot

print("started")
if os.fork() == 0:
    while True:
        pass


class Ponders(Bot):
    """It answers at once, while its child computes all the time."""

    def __init__(self):
        print(self.time_left())

    def act(self, view):
        return view.moves[0]
