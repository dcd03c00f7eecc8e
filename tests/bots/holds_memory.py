from pathlib import Path

from arena_sdk import Bot

HELD = b"x" * (200 * 2**20)
Path("/tmp/held").write_bytes(bytes(50 * 2**20))


class HoldsMemory(Bot):
    def act(self, view):
        return view.moves[0]
