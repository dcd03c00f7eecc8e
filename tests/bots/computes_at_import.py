import time

from faulty import DATA

from arena_sdk import Bot

end = time.process_time() + DATA["seconds"]
while time.process_time() < end:
    pass


class ComputesAtImport(Bot):
    def act(self, view):
        return view.moves[0]
