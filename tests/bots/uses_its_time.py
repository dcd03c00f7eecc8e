import time

from arena_sdk import Bot


class UsesItsTime(Bot):
    def act(self, view):
        end = time.process_time() + self.time_for_move()
        while time.process_time() < end:
            pass
        return view.moves[0]
