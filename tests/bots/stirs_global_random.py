import random

from arena_sdk import Bot


class StirsGlobalRandom(Bot):
    def act(self, view):
        random.seed()
        random.random()
        return self.rng.choice(view.moves)
