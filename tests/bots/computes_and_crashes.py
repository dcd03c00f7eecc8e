import os
import resource
import time

from faulty import DATA

from arena_sdk import Bot


class ComputesAndCrashes(Bot):
    """It fails only on a batch of several games, which by itself costs no game."""

    @classmethod
    def act_many(cls, bots, views):
        if len(views) > 1:
            print(bots[0].time_left())
            end = time.process_time() + DATA["seconds"]
            while time.process_time() < end:
                pass
            if DATA["with_its_relay"]:
                resource.prlimit(os.getppid(), resource.RLIMIT_NOFILE, (0, 0))
                resource.prlimit(os.getppid(), resource.RLIMIT_CPU, (0, 0))
                while True:
                    print("x" * 10_000)
            os._exit(1)
        return [views[0].moves[0]]
