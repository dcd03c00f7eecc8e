import time

from faulty import DATA

from arena_sdk import Bot

time.sleep(DATA["seconds"])


class SlowToImport(Bot):
    def act(self, view):
        return view.moves[0]
