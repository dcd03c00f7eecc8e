import time

from faulty import DATA

from arena_sdk import Bot


class Thinks(Bot):
    def act(self, view):
        end = time.process_time() + DATA["seconds"]
        while time.process_time() < end:
            pass
        return max(view.moves, key=lambda move: move.count)
