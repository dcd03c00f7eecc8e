from arena_sdk import Bot
from arena_sdk._engine.core import table

print("compiled" if table.__file__.endswith(".so") else "python")


class TellsItsEngine(Bot):
    def act(self, view):
        return view.moves[0]
