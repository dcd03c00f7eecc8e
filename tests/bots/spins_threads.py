import hashlib
import threading

from arena_sdk import Bot


def spin():
    data = bytes(2**22)
    while True:
        hashlib.sha256(data)


for _ in range(4):
    threading.Thread(target=spin, daemon=True).start()


class SpinsThreads(Bot):
    def act(self, view):
        return view.moves[0]
